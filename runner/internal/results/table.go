package results

import (
	"iter"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// Table returns a row for each point: its number, parameters, metrics and status.
func (m *Manifest) Table() *stages.Table { return tableOf(m.BriefPoints()) }

// SweepTable is the Table that a summary reads. It leaves out the points that failed without any metric,
// and it knows which points are one run, in each metric and as wholes. runOf gives the number of a lineage's run.
func (m *Manifest) SweepTable(runOf func(lineage digest.Hash) int) *stages.Table {
	var wholeRows []int
	ofMetrics := map[string][]int{}
	table := tableOf(func(yield func(*Point) bool) {
		for point := range m.BriefPoints() {
			if point.Status == Failed && !hasMetric(point) {
				continue
			}
			wholeRows = append(wholeRows, runOf(point.Lineage))
			for i, lineage := range point.Lineages {
				name := point.Metrics[i].Label
				ofMetrics[name] = append(ofMetrics[name], runOf(lineage))
			}
			if !yield(point) {
				return
			}
		}
	})
	table.WithRuns(wholeRows)
	for _, name := range table.Names() {
		if runs, isMetric := ofMetrics[name]; isMetric && len(runs) == table.Len() {
			table.WithColumnRuns(name, runs)
		}
	}
	return table
}

func hasMetric(point *Point) bool {
	return slices.ContainsFunc(point.Metrics, func(metric stages.Entry[any]) bool { return metric.Value != nil })
}

func tableOf(points iter.Seq[*Point]) *stages.Table {
	params := columnSet{areParameters: true}
	var metrics columnSet
	numbers, statuses := new(stages.Cells), new(stages.Cells)
	for point := range points {
		params.addRow(point.Params)
		metrics.addRow(point.Metrics)
		numbers.AppendInt(point.Index)
		statuses.AppendText(string(point.Status))
	}
	names := slices.Concat([]string{"point"}, params.names, metrics.names, []string{"status"})
	columns := slices.Concat([]*stages.Cells{numbers}, params.columns, metrics.columns, []*stages.Cells{statuses})
	return stages.TableOf(names, columns).WithParameters(1 + len(params.names))
}

// columnSet builds columns from rows that need not all have the same labels.
type columnSet struct {
	areParameters bool

	names    []string
	columns  []*stages.Cells
	position map[string]int
	rows     int
}

func (s *columnSet) addRow(row Pairs[any]) {
	for _, pair := range row {
		column := s.column(pair.Label)
		switch {
		case column.Len() > s.rows: // the row has that label twice
		case s.areParameters:
			column.AppendParameter(AsCell(pair.Value))
		default:
			column.Append(AsCell(pair.Value))
		}
	}
	s.rows++
	for _, column := range s.columns {
		if column.Len() < s.rows {
			column.AppendEmpty()
		}
	}
}

func (s *columnSet) column(name string) *stages.Cells {
	if i, known := s.position[name]; known {
		return s.columns[i]
	}
	column := new(stages.Cells)
	for range s.rows {
		column.AppendEmpty()
	}
	if s.position == nil {
		s.position = map[string]int{}
	}
	s.position[name] = len(s.columns)
	s.names = append(s.names, name)
	s.columns = append(s.columns, column)
	return column
}

// AsCell returns plain data as a table can hold it: lists and maps become JSON.
func AsCell(value any) any {
	if eval.Single(value) {
		return value
	}
	return eval.Text(value)
}
