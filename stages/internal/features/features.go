// Package features lets the stages that learn from images learn from the features of an earlier layer too.
package features

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// AsImages returns the input of that name, which is images or an array. Each row of an array becomes a signed image
// one pixel high, whose unit is 1.
func AsImages(ctx context.Context, w *stages.Work, input string, value stages.Value) (*stages.Images, error) {
	array, isArray := value.(*stages.Array)
	if !isArray {
		return value.(*stages.Images), nil
	}
	if array.Categorical {
		return nil, stages.BadSetting(input, "%s holds the numbers of states, which are no amounts; "+
			"give the stage that made them `one_hot: true`", input)
	}
	if array.Columns == 0 {
		return nil, stages.BadSetting(input, "%s has no features", input)
	}
	pixels := array.Doubles
	if len(array.Singles) > 0 {
		var err error
		pixels, err = stages.Make[float64](ctx, w, "the features", array.Rows, array.Columns)
		if err != nil {
			return nil, err
		}
		for i, value := range array.Singles {
			pixels[i] = float64(value)
		}
	}
	if i := slices.IndexFunc(pixels, func(value float64) bool { return !stats.Finite(value) }); i >= 0 {
		return nil, stages.BadSetting(input, "row %d of %s holds %g; features must be finite", i/array.Columns, input,
			pixels[i])
	}
	shape := stages.Shape{Count: array.Rows, Height: 1, Width: array.Columns, Levels: 2}
	return stages.NewImages(shape, pixels).WithLabels(array.Labels, nil).WithSigned(true), nil
}
