package data

import (
	"context"
	"math/bits"

	"github.com/xp/xp/stages"
)

const evaluationsPerBlock = 1024

// filter returns the images for which where is true. It goes in growing waves, and stops after the one that brings
// enough.
func filter(
	ctx context.Context, w *stages.Work, images *stages.Images, where stages.Expr[stages.ImageRow, bool],
	enough float64,
) (selection, error) {
	const longestWave = 1 << 20
	if err := reserveMemos(ctx, w, images.Count); err != nil {
		return selection{}, err
	}
	w.Expect(images.Count)
	memos := make([]*memo[bool], w.Threads())
	var kept []uint64 // a bit for each image so far
	matches := 0
	for start := 0; start < images.Count && float64(matches) < enough; {
		wave := min(start+4*evaluationsPerBlock, longestWave, images.Count-start)
		if err := w.Reserve(ctx, "the selection", float64(wave)/4); err != nil {
			return selection{}, err
		}
		kept = append(kept, make([]uint64, (wave+63)/64)...)
		err := w.Each(ctx, wave, evaluationsPerBlock, func(worker, from, to int) error {
			if memos[worker] == nil {
				memos[worker] = newMemo(images, readsOf(where), evaluator("where", where))
			}
			w.Advance(to - from)
			return markMatches(kept, memos[worker], start+from, start+to)
		})
		if err != nil {
			return selection{}, err
		}
		for _, word := range kept[start/64:] {
			matches += bits.OnesCount64(word)
		}
		start += wave
	}
	list, err := stages.Make[int](ctx, w, "the selection", matches)
	if err != nil {
		return selection{}, err
	}
	list = list[:0]
	for i, word := range kept {
		for ; word != 0; word &= word - 1 {
			list = append(list, 64*i+bits.TrailingZeros64(word))
		}
	}
	return selectionOf(list), nil
}

func markMatches(kept []uint64, where *memo[bool], from, to int) error {
	for position := from; position < to; position++ {
		holds, _, err := where.answerAt(position)
		if err != nil {
			return err
		}
		kept[position>>6] |= uint64(oneIf(holds)) << (position & 63)
	}
	return nil
}

// reserveMemos claims the memory of a memo for each thread, unless there are too few images to fill them.
func reserveMemos(ctx context.Context, w *stages.Work, images int) error {
	const usualBytesPerImage = 1024
	bytes := min(float64(w.Threads())*memoBytes, float64(images)*usualBytesPerImage)
	return w.Reserve(ctx, "the selection", bytes)
}

// evaluator returns a function that evaluates a setting's expression, for use by one goroutine.
func evaluator[Result any](
	setting string, expression stages.Expr[stages.ImageRow, Result],
) func(stages.ImageRow) (Result, error) {
	evaluate := expression.Evaluator()
	return func(image stages.ImageRow) (Result, error) {
		value, err := evaluate(image)
		if err != nil {
			err = stages.BadSetting(setting, "%s fails for image %d: %v", setting, image.Index, err)
		}
		return value, err
	}
}
