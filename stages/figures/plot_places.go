package figures

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

// place is where some rows stand on the x axis.
type place struct {
	x    float64
	kind placeKind
}

type placeKind uint8

const (
	onAxis      placeKind = iota
	aside                 // the x is a parameter that is null, which has a place beyond the numbers
	noX                   // the x was not measured, as when a log has a line without it
	notFinite             // the x is NaN or infinite
	notPositive           // the x is at or below 0, and the axis logarithmic
)

// placer finds the places of one table's rows.
type placer struct {
	source     *plotSource
	column     *stages.ColumnReader
	categories *categories // nil for an axis of numbers
	log        bool
}

func (p *placer) placeOf(row int) place {
	if p.categories != nil {
		return place{x: float64(p.categories.place(p.column, row))}
	}
	x, isNumber := p.column.Number(row)
	switch {
	case !isNumber && p.source.Columns[p.source.x].Parameter:
		return place{kind: aside}
	case !isNumber:
		return place{kind: noX}
	case !stats.Finite(x):
		return place{kind: notFinite}
	case p.log && x <= 0:
		return place{kind: notPositive}
	}
	return place{x: x}
}

// places is the rows of one series, with those that share a place together.
type places struct {
	count, largest int
	all            iter.Seq2[place, stats.Rows]
}

// split finds the places of a series's rows. Those of a scatter are its rows; the others' are in the order of x.
func (p *placer) split(ctx context.Context, w *stages.Work, kind chart.Kind, rows stats.Rows) (places, error) {
	if kind == chart.Scatter || p.ascend(rows) {
		each := func(yield func(place, stats.Rows) bool) {
			for i, row := range rows {
				if !yield(p.placeOf(int(row)), rows[i:i+1]) {
					return
				}
			}
		}
		return places{count: len(rows), largest: 1, all: each}, nil
	}

	groups, err := stats.Group(ctx, w, p.source.Table, rows, []int{p.source.x})
	if err != nil {
		return places{}, err
	}
	type placedGroup struct {
		place
		group int32
	}
	placed, err := stages.Make[placedGroup](ctx, w, "the plot", groups.Len())
	if err != nil {
		return places{}, err
	}
	for group := range placed {
		placed[group] = placedGroup{p.placeOf(groups.First(group)), int32(group)}
	}
	slices.SortFunc(placed, func(a, b placedGroup) int {
		return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.group, b.group))
	})
	each := func(yield func(place, stats.Rows) bool) {
		for _, entry := range placed {
			if !yield(entry.place, groups.Rows(int(entry.group))) {
				return
			}
		}
	}
	return places{count: len(placed), largest: groups.Largest(), all: each}, nil
}

// ascend reports whether each row stands further along the axis than the last, as in one run's curve.
// Such rows need no grouping, which for millions of them would take most of the time and memory.
func (p *placer) ascend(rows stats.Rows) bool {
	var last float64
	for i, row := range rows {
		at := p.placeOf(int(row))
		if at.kind != onAxis || i > 0 && at.x <= last {
			return false
		}
		last = at.x
	}
	return true
}
