package data

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

func TestBucketOfBytes(t *testing.T) {
	ramp := make([]uint8, 256)
	for v := range ramp {
		ramp[v] = uint8(v)
	}
	images := stages.NewImages(stages.Shape{Count: 256, Height: 1, Width: 1, Levels: 256}, ramp)
	for levels := 2; levels <= 256; levels++ {
		shape, once := stages.Shape{
			Count:  256,
			Height: 1,
			Width:  1,
			Levels: levels,
		}, run(t, bucket, bucketIn{Images: images, Levels: &levels})
		for _, got := range []*stages.Images{once, run(t, bucket, bucketIn{Images: once, Levels: &levels})} {
			expect(t, got, shape, func(v, _, _ int) float64 { return float64(v * levels / 256) })
		}
	}
}

func TestInvertAndThreshold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyImages(t)
		inverted, binary := run(t, invert, invertIn{images}), run(t, bucket, bucketIn{Images: images, Above: new(1.0)})
		expect(t, inverted, images.Shape,
			func(i, y, x int) float64 { return float64(images.Levels-1) - images.At(i, y, x) })
		shape := images.Shape
		shape.Levels = 2
		expect(t, binary, shape, func(i, y, x int) float64 { return min(1, max(0, math.Ceil(images.At(i, y, x)-1))) })
		for _, got := range []*stages.Images{inverted, binary} {
			if expectLabels(t, got, images, same); (got.Windows() == nil) != (images.Windows() == nil) {
				t.Fatal("a view was copied")
			}
		}
	})
}

func TestMean(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyImages(t)
		if images.Count == 0 {
			return
		}
		byLabel, groups := images.Label(0) != nil && rapid.Bool().Draw(t, "by_label"), 1
		if byLabel {
			groups = len(slices.Compact(slices.Sorted(slices.Values(images.Labels().Codes))))
		}
		got := run(t, mean, meanIn{images, byLabel})
		expect(t, got, shapeOf(images, groups, images.Height, images.Width), func(group, y, x int) float64 {
			var sum, count float64
			for i := range images.Count {
				if !byLabel || images.Label(i) == got.Label(group) {
					sum, count = sum+images.At(i, y, x), count+1
				}
			}
			return sum / count
		})
	})
}

func TestResize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyImages(t)
		height := rapid.IntRange(1, 14).Draw(t, "to height")
		width := rapid.IntRange(1, 14).Draw(t, "to width")
		weight := func(p, to, k, from int) float64 {
			scale := float64(from) / float64(to)
			triangle := func(k int) float64 {
				return max(0, max(1, scale)-math.Abs((float64(p)+0.5)*scale-0.5-float64(k)))
			}
			total := 0.0
			for input := range from {
				total += triangle(input)
			}
			return triangle(k) / total
		}
		got := run(t, resize, resizeIn{images, height, width, "stretch"})
		expect(t, got, shapeOf(images, images.Count, height, width), func(i, y, x int) (sum float64) {
			for k := range images.Size() {
				row, column := k/images.Width, k%images.Width
				share := weight(y, height, row, images.Height) * weight(x, width, column, images.Width)
				sum += share * images.At(i, row, column)
			}
			return sum
		})
		expectLabels(t, got, images, same)
	})
}

func TestResizeKeepingProportions(t *testing.T) {
	// Halving weighs by sevenths, so multiples of 7 give whole numbers, in whichever order the axes are scaled.
	images := stages.NewImages(stages.Shape{Count: 1, Height: 2, Width: 4, Levels: 256},
		[]uint8{7, 14, 21, 28, 35, 42, 49, 56})
	for _, test := range []struct {
		side int
		fit  string
		want []float64
	}{
		{4, "pad", []float64{0, 0, 0, 0, 7, 14, 21, 28, 35, 42, 49, 56, 0, 0, 0, 0}},
		{2, "pad", []float64{26, 37, 0, 0}},
		{2, "crop", []float64{14, 21, 42, 49}},
	} {
		got := run(t, resize, resizeIn{images, test.side, test.side, test.fit}).ReadFloats(nil, 0, 1)
		if !slices.Equal(got, test.want) {
			t.Errorf("%s to %d gives %v, want %v", test.fit, test.side, got, test.want)
		}
	}
}

func TestBlurAndEdges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := run(t, selectImages, selectIn{Images: anyImages(t), Every: 1, Take: new(3)})
		sigma := rapid.Float64Range(0.01, 4).Draw(t, "sigma")
		reflected := func(i, length int) int {
			for i < 0 || i >= length {
				i = -1 - i
				if i < 0 {
					i += 2 * length
				}
			}
			return i
		}
		plain := func(i, y, x int) float64 {
			var sum, total float64
			reach := int(4*sigma + 0.5)
			for dy := -reach; dy <= reach; dy++ {
				for dx := -reach; dx <= reach; dx++ {
					weight := math.Exp(-float64(dy*dy+dx*dx) / (2 * sigma * sigma))
					sum, total = sum+weight*images.At(i, reflected(y+dy, images.Height),
						reflected(x+dx, images.Width)), total+weight
				}
			}
			return sum / total
		}
		expect(t, run(t, blur, blurIn{images, sigma}), images.Shape, plain)
		shape := images.Shape
		shape.Levels = 256
		expect(t, run(t, edges, edgesIn{images, sigma, 3}), shape, func(i, y, x int) float64 {
			return min(max(255-3*(plain(i, y, x)-images.At(i, y, x))*255/float64(images.Levels-1), 0), 255)
		})
	})
}
