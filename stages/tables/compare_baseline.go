package tables

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// noBaseline stands for the baseline of a group that has none, as when all its points failed for one dataset.
const noBaseline = -1

// baselineCells returns the values that mark the baseline, by their columns' names.
func (in compareIn) baselineCells() (map[string]any, error) {
	cells, isMap := in.Baseline.(map[string]any)
	if !isMap && len(in.By) == 1 {
		return map[string]any{in.By[0]: in.Baseline}, nil
	}
	if len(cells) == 0 {
		return nil, stages.BadSetting("baseline",
			"baseline must say which of the by columns it means, such as {%s: VALUE}", in.By[len(in.By)-1])
	}
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		if !slices.Contains(in.By, name) {
			return nil, stages.BadSetting("baseline", "baseline names %q, which is not one of the by columns; %s",
				name, stages.Suggest(name, in.By))
		}
	}
	return cells, nil
}

// findBaselines returns the baseline of each group: the group that has the baseline's values, and agrees with it in
// the other by columns.
func (in compareIn) findBaselines(ctx context.Context, w *stages.Work, by []int, groups stats.Groups) ([]int, error) {
	wanted, err := in.baselineCells()
	if err != nil {
		return nil, err
	}
	var marking, within []int
	for i, name := range in.By {
		if _, marks := wanted[name]; marks {
			marking = append(marking, by[i])
		} else {
			within = append(within, by[i])
		}
	}
	firsts := make(stats.Rows, groups.Len())
	groupAt := make(map[int32]int, groups.Len())
	for group := range firsts {
		firsts[group] = int32(groups.First(group))
		groupAt[firsts[group]] = group
	}
	families, err := stats.Group(ctx, w, in.Table, firsts, within)
	if err != nil {
		return nil, err
	}

	baselines := slices.Repeat([]int{noBaseline}, groups.Len())
	isBaseline := func(row int32) bool { return hasCells(in.Table, int(row), marking, wanted) }
	var lacking []string
	for family := range families.Len() {
		members := families.Rows(family)
		found := slices.IndexFunc(members, isBaseline)
		if found >= 0 && slices.ContainsFunc(members[found+1:], isBaseline) {
			return nil, stages.BadSetting("baseline", "baseline fits two groups, as 1 fits both 1 and 1.0; "+
				"compare by a column of text, which a rows stage makes with compute: {name: string(x)}")
		}
		if found < 0 {
			lacking = append(lacking, describeCells(in.Table, families.First(family), within))
			continue
		}
		for _, row := range members {
			baselines[groupAt[row]] = groupAt[members[found]]
		}
	}
	if len(lacking) == families.Len() {
		return nil, missingBaseline(in.Table, firsts, marking, wanted)
	}
	if len(lacking) > 0 {
		w.Note("there is no baseline to compare with at %s", listSome(lacking))
	}
	return baselines, nil
}

func hasCells(table *stages.Table, row int, columns []int, wanted map[string]any) bool {
	return !slices.ContainsFunc(columns, func(c int) bool {
		return stages.CompareCells(table.Cell(row, c), wanted[table.Columns[c].Name]) != 0
	})
}

func missingBaseline(table *stages.Table, firsts stats.Rows, marking []int, wanted map[string]any) error {
	var sought, present []string
	for _, c := range marking {
		name := table.Columns[c].Name
		sought = append(sought, name+" = "+describeCell(wanted[name]))
	}
	for _, row := range firsts {
		text := describeCells(table, int(row), marking)
		if len(present) <= mostListed && !slices.Contains(present, text) {
			present = append(present, text)
		}
	}
	if len(present) == 0 {
		present = []string{"no rows"}
	}
	return stages.BadSetting("baseline", "no row has %s; the table has %s",
		strings.Join(sought, ", "), listSome(present))
}

const mostListed = 6

func listSome(items []string) string {
	if len(items) > mostListed {
		return strings.Join(items[:mostListed], "; ") + "; and more"
	}
	return strings.Join(items, "; ")
}
