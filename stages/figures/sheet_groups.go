package figures

import (
	"context"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// tileRow is what an expression sees of one tile.
type tileRow struct {
	Index   int                                `expr:"index"`
	Label   any                                `expr:"label"`
	Name    string                             `expr:"name"`
	Pattern string                             `expr:"pattern"` // the pixels, row by row, such as 011
	Pixel   func(row, column int) (any, error) `expr:"pixel"`

	// Where a region was cut, as in [stages.ImageRow].
	Image int `expr:"image" yields:"true"`
	Top   int `expr:"top" yields:"true"`
	Left  int `expr:"left" yields:"true"`
}

const mostGroups = 512 // the patterns of 3×3 pixels

// fillShelves returns a source's items on one shelf, or on one for each group, in the groups' order.
func (in sheetIn) fillShelves(ctx context.Context, w *stages.Work, label string, from source) ([]shelf, error) {
	take := valueOr(in.Take, from.defaultTake())
	if len(in.GroupBy) == 0 {
		take = min(take, from.count())
		if err := from.checkRoom(take); err != nil {
			return nil, err
		}
		return []shelf{{label: label, source: from, items: slice.UpTo(take), count: from.count()}}, nil
	}

	groups, err := in.groupItems(ctx, w, from, take)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return stages.CompareCells(a.key, b.key) })
	shelves := make([]shelf, len(groups))
	kept := 0
	for i, g := range groups {
		groupLabel := strings.TrimSpace(label + "  " + joinCells(g.key, ", "))
		shelves[i] = shelf{label: groupLabel, source: from, items: g.items, count: g.count}
		kept += len(g.items)
	}
	if in.Take != nil {
		err = from.checkRoom(kept)
	}
	return shelves, err
}

// groupItems groups blocks of items apart, and then joins them in order.
// The blocks are few, since each keeps up to take of every group.
func (in sheetIn) groupItems(ctx context.Context, w *stages.Work, from source, take int) ([]*group, error) {
	const batch = 4096
	block := max(batch, from.count()/64+1)
	parts := make([]grouping, from.count()/block+1)
	err := w.Each(ctx, from.count(), block, func(_, first, end int) error {
		describe := describer("group_by", in.GroupBy, from)
		part := &parts[first/block]
		for i := first; i < end; i++ {
			if i%batch == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			key, err := describe(i)
			if err != nil {
				return err
			}
			if err := part.add(key, []int{i}, 1, take); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var all grouping
	for _, part := range parts {
		for _, g := range part.groups {
			if err := all.add(g.key, g.items, g.count, take); err != nil {
				return nil, err
			}
		}
	}
	return all.groups, nil
}

// grouping gathers items by their keys, as those are written.
type grouping struct {
	groups []*group
	byName map[string]*group
}

type group struct {
	key   []any
	items []int
	count int
}

// add counts more items under a key, and keeps them until the group has take.
func (all *grouping) add(key []any, items []int, count, take int) error {
	name := joinCells(key, "\x00")
	g := all.byName[name]
	if g == nil {
		if len(all.groups) == mostGroups {
			return stages.BadSetting("group_by",
				"group_by makes more than %d groups, too many to draw; group by something coarser", mostGroups)
		}
		if all.byName == nil {
			all.byName = map[string]*group{}
		}
		g = &group{key: slices.Clone(key)}
		all.byName[name] = g
		all.groups = append(all.groups, g)
	}
	room := take - len(g.items)
	g.items = append(g.items, items[:min(len(items), room)]...)
	g.count += count
	return nil
}

// describer returns a function that evaluates a setting's expressions for an item.
// Each call overwrites the last one's values.
func describer(setting string, exprs []stages.Expr[tileRow, any], from source) func(i int) ([]any, error) {
	var evaluators []func(tileRow) (any, error)
	var pixels *[]float64 // the pattern reads every pixel, so it is made only on request
	for _, expr := range exprs {
		evaluators = append(evaluators, expr.Evaluator())
		if strings.Contains(expr.Text(), "pattern") {
			pixels = new([]float64)
		}
	}
	values := make([]any, len(evaluators))
	return func(i int) ([]any, error) {
		row := from.describe(i, pixels)
		for e, evaluate := range evaluators {
			value, err := evaluate(row)
			if err != nil {
				return nil, stages.BadSetting(setting, "%s fails for image %d: %v", setting, i, err)
			}
			values[e] = value
		}
		return values, nil
	}
}

// joinCells writes cells as text, and the items of a list with spaces between them.
func joinCells(cells []any, separator string) string {
	texts := make([]string, 0, 4)
	for _, cell := range cells {
		if list, isList := cell.([]any); isList {
			texts = append(texts, joinCells(list, " "))
		} else {
			texts = append(texts, stages.FormatCell(cell))
		}
	}
	return strings.Join(texts, separator)
}
