package tuples

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
)

// exactStates is the most states whose numbers a float64 tells apart.
const exactStates = 1 << 53

// Apply returns each image's state under the best tuple of each round. A state's number has the levels as its digits,
// the first pixel's highest. With oneHot there is instead a column for every state, which is 1 where the image has it.
func Apply(
	ctx context.Context, w *stages.Work, table *stages.Table, images *stages.Images, oneHot bool,
) (*stages.Array, error) {
	sample, err := imageVariables("images", images)
	if err != nil {
		return nil, err
	}
	rounds, err := winners(table, sample)
	if err != nil {
		return nil, stages.BadSetting("model", "%v", err)
	}
	features := &stages.Array{Rows: images.Count, Labels: images.Labels(), Categorical: !oneHot}
	firstColumns := make([]int, len(rounds))
	for i, r := range rounds {
		volume := math.Pow(float64(images.Levels), float64(len(r.pixels)))
		if volume > exactStates {
			return nil, stages.BadSetting("images",
				"%d pixels of %d levels have too many states; bucket the images as those that were searched",
				len(r.pixels), images.Levels)
		}
		firstColumns[i] = features.Columns
		if oneHot {
			features.Columns += int(volume)
		} else {
			features.Columns++
		}
	}
	if oneHot {
		features.Singles, err = stages.Make[float32](ctx, w, "a feature for every state", features.Rows,
			features.Columns)
	} else {
		features.Doubles, err = stages.Make[float64](ctx, w, "the states", features.Rows, features.Columns)
	}
	if err != nil {
		return nil, err
	}
	return features, w.Each(ctx, images.Count, 1024, func(_, from, to int) error {
		var buffer []uint8
		for i := from; i < to; i++ {
			image := images.ReadBytes(&buffer, i, i+1)
			for k, r := range rounds {
				number := 0
				for _, pixel := range r.pixels {
					number = number*images.Levels + int(image[pixel])
				}
				if at := i*features.Columns + firstColumns[k]; oneHot {
					features.Singles[at+number] = 1
				} else {
					features.Doubles[at] = float64(number)
				}
			}
		}
		return nil
	})
}
