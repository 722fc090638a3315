package stats

import (
	"context"
	"fmt"
	"math"

	"github.com/xp/xp/stages"
)

// Rows lists positions in a table. They have 32 bits, since a list may be as long as the table.
type Rows []int32

// AllRows lists the rows of a table.
func AllRows(ctx context.Context, w *stages.Work, table *stages.Table) (Rows, error) {
	if table.Len() > math.MaxInt32 {
		return nil, fmt.Errorf("the table has %d rows, and the limit is %d", table.Len(), math.MaxInt32)
	}
	rows, err := stages.Make[int32](ctx, w, "the table's rows", table.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows, err
}

// Groups is some rows of a table, split into groups.
type Groups struct {
	rows   Rows    // group after group
	bounds []int32 // where each group starts, and where the last one ends
}

// Len returns the number of groups.
func (g Groups) Len() int { return max(0, len(g.bounds)-1) }

// Rows returns the rows of a group, which has at least one.
func (g Groups) Rows(group int) Rows { return g.rows[g.bounds[group]:g.bounds[group+1]] }

// First returns the first row of a group.
func (g Groups) First(group int) int { return int(g.rows[g.bounds[group]]) }

// Largest returns the number of rows in the largest group.
func (g Groups) Largest() int {
	largest := 0
	for group := range g.Len() {
		largest = max(largest, len(g.Rows(group)))
	}
	return largest
}

// GroupAll splits all rows of a table, as [Group] does.
func GroupAll(ctx context.Context, w *stages.Work, table *stages.Table, columns []int) (Groups, error) {
	rows, err := AllRows(ctx, w, table)
	if err != nil {
		return Groups{}, err
	}
	return Group(ctx, w, table, rows, columns)
}

// Group splits rows into those that agree in the given columns. The groups are in the order of their first rows,
// and each keeps its rows' order. The result may share the memory of rows.
func Group(ctx context.Context, w *stages.Work, table *stages.Table, rows Rows, columns []int) (Groups, error) {
	if len(rows) == 0 {
		return Groups{}, nil
	}
	if len(columns) == 0 || len(rows) == 1 {
		return Groups{rows: rows, bounds: []int32{0, int32(len(rows))}}, nil
	}
	if err := w.Reserve(ctx, "grouping the rows", 8*float64(len(rows))); err != nil {
		return Groups{}, err
	}
	s := splitter{work: w, rows: rows, groupOf: make([]int32, len(rows)), groups: 1}
	for _, c := range columns {
		if err := s.splitBy(ctx, table, c); err != nil {
			return Groups{}, err
		}
	}
	return s.collect(), nil
}

// splitter splits groups further, by one column at a time.
type splitter struct {
	work    *stages.Work
	rows    Rows
	groupOf []int32 // for each of rows
	groups  int
}

// Nobody knows beforehand how many groups there are, so their memory is reserved in batches as they turn up.
const (
	groupsInBatch = 1 << 16
	groupBytes    = 64
)

func (s *splitter) splitBy(ctx context.Context, table *stages.Table, c int) error {
	column := table.Reader(c)
	cells := CellNumbering{OfParameter: table.Columns[c].Parameter}
	var pairs Numbering[int]
	var cell, groups int
	for i, row := range s.rows {
		if i == 0 || !column.Same(int(s.rows[i-1]), int(row)) {
			cell = cells.Number(column, int(row))
		}
		group := cell
		if s.groups > 1 {
			group = pairs.Number(cell*s.groups + int(s.groupOf[i]))
		}
		s.groupOf[i] = int32(group)
		if group < groups {
			continue
		}
		groups++
		if groups%groupsInBatch == 0 {
			if err := s.work.Reserve(ctx, "grouping the rows", groupsInBatch*groupBytes); err != nil {
				return err
			}
		}
	}
	s.groups = groups
	return ctx.Err()
}

// collect sorts the rows by their groups, by counting.
func (s *splitter) collect() Groups {
	bounds := make([]int32, s.groups+1)
	for _, group := range s.groupOf {
		bounds[group]++
	}
	for group := range s.groups {
		bounds[group+1] += bounds[group]
	}
	// Each bound is its group's end so far. Filling backwards moves it to the start.
	sorted := make(Rows, len(s.rows))
	for i := len(s.rows) - 1; i >= 0; i-- {
		group := s.groupOf[i]
		bounds[group]--
		sorted[bounds[group]] = s.rows[i]
	}
	return Groups{rows: sorted, bounds: bounds}
}
