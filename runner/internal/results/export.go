package results

import (
	"bufio"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/stages"
)

// Export gathers the points of many versions into one table. A version that lacks a column has empty cells there.
type Export struct {
	// Stage, if set, is a stage that is a spec, such as cv or cv.inner. The rows are then its points.
	Stage string

	before, params, metrics, after columnSet
}

// Add adds a row for each point of a version.
func (e *Export) Add(version Version) error {
	m, err := version.Manifest()
	if err != nil {
		return err
	}
	e.params.areParameters = true // here, so that an Export needs no constructor
	var tags []string
	for _, tag := range version.Tags() {
		tags = append(tags, tag.Name)
	}
	var commit any
	if m.Git != nil {
		commit = m.Git.String()
	}
	about := Pairs[any]{
		{Label: "version", Value: version.Name()},
		{Label: "tags", Value: strings.Join(tags, " ")},
		{Label: "created", Value: m.Created.Format(time.RFC3339)},
		{Label: "commit", Value: commit},
	}
	for point := range m.AllPoints() {
		row := exportRow{before: slices.Clone(about)}
		row.enter(point, "")
		if e.Stage != "" {
			e.addInner(row, point, "", strings.Split(e.Stage, "."))
		} else if point.Index != InSummary {
			e.addRow(row, point, "")
		}
	}
	return nil
}

// exportRow has the cells that lead to a point: those of its version, and of the points that it lies within.
type exportRow struct{ before, params Pairs[any] }

// enter adds a point's number and parameters, with a prefix before their names. A summary has no number.
func (r *exportRow) enter(point *Point, prefix string) {
	var number any
	if point.Index != InSummary {
		number = point.Index
	}
	r.before = append(slices.Clip(r.before), stages.Entry[any]{Label: prefix + "point", Value: number})
	r.params = slices.Concat(r.params, prefixed(point.Params, prefix))
}

func prefixed(pairs Pairs[any], prefix string) Pairs[any] {
	pairs = slices.Clone(pairs)
	for i := range pairs {
		pairs[i].Label = prefix + pairs[i].Label
	}
	return pairs
}

// addInner adds the points at the end of a path of stages, each of which is a spec within the one before.
func (e *Export) addInner(outerRow exportRow, outer *Point, prefix string, path []string) {
	inner := outer.InnerResults(path[0])
	if inner == nil {
		return
	}
	prefix += path[0] + "."
	for point := range inner.AllPoints() {
		row := outerRow
		row.enter(point, prefix)
		if len(path) > 1 {
			e.addInner(row, point, prefix, path[1:])
		} else if point.Index != InSummary {
			e.addRow(row, point, prefix)
		}
	}
}

func (e *Export) addRow(row exportRow, point *Point, prefix string) {
	e.before.addRow(row.before)
	e.params.addRow(row.params)
	e.metrics.addRow(prefixed(point.Metrics, prefix))
	e.after.addRow(Pairs[any]{
		{Label: "status", Value: string(point.Status)},
		{Label: "seconds", Value: math.Round(point.Seconds()*1e6) / 1e6},
	})
}

// Table returns all rows. A parameter or a metric whose name is taken is called params.NAME or metrics.NAME.
func (e *Export) Table() *stages.Table {
	own := slices.Concat(e.before.names, e.after.names)
	params := apartFrom(own, e.params.names, "params.")
	metrics := apartFrom(slices.Concat(own, params), e.metrics.names, "metrics.")
	return stages.TableOf(
		slices.Concat(e.before.names, params, metrics, e.after.names),
		slices.Concat(e.before.columns, e.params.columns, e.metrics.columns, e.after.columns),
	)
}

func apartFrom(taken, names []string, prefix string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		if slices.Contains(taken, name) {
			names[i] = prefix + name
		}
	}
	return names
}

// WriteRecords writes a table as a JSON list with an object for each row.
func WriteRecords(w io.Writer, table *stages.Table) error {
	out := bufio.NewWriter(w)
	out.WriteString("[")
	separator := "\n"
	for row := range table.Len() {
		var record Pairs[any]
		for column, name := range table.Names() {
			record.Add(name, table.Cell(row, column))
		}
		text, err := record.MarshalJSON()
		if err != nil {
			return err
		}
		out.WriteString(separator)
		out.Write(text)
		separator = ",\n"
	}
	out.WriteString("\n]\n")
	return out.Flush()
}
