package data

import (
	"context"
	"slices"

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
	w.Expect(images.Count)
	matches := []int{}
	for start := 0; start < images.Count && float64(len(matches)) < enough; {
		wave := min(start+4*evaluationsPerBlock, longestWave, images.Count-start)
		found := make([][]int, wave/evaluationsPerBlock+1)
		err := w.Each(ctx, wave, evaluationsPerBlock, func(_, from, to int) error {
			holds := perImage(images, "where", where)
			var block []int
			for position := start + from; position < start+to; position++ {
				if keep, err := holds(position); err != nil {
					return err
				} else if keep {
					block = append(block, position)
				}
			}
			found[from/evaluationsPerBlock] = block
			w.Advance(to - from)
			return nil
		})
		if err != nil {
			return selection{}, err
		}
		more := slices.Concat(found...)
		if err := w.Reserve(ctx, "the selection", 8*float64(len(more))); err != nil {
			return selection{}, err
		}
		matches, start = append(matches, more...), start+wave
	}
	return selectionOf(matches), nil
}

// perImage returns a function that evaluates a setting's expression for the image at a position, for use by one
// goroutine.
func perImage[Result any](
	images *stages.Images, setting string, expression stages.Expr[stages.ImageRow, Result],
) func(position int) (Result, error) {
	evaluate := expression.Evaluator()
	var image stages.ImageRow
	image.Pixel = func(row, column int) (any, error) { return images.Pixel(image.Index, row, column) }
	return func(position int) (Result, error) {
		image.Index = position
		image.Label = images.Label(position)
		image.Name = images.Name(position)
		place := images.Place(position)
		image.Image, image.Top, image.Left = place.Image, place.Top+1, place.Left+1
		value, err := evaluate(image)
		if err != nil {
			err = stages.BadSetting(setting, "%s fails for image %d: %v", setting, position, err)
		}
		return value, err
	}
}
