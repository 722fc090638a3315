package stages

import (
	"fmt"
	"slices"

	"github.com/xp/xp/stages/internal/slice"
)

// Points of a sweep that differ only in parameters that their stages never read are one run. Their rows are copies,
// and must not count as replicates. So a table with such points knows, in no column, where each row comes from.
//
// Rows that are separate runs may still share the run behind one column, as when each metric reads another stage.
// Such a column has runs of its own.

// WholeRow stands for all columns together, in place of the position of one.
const WholeRow = -1

// origins says where the rows of a block come from. Each list has a number for each row, or a single one for all.
// In one table, either all blocks have origins or none has.
type origins struct {
	points []int64
	runs   [][]int64 // those of whole rows, and then those of each column in the table's ownRuns
}

func (o origins) memorySize() int64 {
	count := len(o.points)
	for _, runs := range o.runs {
		count += len(runs)
	}
	return int64(8 * count)
}

func numberAt(numbers []int64, i int) int64 { return numbers[min(i, len(numbers)-1)] }

// WithRuns marks a new table whose rows are the points of a sweep. Rows with the same number in runs are one run,
// and count once within a group.
func (t *Table) WithRuns(runs []int) *Table { return t.WithOrigins(slice.UpTo(len(runs)), runs) }

// WithOrigins is like [Table.WithRuns] for a new table in which a point may have several rows.
func (t *Table) WithOrigins(points, runs []int) *Table {
	if len(points) != t.length || len(runs) != t.length || len(t.blocks) != 1 {
		panic(fmt.Sprintf("stages: %d runs do not fit a table of %d rows", len(runs), t.length))
	}
	t.blocks[0].origins = origins{points: widened(points), runs: [][]int64{widened(runs)}}
	t.hasRuns = t.repeatsRun(0)
	return t
}

// WithColumnRuns gives one column of a new table runs of its own. The table must have origins.
func (t *Table) WithColumnRuns(name string, runs []int) *Table {
	if !slices.Contains(t.ownRuns, name) {
		t.ownRuns = append(slices.Clip(t.ownRuns), name)
	}
	list := t.runsOf(name)
	for i, b := range t.blocks {
		lists := make([][]int64, 1+len(t.ownRuns))
		copy(lists, b.origins.runs)
		lists[list] = widened(runs[b.start : b.start+b.length])
		t.blocks[i].origins.runs = lists
	}
	t.hasRuns = t.hasRuns || t.repeatsRun(list)
	return t
}

func widened(numbers []int) []int64 {
	wide := make([]int64, len(numbers))
	for i, number := range numbers {
		wide[i] = int64(number)
	}
	return wide
}

// runsOf returns the position of a column's list among the runs of each block.
func (t *Table) runsOf(column string) int { return 1 + slices.Index(t.ownRuns, column) }

// repeatsRun reports whether one of the lists of runs has the same run at two points.
func (t *Table) repeatsRun(list int) bool {
	pointOf := map[int64]int64{}
	for _, b := range t.blocks {
		points := b.origins.points
		runs := b.origins.runs[list]
		for i := range max(len(points), len(runs)) {
			point := numberAt(points, i)
			run := numberAt(runs, i)
			if earlier, known := pointOf[run]; known && earlier != point {
				return true
			}
			pointOf[run] = point
		}
	}
	return false
}

// HasRuns reports whether rows of different points may be one run, as wholes or in some column.
func (t *Table) HasRuns() bool { return t.hasRuns }

// Origins returns a function that gives numbers for the point and the run that a row's cell in a column comes from.
// The column may be [WholeRow]. Without [Table.HasRuns], both numbers are 0.
func (t *Table) Origins(column int) func(row int) (point, run int64) {
	if !t.hasRuns {
		return func(int) (point, run int64) { return 0, 0 }
	}
	list := 0
	if column != WholeRow {
		list = t.runsOf(t.Columns[column].Name)
	}
	return func(row int) (point, run int64) {
		b := t.blockAt(row)
		return numberAt(b.origins.points, row-b.start), numberAt(b.origins.runs[list], row-b.start)
	}
}

// copyOrigins returns count origins, of which the i-th is that of rowAt(i). It returns none if no run repeats.
func (t *Table) copyOrigins(count int, rowAt func(i int) int) origins {
	if !t.hasRuns {
		return origins{}
	}
	copied := origins{points: make([]int64, count)}
	for range 1 + len(t.ownRuns) {
		copied.runs = append(copied.runs, make([]int64, count))
	}
	for i := range count {
		row := rowAt(i)
		b := t.blockAt(row)
		copied.points[i] = numberAt(b.origins.points, row-b.start)
		for list, runs := range b.origins.runs {
			copied.runs[list][i] = numberAt(runs, row-b.start)
		}
	}
	return copied
}

// gatheredOrigins returns the origins that one of the table's blocks has once it is gathered at a point of a sweep.
// Two rows are then one run if they are so both in that sweep and in their own tables.
func (t *Table) gatheredOrigins(b block, point, run int, ownRuns []string) origins {
	own := b.origins
	if own.runs == nil {
		own = origins{points: []int64{0}, runs: slices.Repeat([][]int64{{0}}, 1+len(t.ownRuns))}
	}
	gathered := origins{points: pairedWith(point, own.points), runs: [][]int64{pairedWith(run, own.runs[0])}}
	for _, name := range ownRuns {
		gathered.runs = append(gathered.runs, pairedWith(run, own.runs[t.runsOf(name)]))
	}
	return gathered
}

// pairedWith returns a number for each pair of outer and one of inner. It is a hash of 64 bits, so that the numbers
// of different points agree without a list of all pairs.
func pairedWith(outer int, inner []int64) []int64 {
	paired := make([]int64, len(inner))
	for i, number := range inner {
		paired[i] = int64(scramble(scramble(uint64(outer)) + uint64(number)))
	}
	return paired
}

// scramble is one step of the generator SplitMix64, by Steele, Lea and Flood. No two numbers give the same result.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
