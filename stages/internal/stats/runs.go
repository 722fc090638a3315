package stats

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/xp/xp/stages"
)

// OncePerRun returns a group's rows without those whose cell in a column repeats a run: of the points that are one
// run, only the first keeps its rows. The column may be [stages.WholeRow]. The result may be rows itself.
func OncePerRun(table *stages.Table, column int, rows Rows) Rows {
	if !table.HasRuns() || len(rows) < 2 {
		return rows
	}
	originOf := table.Origins(column)
	firstPoints := map[int64]int64{}
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool {
		point, run := originOf(int(row))
		first, known := firstPoints[run]
		if !known {
			firstPoints[run] = point
			return false
		}
		return point != first
	})
}

// Origins returns what [stages.Table.WithOrigins] needs for a table with a row for each group. Groups that are made of
// the same runs are one run in turn, so that a summary of a summary does not count them twice either.
func (g Groups) Origins(table *stages.Table, column int) (points, runs []int) {
	originOf := table.Origins(column)
	var pointSets, runSets Numbering[string]
	for group := range g.Len() {
		ownPoints := map[int64]bool{}
		ownRuns := map[int64]bool{}
		for _, row := range g.Rows(group) {
			point, run := originOf(int(row))
			ownPoints[point] = true
			ownRuns[run] = true
		}
		points = append(points, pointSets.Number(setKey(ownPoints)))
		runs = append(runs, runSets.Number(setKey(ownRuns)))
	}
	return points, runs
}

func setKey(set map[int64]bool) string {
	var key []byte
	for _, member := range slices.Sorted(maps.Keys(set)) {
		key = binary.AppendVarint(key, member)
	}
	return string(key)
}
