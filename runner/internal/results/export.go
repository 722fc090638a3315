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
	before, params, metrics, after columnSet
}

// Add adds a row for each point of a version.
func (e *Export) Add(version Version) error {
	m, err := version.Manifest()
	if err != nil {
		return err
	}
	var tags []string
	for _, tag := range version.Tags() {
		tags = append(tags, tag.Name)
	}
	var commit any
	if m.Git != nil {
		commit = m.Git.String()
	}
	for point := range m.Points() {
		e.before.addRow(Pairs[any]{
			{Label: "version", Value: version.Name()},
			{Label: "tags", Value: strings.Join(tags, " ")},
			{Label: "created", Value: m.Created.Format(time.RFC3339)},
			{Label: "commit", Value: commit},
			{Label: "point", Value: point.Index},
		})
		e.params.addRow(point.Params)
		e.metrics.addRow(point.Metrics)
		e.after.addRow(Pairs[any]{
			{Label: "status", Value: string(point.Status)},
			{Label: "seconds", Value: math.Round(point.Seconds()*1e6) / 1e6},
		})
	}
	return nil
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
