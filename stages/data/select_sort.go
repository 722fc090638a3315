package data

import (
	"cmp"
	"context"
	"errors"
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

func newKeyed(key any, position int) keyed {
	number, isNumber := stages.Number(key)
	if !isNumber {
		number = math.NaN()
	}
	return keyed{number, key, position}
}

func compareKeyed(a, b keyed) int {
	switch {
	case a.number < b.number:
		return -1
	case a.number > b.number:
		return 1
	case a.number == b.number && math.Abs(a.number) < 1<<53: // larger integers may differ, and round alike
		return a.position - b.position
	}
	return cmp.Or(stages.CompareCells(a.key, b.key), a.position-b.position)
}

// sorter orders a selection by the values of keys, and then by position.
type sorter struct {
	images *stages.Images
	kept   selection
	keys   []stages.Expr[stages.ImageRow, any]
	most   int // of the first are wanted
	memos  []*memo[any]
}

// sortBy returns no more of the sorted selection than is enough.
func sortBy(
	ctx context.Context, w *stages.Work, images *stages.Images, kept selection,
	keys []stages.Expr[stages.ImageRow, any], enough float64,
) (selection, error) {
	if err := reserveMemos(ctx, w, kept.count); err != nil || kept.count == 0 {
		return kept, err
	}
	s := &sorter{images, kept, keys, int(min(enough, float64(kept.count))), make([]*memo[any], w.Threads())}
	w.Expect(kept.count)
	sorted, err := s.sortByCounting(ctx, w)
	if errors.Is(err, errManyKeys) {
		w.Expect(kept.count)
		sorted, err = s.sortByMerging(ctx, w)
	}
	return selectionOf(sorted), err
}

// memo returns a worker's, which gives an image's one key, or the list of its several.
func (s *sorter) memo(worker int) *memo[any] {
	if s.memos[worker] != nil {
		return s.memos[worker]
	}
	var parts []func(stages.ImageRow) (any, error)
	for _, key := range s.keys {
		parts = append(parts, evaluator("sort_by", key))
	}
	evaluate := parts[0]
	if len(parts) > 1 {
		evaluate = func(image stages.ImageRow) (_ any, err error) {
			values := make([]any, len(parts))
			for i := 0; i < len(parts) && err == nil; i++ {
				values[i], err = parts[i](image)
			}
			return values, err
		}
	}
	s.memos[worker] = newMemo(s.images, readsOf(s.keys...), evaluate)
	return s.memos[worker]
}

// sortByMerging merges sorted runs, so it uses every thread and can be interrupted, and the best few of millions take
// little memory.
func (s *sorter) sortByMerging(ctx context.Context, w *stages.Work) ([]int, error) {
	const runLength, boxedKey = 1 << 13, 16
	runs := make([][]keyed, (s.kept.count+runLength-1)/runLength)
	bytesEach := 2*int(unsafe.Sizeof(keyed{})) + boxedKey*(2*len(s.keys)-1)
	if err := w.Reserve(ctx, "sorting", float64(len(runs)*min(s.most, runLength))*float64(bytesEach)); err != nil {
		return nil, err
	}
	leaders := slices.Repeat([]slice.Leaders[keyed]{{Keep: s.most, Compare: compareKeyed}}, w.Threads())
	err := w.Each(ctx, s.kept.count, runLength, func(worker, from, to int) error {
		keys, run := s.memo(worker), leaders[worker] // a copy, since threads must not write to one cache line
		run.Reset()
		for i := from; i < to; i++ {
			key, _, err := keys.answerAt(s.kept.at(i))
			if err != nil {
				return err
			}
			run.Offer(newKeyed(key, s.kept.at(i)))
		}
		runs[from/runLength] = slices.Clone(run.Sorted())
		leaders[worker] = run
		w.Advance(to - from)
		return nil
	})
	for apart := 1; apart < len(runs) && err == nil; apart *= 2 {
		err = w.Each(ctx, len(runs)-apart, 2*apart, func(_, first, _ int) error {
			runs[first] = merge(runs[first], runs[first+apart], s.most)
			runs[first+apart] = nil
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	sorted := make([]int, s.most)
	for i, item := range runs[0] {
		sorted[i] = item.position
	}
	return sorted, nil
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
