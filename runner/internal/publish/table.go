package publish

// This file turns a table into a grid: it chooses the columns, pairs means with their spreads, and finds the best.

import (
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

func columnNames(columns []stages.Column) []string {
	names := make([]string, len(columns))
	for c, column := range columns {
		names[c] = column.Name
	}
	return names
}

// none stands for a row or a column that there is not.
const none = -1

// field is a column that a request shows: one of the table's, or a mean with its spread.
type field struct {
	name, heading string
	value, spread int // positions in the table; spread may be none
}

// checkColumns refuses settings that name a column which a table of these columns does not have or does not show.
func (r *request) checkColumns(names []string) error {
	showable := slices.Clone(names)
	for _, name := range names {
		stem, isMean := strings.CutSuffix(name, "_mean")
		if isMean && slices.Contains(names, stem+"_"+r.spread) {
			showable = append(showable, stem)
		}
	}
	var mistakes diag.List
	onlyKnown(r.columns, showable, "column", &mistakes)
	onlyKnown(r.namedFormats(), showable, "column", &mistakes)
	if r.across != "" {
		across := spec.Entry{Key: r.across, KeyPlace: r.settings.Get("across").Place}
		onlyKnown([]spec.Entry{across}, names, "column", &mistakes)
	}
	if err := mistakes.Err(); err != nil {
		return err
	}

	shown := r.fields(names)
	for _, entry := range slices.Concat(r.settings.Get("bold").Pairs(), r.by) {
		if !slices.ContainsFunc(shown, func(f field) bool { return f.name == entry.Key }) {
			mistakes.Put(entry.KeyPlace.Errorf("the table does not show a column %q", entry.Key).
				WithHint("name it here as it is under `columns`; %s", stages.Suggest(entry.Key, fieldNames(shown))))
		}
	}
	hasSpread := slices.ContainsFunc(shown, func(f field) bool { return f.spread != none })
	if spread := r.settings.Get("spread"); spread.Given() && !hasSpread {
		mistakes.Put(spread.Errorf("no column is shown with its spread").
			WithHint("under `columns`, write acc for acc_mean ± acc_%s", r.spread))
	}
	return mistakes.Err()
}

// fields returns what the request shows of a table with these columns.
func (r *request) fields(names []string) []field {
	var fields []field
	if r.columns == nil {
		for c, name := range names {
			fields = append(fields, field{name: name, heading: r.prefix + name, value: c, spread: none})
		}
	}
	for _, entry := range r.columns {
		f := field{name: entry.Key, heading: entry.Key, value: slices.Index(names, entry.Key), spread: none}
		if entry.Given() {
			f.heading = entry.Text
		}
		if f.value == none {
			f.value = slices.Index(names, f.name+"_mean")
			f.spread = slices.Index(names, f.name+"_"+r.spread)
		}
		fields = append(fields, f)
	}
	if r.across != "" {
		fields = slices.DeleteFunc(fields, func(f field) bool { return f.name == r.across })
	}
	return fields
}

func fieldNames(fields []field) []string {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	return names
}

// strip is what one column of a grid shows: a field, at some of the table's rows.
type strip struct {
	field
	group string // under `across`, the value that these rows have
	rows  []int  // one for each row of the grid; none where the table has no such row
}

// strips returns a strip for each column of the grid.
func (r *request) strips(t *stages.Table) ([]strip, error) {
	fields := r.fields(t.Names())
	if r.across != "" {
		return r.pivot(t, fields)
	}
	all := make([]int, t.Len())
	for i := range all {
		all[i] = i
	}
	var strips []strip
	for _, f := range fields {
		strips = append(strips, strip{field: f, rows: all})
	}
	return strips, nil
}

// newGrid prints what a request wants of a table. Each float is multiplied by scale as it is printed.
func (r *request) newGrid(t *stages.Table, scale float64) (grid, error) {
	if err := r.checkColumns(t.Names()); err != nil {
		return nil, err
	}
	strips, err := r.strips(t)
	if err != nil {
		return nil, err
	}
	var g grid
	for _, s := range strips {
		if r.take > 0 && r.take < len(s.rows) {
			s.rows = s.rows[:r.take]
		}
		c, err := r.newColumn(t, s, scale)
		if err != nil {
			return nil, err
		}
		g = append(g, c)
	}
	return g, nil
}

func (r *request) newColumn(t *stages.Table, s strip, scale float64) (column, error) {
	c := column{
		group:   s.group,
		heading: s.heading,
		numeric: t.Columns[s.value].Kind.Numeric(),
		cells:   make([]cell, len(s.rows)),
	}
	for y, row := range s.rows {
		if row == none {
			continue
		}
		text, err := r.printField(t, s.field, row, scale)
		if err != nil {
			return c, err
		}
		c.cells[y] = cell{printed: text, data: t.Cell(row, s.value)}
	}

	best, wanted := r.bold[s.name]
	if wanted && !c.numeric {
		setting := r.settings.Get("bold").Get(s.name)
		return c, setting.Errorf("%s is not a column of numbers, so it has no %s", s.name, best)
	}
	if wanted {
		markBest(c.cells, best)
	}
	return c, nil
}

func (r *request) printField(t *stages.Table, f field, row int, scale float64) (printed, error) {
	value := t.Cell(row, f.value)
	format := r.formatOf(f.name, t.Columns[f.value].Kind, value)
	if entries, isMap := eval.Unpacked(value).(eval.Map); isMap && !r.form.forPrograms() {
		return format.printMap(entries)
	}
	if t.Columns[f.value].Parameter {
		return format.printParameter(scaled(value, scale), r.form.forPrograms())
	}
	text, err := format.print(scaled(value, scale), r.form.forPrograms())
	if err != nil || f.spread == none || value == nil {
		return text, err
	}
	spread, err := format.print(scaled(t.Cell(row, f.spread), scale), r.form.forPrograms())
	text.spread = strings.TrimLeft(spread.value, "+ ") // the format may ask for a sign, which a spread does not have
	return text, err
}

func scaled(value any, scale float64) any {
	if x, isFloat := value.(float64); isFloat {
		return x * scale
	}
	return value
}

// formatOf returns a cell's format. One that is given for a whole table or group spares counts and text.
func (r *request) formatOf(name string, kind stages.CellKind, value any) *format {
	if own := r.formats[name]; own != nil {
		return own
	}
	_, isFloat := value.(float64)
	if isFloat || kind == stages.FloatCells {
		return r.format
	}
	for _, n := range r.source.numbers {
		switch {
		case n.name != name:
		case kind.Numeric() && (n.named || n.measured):
			return r.format
		case n.named && len(r.from) == 1: // the format can be meant for nothing else
			return r.format
		}
	}
	return nil
}

// markBest makes the best cell bold, and any that equal it. It goes by all the digits. NaN is never the best.
func markBest(cells []cell, best extreme) {
	var numbers []any
	for _, c := range cells {
		if x, isNumber := stages.Number(c.data); isNumber && !math.IsNaN(x) {
			numbers = append(numbers, c.data)
		}
	}
	if len(numbers) == 0 {
		return
	}
	winner := slices.MinFunc(numbers, stages.CompareCells)
	if best == greatest {
		winner = slices.MaxFunc(numbers, stages.CompareCells)
	}
	for y := range cells {
		cells[y].bold = stages.CompareCells(cells[y].data, winner) == 0
	}
}
