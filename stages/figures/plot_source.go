package figures

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

// plotSource is one table, with the positions of the columns that a plot names.
type plotSource struct {
	*stages.Table
	label            string
	x                int
	y, series, facet []int

	rows    stats.Rows // all of them
	panelOf []uint8    // for each row, if the plot has facets
}

const mostPanels = 100

func (p *plotter) findSources(ctx context.Context) error {
	findY := stats.NumericColumns
	if p.kind() == chart.Heatmap {
		findY = stats.Columns
	}
	for _, entry := range p.Tables {
		table := entry.Value
		if table.Len() == 0 && len(table.Columns) == 0 {
			continue
		}
		x, errX := stats.Columns(table, "x", p.X)
		y, errY := findY(table, "y", p.Y...)
		series, errSeries := stats.Columns(table, "series", p.Series...)
		facet, errFacet := stats.Columns(table, "facet", p.Facet...)
		if err := cmp.Or(errX, errY, errSeries, errFacet); err != nil {
			if entry.Label != "" {
				err = fmt.Errorf("in %s, %w", entry.Label, err)
			}
			return err
		}
		table = withMixedAsText(table, p.labelColumns(x, y, slices.Concat(series, facet)))
		rows, err := stats.AllRows(ctx, p.work, table)
		if err != nil {
			return err
		}
		source := &plotSource{Table: table, label: entry.Label, x: x[0], y: y, series: series, facet: facet, rows: rows}
		p.sources = append(p.sources, source)
	}
	return nil
}

// labelColumns returns the columns whose cells are only labels, and are not drawn as numbers.
func (p *plotter) labelColumns(x, y, groups []int) []int {
	labels := slices.Concat(groups, x, y)
	var numbers []int
	switch p.kind() {
	case chart.Heatmap:
	case chart.Bar, chart.Box:
		numbers = y
	default:
		numbers = slices.Concat(x, y)
	}
	return slices.DeleteFunc(labels, func(c int) bool { return slices.Contains(numbers, c) })
}

// withMixedAsText makes text of those of the columns that have both 1 and 1.0, which would share a place and a label.
func withMixedAsText(table *stages.Table, columns []int) *stages.Table {
	for _, c := range columns {
		if !stats.MixesIntAndFloat(table, c) {
			continue
		}
		texts := new(stages.Cells)
		column := table.Reader(c)
		for row := range table.Len() {
			if cell := column.Cell(row); cell == nil {
				texts.AppendEmpty()
			} else {
				texts.AppendText(stages.FormatParameter(cell))
			}
		}
		table = table.WithColumn(table.Columns[c].Name, texts)
	}
	return table
}

// makePanels gives the chart a panel for each value of the facet columns in any table, or a single one.
func (p *plotter) makePanels(ctx context.Context) error {
	var panels stats.Numbering[string]
	for _, source := range p.sources {
		if len(source.facet) == 0 {
			continue
		}
		groups, err := orderedGroups(ctx, p.work, source.Table, source.rows, source.facet)
		if err != nil {
			return err
		}
		source.panelOf = make([]uint8, source.Len())
		for _, rows := range groups {
			first := int(rows[0])
			panel := panels.Number(source.key(first, source.facet))
			if panel == mostPanels {
				return stages.BadSetting("facet", "facet makes more than %d panels, too many to draw; "+
					"keep fewer rows with a rows stage, or name a coarser column", mostPanels)
			}
			if panel == len(p.chart.Panels) {
				title := strings.Join(source.describe(first, source.facet), ", ")
				p.chart.Panels = append(p.chart.Panels, chart.Panel{Title: title})
			}
			for _, row := range rows {
				source.panelOf[row] = uint8(panel)
			}
		}
	}
	if len(p.chart.Panels) == 0 {
		p.chart.Panels = []chart.Panel{{}}
	}
	return nil
}

// panelAt returns the panel in which a row is drawn.
func (p *plotter) panelAt(source *plotSource, row int) *chart.Panel {
	if source.panelOf == nil {
		return &p.chart.Panels[0]
	}
	return &p.chart.Panels[source.panelOf[row]]
}

// key identifies a row's cells, also in another table.
func (s *plotSource) key(row int, columns []int) string {
	var key strings.Builder
	for _, c := range columns {
		cell := s.Cell(row, c)
		if text, isText := cell.(string); isText {
			fmt.Fprintf(&key, "%q", text)
		} else {
			key.WriteString(stages.FormatCell(cell))
		}
		key.WriteByte(',')
	}
	return key.String()
}

// describe labels a row's cells. Text speaks for itself, and other values follow their column's name.
func (s *plotSource) describe(row int, columns []int) []string {
	var parts []string
	for _, c := range columns {
		cell := s.Cell(row, c)
		if text, isText := cell.(string); isText && text != "" {
			parts = append(parts, text)
		} else {
			parts = append(parts, s.Columns[c].Name+" = "+cellLabel(cell))
		}
	}
	return parts
}

// seriesLabel names what sets a series apart.
func (s *plotSource) seriesLabel(row, y int) string {
	var parts []string
	if s.label != "" {
		parts = append(parts, s.label)
	}
	parts = append(parts, s.describe(row, s.series)...)
	if len(s.y) > 1 {
		parts = append(parts, s.Columns[y].Name)
	}
	return strings.Join(parts, ", ")
}
