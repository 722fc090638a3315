package figures

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// tileRow is what an expression sees of one tile.
type tileRow struct {
	Index   int                                `expr:"index"`
	Label   any                                `expr:"label"`
	Name    string                             `expr:"name"`
	Pattern string                             `expr:"pattern"` // the pixels, row by row, such as 011
	Pixel   func(row, column int) (any, error) `expr:"pixel"`
}

const mostGroups = 512 // the patterns of 3×3 pixels

// shelve returns a source's items on one shelf, or on one for each group, in the groups' order.
func (in sheetIn) shelve(ctx context.Context, label string, from source) ([]shelf, error) {
	take := valueOr(in.Take, from.plenty())
	if len(in.GroupBy) == 0 {
		take = min(take, from.count())
		if err := from.checkRoom(take); err != nil {
			return nil, err
		}
		items := make([]int, take)
		for i := range items {
			items[i] = i
		}
		return []shelf{{label, from, items, from.count()}}, nil
	}

	type group struct {
		shelf
		key []any
	}
	var groups []*group
	byName := map[string]*group{}
	describe, kept := describer("group_by", in.GroupBy, from), 0
	for i := 0; i < from.count() && (i%4096 > 0 || ctx.Err() == nil); i++ {
		key, err := describe(i)
		if err != nil {
			return nil, err
		}
		name := joinCells(key, ", ")
		g := byName[name]
		if g == nil {
			if len(groups) == mostGroups {
				return nil, stages.BadSetting("group_by", "group_by makes more than %d groups, too many to draw; group by something coarser", mostGroups)
			}
			g = &group{shelf{label: strings.TrimSpace(label + "  " + name), source: from}, key}
			byName[name], groups = g, append(groups, g)
		}
		if g.count++; g.count <= take {
			g.items, kept = append(g.items, i), kept+1
		}
	}
	if in.Take != nil {
		if err := from.checkRoom(kept); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return stages.CompareCells(a.key, b.key) })
	shelves := make([]shelf, len(groups))
	for i, g := range groups {
		shelves[i] = g.shelf
	}
	return shelves, ctx.Err()
}

// describer returns a function that evaluates a setting's expressions for an item.
func describer(setting string, exprs []stages.Expr[tileRow, any], from source) func(i int) ([]any, error) {
	var evaluators []func(tileRow) (any, error)
	needsPattern := false // it reads every pixel, so it is made only on request
	for _, expr := range exprs {
		evaluators = append(evaluators, expr.Evaluator())
		needsPattern = needsPattern || strings.Contains(expr.Text(), "pattern")
	}
	return func(i int) ([]any, error) {
		row := from.describe(i, needsPattern)
		values := make([]any, len(evaluators))
		for e, evaluate := range evaluators {
			var err error
			if values[e], err = evaluate(row); err != nil {
				return nil, stages.BadSetting(setting, "at image %d: %v", i, err)
			}
		}
		return values, nil
	}
}

// patternOf writes pixels as digits, or with spaces between them if they may need more than one.
func patternOf(pixels []float64, digits bool) string {
	var text []byte
	for i, pixel := range pixels {
		if digits {
			text = append(text, '0'+byte(pixel))
			continue
		}
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendFloat(text, pixel, 'g', -1, 64)
	}
	return string(text)
}

// joinCells writes cells as text, and the items of a list with spaces between them.
func joinCells(cells []any, separator string) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if list, isList := cell.([]any); isList {
			texts[i] = joinCells(list, " ")
		} else {
			texts[i] = stages.FormatCell(cell)
		}
	}
	return strings.Join(texts, separator)
}
