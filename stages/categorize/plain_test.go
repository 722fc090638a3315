package categorize

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

// This file has the methods in their plainest form, to hold the fast ones against, and the inputs to try them on.

func plainSum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// plainBest compares x with every vector, by their L1 distance. A plain sum of a thousand equal terms would drift by
// more than the tests allow.
func plainBest(x []float64, vectors [][]float64, few int) (chosen []match) {
	total := plainSum(x)
	if total == 0 {
		return nil
	}
	var all []match
	gaps := make([]float64, len(x))
	for k, y := range vectors {
		if other := plainSum(y); other > 0 {
			for i := range x {
				gaps[i] = math.Abs(x[i]/total - y[i]/other)
			}
			similarity := 1 - floats.SumCompensated(gaps)/2
			if floats.Dot(x, y) == 0 { // rounding would leave a weight of 1e-16, which later patches can multiply
				similarity = 0
			}
			all = append(all, match{k, similarity})
		}
	}
	for len(chosen) < few && len(all) > 0 {
		top := -1.0
		for _, m := range all {
			top = max(top, m.similarity)
		}
		first := slices.IndexFunc(all, func(m match) bool { return m.similarity >= top-1e-12 })
		chosen = append(chosen, all[first])
		all = slices.Delete(all, first, first+1)
	}
	return chosen
}

func plainCategorize(patches [][]float64, threshold float64) (sums [][]float64, members []int) {
	for _, patch := range patches {
		switch first := plainBest(patch, sums, 1); {
		case plainSum(patch) == 0:
		case len(first) == 0 || first[0].similarity < threshold-1e-12:
			sums, members = append(sums, slices.Clone(patch)), append(members, 1)
		default:
			members[first[0].k]++
			for i, pixel := range patch {
				sums[first[0].k][i] += first[0].similarity * pixel
			}
		}
	}
	return sums, members
}

func rowsOf(images *stages.Images) [][]float64 {
	return slices.Collect(slices.Chunk(images.ReadFloats(nil, 0, images.Count), images.Size()))
}

func windowsOf(images *stages.Images, height, width int, skipLast bool) *stages.Images {
	down, across := images.Height-height+1, images.Width-width+1
	if skipLast {
		down, across = down-1, across-1
	}
	return stages.NewView(stages.Windows{Base: images, Stride: 1, Down: down, Across: across}, height, width)
}

// inverted returns count images of a dataset, dark on white. With above other than 0, they are black and white only.
func inverted(images *stages.Images, first, count int, above uint8) *stages.Images {
	pixels := slices.Clone(images.ReadBytes(nil, first, first+count))
	for i, pixel := range pixels {
		pixels[i] = 255 - pixel
		if above > 0 {
			pixels[i] = 255
			if pixel > above {
				pixels[i] = 0
			}
		}
	}
	shape := images.Shape
	shape.Count = count
	return stages.NewImages(shape, pixels).WithLabels(
		stages.Labels{Codes: images.Labels().Codes[first : first+count]},
		nil,
	)
}

func imagesOf(height, width int, pixels ...uint8) *stages.Images {
	return stages.NewImages(
		stages.Shape{Count: len(pixels) / (height * width), Height: height, Width: width, Levels: 256}, pixels)
}

// drawImages draws noise of a kind that is hard in its own way: full of ties, mostly blank, nearly equal, or of any
// scale.
func drawImages(t *rapid.T, count, height, width int) *stages.Images {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	shape := stages.Shape{Count: count, Height: height, Width: width, Levels: 256}
	kind := rapid.SampledFrom([]string{"two levels", "sparse", "bytes", "close", "spiky"}).Draw(t, "kind")
	values, bytes := make([]float64, count*shape.Size()), make([]uint8, count*shape.Size())
	for i := range values {
		switch kind {
		case "two levels":
			bytes[i], shape.Levels = uint8(random.IntN(2)), 2
		case "sparse":
			bytes[i] = uint8(random.IntN(shape.Size()+1) / shape.Size() * random.IntN(256))
		case "bytes":
			bytes[i] = uint8(random.IntN(256))
		case "close":
			values[i] = 200 + 1e-4*random.Float64()
		case "spiky":
			values[i] = 255 * math.Pow(random.Float64(), 12)
		}
	}
	if kind == "close" || kind == "spiky" {
		return stages.NewImages(shape, values)
	}
	return stages.NewImages(shape, bytes)
}
