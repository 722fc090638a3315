package stages

import "fmt"

// Points of a sweep that differ only in parameters that their stages never read are one run. Their rows are copies,
// and must not count as replicates. So a table with such points knows, in no column, where each row comes from.

// origins has the point and the run of each row of a block, or a single pair for all its rows.
// In one table, either all blocks have origins or none has.
type origins struct{ points, runs []int64 }

func (o origins) memorySize() int64 { return int64(8 * (len(o.points) + len(o.runs))) }

// WithRuns marks a new table whose rows are the points of a sweep. Rows with the same number in runs are one run,
// and count once within a group.
func (t *Table) WithRuns(runs []int) *Table {
	if len(runs) != t.length || len(t.blocks) != 1 {
		panic(fmt.Sprintf("stages: %d runs do not fit a table of %d rows", len(runs), t.length))
	}
	firsts, repeats := firstOfEachRun(runs)
	if !repeats {
		return t
	}
	marked := origins{points: make([]int64, len(runs)), runs: firsts}
	for i := range marked.points {
		marked.points[i] = int64(i)
	}
	t.blocks[0].origins = marked
	return t
}

// firstOfEachRun returns, for each position, the first one that has the same run.
func firstOfEachRun(runs []int) (firsts []int64, repeats bool) {
	firsts = make([]int64, len(runs))
	seen := make(map[int]int64, len(runs))
	for i, run := range runs {
		if _, known := seen[run]; !known {
			seen[run] = int64(i)
		}
		firsts[i] = seen[run]
	}
	return firsts, len(seen) < len(runs)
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
