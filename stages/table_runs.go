package stages

import (
	"fmt"

	"github.com/xp/xp/stages/internal/slice"
)

// Points of a sweep that differ only in parameters that their stages never read are one run. Their rows are copies,
// and must not count as replicates. So a table with such points knows, in no column, where each row comes from.

// origins has the point and the run of each row of a block, or a single pair for all its rows.
// In one table, either all blocks have origins or none has.
type origins struct{ points, runs []int64 }

func (o origins) memorySize() int64 { return int64(8 * (len(o.points) + len(o.runs))) }

// WithRuns marks a new table whose rows are the points of a sweep. Rows with the same number in runs are one run,
// and count once within a group.
func (t *Table) WithRuns(runs []int) *Table { return t.WithOrigins(slice.UpTo(len(runs)), runs) }

// WithOrigins is like [Table.WithRuns] for a new table in which a point may have several rows.
func (t *Table) WithOrigins(points, runs []int) *Table {
	if len(points) != t.length || len(runs) != t.length || len(t.blocks) != 1 {
		panic(fmt.Sprintf("stages: %d runs do not fit a table of %d rows", len(runs), t.length))
	}
	firstRuns, repeats := firstOfEach(runs)
	if repeats {
		firstPoints, _ := firstOfEach(points)
		t.blocks[0].origins = origins{points: firstPoints, runs: firstRuns}
	}
	return t
}

// firstOfEach returns, for each position, the first one that has the same number.
func firstOfEach(numbers []int) (firsts []int64, repeats bool) {
	firsts = make([]int64, len(numbers))
	seen := make(map[int]int64, len(numbers))
	for i, number := range numbers {
		if _, known := seen[number]; !known {
			seen[number] = int64(i)
		}
		firsts[i] = seen[number]
	}
	return firsts, len(seen) < len(numbers)
}

// HasRuns reports whether rows of different points may be one run.
func (t *Table) HasRuns() bool { return len(t.blocks) > 0 && len(t.blocks[0].origins.runs) > 0 }

// Origin returns numbers for the point and the run that a row comes from. Without [Table.HasRuns], both are 0.
func (t *Table) Origin(row int) (point, run int64) {
	if !t.HasRuns() {
		return 0, 0
	}
	b := t.blockAt(row)
	i := min(row-b.start, len(b.origins.runs)-1)
	return b.origins.points[i], b.origins.runs[i]
}

// copyOrigins returns count origins, of which the i-th is that of rowAt(i).
func (t *Table) copyOrigins(count int, rowAt func(i int) int) origins {
	if !t.HasRuns() {
		return origins{}
	}
	copied := origins{points: make([]int64, count), runs: make([]int64, count)}
	for i := range count {
		copied.points[i], copied.runs[i] = t.Origin(rowAt(i))
	}
	return copied
}

// within returns the origins of a block that is gathered at a point of an outer sweep. Two rows are then one run
// if they are so in both sweeps. The block's own numbers are all below stride.
func (o origins) within(point, run, stride int64) origins {
	if len(o.runs) == 0 {
		return origins{points: []int64{point * stride}, runs: []int64{run * stride}}
	}
	outer := origins{points: make([]int64, len(o.runs)), runs: make([]int64, len(o.runs))}
	for i := range o.runs {
		outer.points[i] = point*stride + o.points[i]
		outer.runs[i] = run*stride + o.runs[i]
	}
	return outer
}
