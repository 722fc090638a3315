package data

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/imageset"
	"github.com/xp/xp/stages/stagetest"
)

func run[In any](
	t stagetest.T, stage func(context.Context, *stages.Work, In) (imagesOut, error), in In,
) *stages.Images {
	t.Helper()
	return stagetest.Run(t, stage, in).Images
}

// anyImages draws bytes, floats or a view, of any levels, with or without labels, and sometimes none at all.
func anyImages(t *rapid.T) *stages.Images {
	draw := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
	shape := stages.Shape{
		Count:  draw("count", 0, 70),
		Height: draw("height", 1, 9),
		Width:  draw("width", 1, 9),
		Levels: draw("levels", 2, 256),
	}
	generator := rand.New(rand.NewPCG(uint64(draw("seed", 0, 999)), 0))
	bytes, floats := make([]uint8, shape.Count*shape.Size()), make([]float64, shape.Count*shape.Size())
	for i := range bytes {
		bytes[i], floats[i] = uint8(generator.IntN(shape.Levels)), generator.Float64()*float64(shape.Levels-1)
	}
	images := stages.NewImages(shape, bytes)
	if draw("floats", 0, 1) == 1 {
		images = stages.NewImages(shape, floats)
	}
	if draw("labelled", 0, 1) == 1 {
		codes := make([]int32, shape.Count)
		for i := range codes {
			codes[i] = generator.Int32N(4) * 3
		}
		images = images.WithLabels(stages.Labels{Codes: codes}, nil)
	}
	if draw("view", 0, 1) == 0 {
		return images
	}
	return run(
		t,
		ngrams,
		ngramsIn{
			Images: images,
			Height: draw("rows", 1, shape.Height),
			Width:  draw("columns", 1, shape.Width),
			Stride: draw("stride", 1, 3),
		},
	)
}

// expect holds images to a shape, and each pixel to a formula.
func expect(t stagetest.T, got *stages.Images, shape stages.Shape, pixel func(i, y, x int) float64) {
	t.Helper()
	if got.Shape != shape {
		t.Fatalf("the shape is %v, want %v", got.Shape, shape)
	}
	for k, value := range got.ReadFloats(nil, 0, got.Count) {
		i, y, x := k/got.Size(), k/got.Width%got.Height, k%got.Width
		if want := pixel(i, y, x); !(math.Abs(value-want) < 1e-9) || value < 0 || value > float64(got.Levels-1) {
			t.Fatalf("pixel %d,%d of image %d is %v, want %v", y, x, i, value, want)
		}
	}
}

// expectLabels holds image i's label to that of image origin(i) of source.
func expectLabels(t stagetest.T, got, source *stages.Images, origin func(i int) int) {
	t.Helper()
	for i := range got.Count {
		if want := source.Label(origin(i)); got.Label(i) != want {
			t.Fatalf("image %d has the label %v, want %v", i, got.Label(i), want)
		}
	}
}

func same(i int) int { return i }

func shapeOf(images *stages.Images, count, height, width int) stages.Shape {
	return stages.Shape{Count: count, Height: height, Width: width, Levels: images.Levels}
}

func errorOf[In any](t stagetest.T, stage func(context.Context, *stages.Work, In) (imagesOut, error), in In) error {
	if checker, ok := any(in).(stages.Checker); ok {
		if err := checker.Check(); err != nil {
			return err
		}
	}
	_, err := stage(t.Context(), stages.NewWork(2), in)
	return err
}

func TestRefusals(t *testing.T) {
	images := stages.NewImages(stages.Shape{Count: 2, Height: 3, Width: 4, Levels: 256}, make([]uint8, 24))
	path := imageset.Source{Path: stages.Path{Location: "digits"}}
	for want, err := range map[string]error{
		"needs a `name`":          errorOf(t, dataset, datasetIn{}),
		"`name` or `path`, not":   errorOf(t, dataset, datasetIn{Name: "mnist", Source: path}),
		"does not apply to mnist": errorOf(t, dataset, datasetIn{Name: "mnist", Source: imageset.Source{Array: "x"}}),
		"only 3×4":                errorOf(t, regions, regionsIn{images, 4, 4, 1, 1, nil}),
		"the regions would need":  errorOf(t, regions, regionsIn{images, 3, 4, 1, 1e9, nil}),
		"leaves no window":        errorOf(t, ngrams, ngramsIn{images, 3, 2, 1, true, nil}),
		"run from 1 to 3":         errorOf(t, crop, cropIn{images, 4, 1, nil, nil, nil}),
		"can be at most 3":        errorOf(t, crop, cropIn{images, 1, 2, nil, new(math.MaxInt), nil}),
		"needs `levels` or":       errorOf(t, bucket, bucketIn{Images: images}),
		"`above`, not both":       errorOf(t, bucket, bucketIn{Images: images, Levels: new(2), Above: new(1.0)}),
		"these images have none":  errorOf(t, mean, meanIn{images, true}),
		"no images to average":    errorOf(t, mean, meanIn{run(t, selectImages, selectIn{Images: images, Every: 1, Skip: 2}), false}),
		"of memory":               errorOf(t, resize, resizeIn{images, math.MaxInt, math.MaxInt, "pad"}),
		"no image 2 among 2":      errorOf(t, selectImages, selectIn{Images: images, Indices: []int{2}}),
		"cannot be combined":      errorOf(t, selectImages, selectIn{Images: images, Indices: []int{0}, Skip: 1}),
		"seed needs `take`":       errorOf(t, selectImages, selectIn{Images: images, Seed: new(1)}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
