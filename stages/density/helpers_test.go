package density

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/internal/matrix"
	"github.com/xp/xp/stages/stagetest"
)

func settings(images *stages.Images, p prior) densityIn {
	return densityIn{
		Images:    images,
		Prior:     string(p),
		Method:    "fast",
		Steps:     5000,
		Tolerance: 2e-5,
		Snapshots: 6,
		Samples:   25,
		Seed:      1,
	}
}

func regions(t testing.TB, images *stages.Images, height, width int) *stages.Images {
	t.Helper()
	return stagetest.Prepare(t, data.Regions, images,
		map[string]any{"height": height, "width": width, "seed": 17, "per_image": 1})
}

// painted returns images of one row, whose pixels paint fills in.
func painted[P stages.Pixel](count, size int, paint func(n int, pixels []P, random *rand.Rand)) *stages.Images {
	pixels, random := make([]P, count*size), rand.New(rand.NewPCG(3, 4))
	for n := range count {
		paint(n, pixels[n*size:][:size], random)
	}
	return stages.NewImages(stages.Shape{Count: count, Height: 1, Width: size, Levels: 256}, pixels)
}

// speckle paints noise in which a third of the patches are blank.
func speckle(n int, pixels []uint8, random *rand.Rand) {
	for i := range pixels {
		pixels[i] = uint8(random.IntN(256) * min(1, n%3))
	}
}

// mixture returns patches that are G times independent Laplace sources, and that G.
func mixture(count, size int) (*stages.Images, square) {
	random := rand.New(rand.NewPCG(5, 6))
	mixing := normal.draw(random, size, size)
	x := times(laplace.draw(random, count, size), mixing.T())
	return stages.NewImages(stages.Shape{Count: count, Height: 1, Width: size, Levels: 2}, x.Data), mixing
}

func squareOf(a *stages.Array) square { return matrix.Of(a.Doubles, a.Rows, a.Columns) }

// plainLikelihood is the definition of L.
func plainLikelihood(images *stages.Images, p prior, encoder square, mean []float64) (sum float64) {
	for n := range images.Count {
		for i := range encoder.Rows {
			z := 0.0
			for j, weight := range encoder.Row(i) {
				z += weight * images.At(n, j/images.Width, j%images.Width) / float64(images.Levels-1)
				if mean != nil {
					z -= weight * mean[j]
				}
			}
			if p == normal {
				sum -= z*z/2 + math.Log(2*math.Pi)/2
			} else {
				sum -= math.Abs(z) + math.Ln2
			}
		}
	}
	return logDeterminant(encoder) + sum/float64(images.Count)
}

func wantNear(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.10g, want %.10g ± %g", what, got, want, tolerance)
	}
}
