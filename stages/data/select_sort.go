package data

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// keyed is an image with its key for sorting. Numbers, which most keys are, compare faster outside an interface.
type keyed struct {
	number   float64 // NaN unless key is a number
	key      any
	position int
}

func compareKeyed(a, b keyed) int {
	switch {
	case a.number < b.number:
		return -1
	case a.number > b.number:
		return 1
	case a.number == b.number:
		return a.position - b.position
	}
	return cmp.Or(stages.CompareCells(a.key, b.key), a.position-b.position)
}

// sortBy orders a selection by the values of keys, and then by position, and returns no more of it than is enough.
// It merges sorted runs, so it uses every thread and can be interrupted, and the best few of millions take little
// memory.
func sortBy(
	ctx context.Context, w *stages.Work, images *stages.Images, kept selection,
	keys []stages.Expr[stages.ImageRow, any], enough float64,
) (selection, error) {
	const runLength, boxedKey = 1 << 13, 16
	most := int(min(enough, float64(kept.count)))
	runs := make([][]keyed, (kept.count+runLength-1)/runLength)
	bytes := float64(len(runs)*min(most, runLength)) * float64(2*unsafe.Sizeof(keyed{})+boxedKey*uintptr(2*len(keys)-1))
	if err := w.Reserve(ctx, "sorting", bytes); err != nil {
		return kept, err
	}
	w.Expect(kept.count)
	leaders := slices.Repeat([]slice.Leaders[keyed]{{Keep: most, Compare: compareKeyed}}, w.Threads())
	err := w.Each(ctx, kept.count, runLength, func(worker, from, to int) error {
		keyOf, run := sortKey(images, keys), leaders[worker] // a copy, since threads must not write to one cache line
		run.Reset()
		for i := from; i < to; i++ {
			value, err := keyOf(kept.at(i))
			if err != nil {
				return err
			}
			item := keyed{math.NaN(), value, kept.at(i)}
			if number, ok := stages.Number(value); ok {
				item.number = number
			}
			run.Offer(item)
		}
		runs[from/runLength] = slices.Clone(run.Sorted())
		leaders[worker] = run
		w.Advance(to - from)
		return nil
	})
	for apart := 1; apart < len(runs) && err == nil; apart *= 2 {
		err = w.Each(ctx, len(runs)-apart, 2*apart, func(_, first, _ int) error {
			runs[first], runs[first+apart] = merge(runs[first], runs[first+apart], most), nil
			return nil
		})
	}
	if err != nil || len(runs) == 0 {
		return kept, err
	}
	sorted := make([]int, most)
	for i, item := range runs[0] {
		sorted[i] = item.position
	}
	return selectionOf(sorted), nil
}

// sortKey returns a function that gives an image's one key, or the list of its several, for use by one goroutine.
func sortKey(images *stages.Images, keys []stages.Expr[stages.ImageRow, any]) func(position int) (any, error) {
	var parts []func(int) (any, error)
	for _, key := range keys {
		parts = append(parts, perImage(images, "sort_by", key))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return func(position int) (_ any, err error) {
		values := make([]any, len(parts))
		for i := 0; i < len(parts) && err == nil; i++ {
			values[i], err = parts[i](position)
		}
		return values, err
	}
}

// merge returns the first items of two sorted runs together.
func merge(a, b []keyed, most int) []keyed {
	merged := make([]keyed, min(most, len(a)+len(b)))
	for i := range merged {
		if len(a) == 0 || len(b) > 0 && compareKeyed(b[0], a[0]) < 0 {
			a, b = b, a
		}
		merged[i], a = a[0], a[1:]
	}
	return merged
}
