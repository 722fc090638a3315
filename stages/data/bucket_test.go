package data

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

// plainQuantileLevel tries every cut between two different values, for each edge in turn.
func plainQuantileLevel(values []float64, levels int) func(float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	var edges []float64
	for k := 1; k < levels; k++ {
		edge, least := math.Inf(1), math.MaxInt
		for below := 1; below < len(sorted); below++ {
			miss := max(below*levels-k*len(sorted), k*len(sorted)-below*levels)
			if sorted[below-1] < sorted[below] && miss <= least {
				edge, least = (sorted[below-1]+sorted[below])/2, miss
			}
		}
		edges = append(edges, edge)
	}
	return func(value float64) (level float64) {
		for _, edge := range edges {
			if value >= edge {
				level++
			}
		}
		return level
	}
}

// anyRegions draws images of any kind and shape, and at least one.
func anyRegions(t *rapid.T) *stages.Images {
	images := anyImages(t)
	if images.Count == 0 {
		t.Skip()
	}
	return run(t, crop, cropIn{Images: images, Top: 1, Left: 1, Shape: anyShape(t, images)})
}

// valuesIn returns the pixels of an image that lie in its shape.
func valuesIn(images *stages.Images, i int) (values []float64) {
	for _, pixel := range images.Mask().Pixels(images.Size()) {
		values = append(values, images.At(i, pixel/images.Width, pixel%images.Width))
	}
	return values
}

func expectInside(t *rapid.T, got, source *stages.Images, levels int, pixel func(i, y, x int) float64) {
	t.Helper()
	shape := source.Shape
	shape.Levels = levels
	expect(t, got, shape, func(i, y, x int) float64 {
		if !source.Mask().Has(y*shape.Width + x) {
			return 0
		}
		return pixel(i, y, x)
	})
}

func TestQuantilesAreThoseOfLike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyRegions(t)
		like := run(t, selectImages, selectIn{Images: images, Every: rapid.IntRange(1, 3).Draw(t, "every")})
		levels := rapid.IntRange(2, 5).Draw(t, "levels")

		var all []float64
		byPixel := make([][]float64, like.Size())
		for i := range like.Count {
			all = append(all, valuesIn(like, i)...)
			for pixel := range byPixel {
				byPixel[pixel] = append(byPixel[pixel], like.At(i, pixel/like.Width, pixel%like.Width))
			}
		}
		level := plainQuantileLevel(all, levels)
		got := run(t, bucket, bucketIn{Images: images, Like: like, Levels: &levels, Method: byQuantile})
		expectInside(t, got, images, levels, func(i, y, x int) float64 { return level(images.At(i, y, x)) })

		var pixelLevels []func(float64) float64
		for _, values := range byPixel {
			pixelLevels = append(pixelLevels, plainQuantileLevel(values, levels))
		}
		got = run(t, bucket, bucketIn{Images: images, Like: like, Levels: &levels, Method: byPixelQuantile})
		expectInside(t, got, images, levels,
			func(i, y, x int) float64 { return pixelLevels[y*images.Width+x](images.At(i, y, x)) })
	})
}

func TestMedianAndNormalizeGoByEachImage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyRegions(t)
		expectInside(
			t,
			run(t, bucket, bucketIn{Images: images, Method: byMedian}),
			images,
			2,
			func(i, y, x int) float64 {
				sorted := slices.Sorted(slices.Values(valuesIn(images, i)))
				if images.At(i, y, x) > (sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2])/2 {
					return 1
				}
				return 0
			},
		)
		contrast := rapid.Bool().Draw(t, "contrast")
		got := run(t, normalize, normalizeIn{images, contrast})
		for i := range images.Count {
			mean, deviation := stat.PopMeanStdDev(valuesIn(images, i), nil)
			if !contrast || !(deviation > 0) {
				deviation = 1
			}
			for k, value := range valuesIn(images, i) {
				if want := (value - mean) / deviation; !(math.Abs(valuesIn(got, i)[k]-want) < 1e-9) {
					t.Fatalf("image %d is %v, and its pixel %d should be %v", i, valuesIn(got, i), k, want)
				}
			}
		}
	})
}

func TestEdgesAndFeatures(t *testing.T) {
	row := func(pixels ...uint8) *stages.Images {
		return stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: len(pixels), Levels: 256}, pixels)
	}
	features := &stages.Array{Rows: 1, Columns: 4, Doubles: []float64{-3, -0.5, 0, 3}}
	for _, c := range []struct {
		in   bucketIn
		want []uint8
	}{
		{bucketIn{Images: row(0, 63, 64, 191, 192), Edges: []float64{64, 192}}, []uint8{0, 0, 1, 1, 2}},
		{bucketIn{Images: row(0, 0, 0, 0, 9), Levels: new(2), Method: byQuantile}, []uint8{0, 0, 0, 0, 1}},
		{bucketIn{Images: row(3, 255, 255, 255), Levels: new(2), Method: byQuantile}, []uint8{0, 1, 1, 1}},
		{bucketIn{Images: features, Levels: new(3)}, []uint8{0, 1, 1, 2}},
	} {
		if got := run(t, bucket, c.in).ReadBytes(nil, 0, 1); !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
	binary := run(t, bucket, bucketIn{Images: row(1), Levels: new(2)})
	for want, in := range map[string]bucketIn{
		"edges must rise":    {Edges: []float64{2, 1}},
		"finds its own":      {Edges: []float64{2}, Method: byQuantile},
		"gives two levels":   {Levels: new(3), Method: byMedian},
		"on another scale":   {Levels: new(2), Method: byQuantile, Like: binary},
		"needs the size and": {Levels: new(2), Method: byPixelQuantile, Like: row(1, 2)},
	} {
		in.Images = row(1)
		if err := errorOf(t, bucket, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
