package activebasis

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/stagetest"
)

// peaksOf returns a detector that holds the peaks of an image, in every orientation.
func peaksOf(t stagetest.T, m model, image *stages.Images) *detector {
	s := newSearch(detectIn{Templates: &Templates{model: m}, Scales: []float64{1}})
	s.inUse = slice.UpTo(m.Orientations)
	d := s.newDetector(together(t.Context(), stages.NewWork(2)), 2)
	pixels := image.ReadFloats(nil, 0, 1)
	stagetest.Must(t, d.makeRoom(image.Shape))
	stagetest.Must(t, d.findPeaks(pixels, middleGrey(pixels), image.Shape, image.Shape))
	return d
}

// These images span several tiles each way. Some are faint on a bright ground, which 32 bits alone would blur.
func TestPeaksFromTilesAreThoseOfLearning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Settings{
			Scale:        rapid.SampledFrom([]float64{0.2, 0.7, 1, 1.9}).Draw(t, "scale"),
			Orientations: rapid.IntRange(1, 9).Draw(t, "orientations"),
			Shift:        rapid.SampledFrom([]int{0, 1, 2, 3, 9, 50}).Draw(t, "shift"),
			Turn:         rapid.IntRange(0, 2).Draw(t, "turn"),
			Window:       rapid.SampledFrom([]int{0, 7}).Draw(t, "window"),
		}
		least := 2*s.radius() + 2
		shape := stages.Shape{Count: 1, Levels: 65536}
		shape.Height = least + rapid.IntRange(0, 130).Draw(t, "rows")
		shape.Width = least + rapid.IntRange(0, 2*tileWidth+2).Draw(t, "columns")
		ground := rapid.SampledFrom([]float64{0, 60000}).Draw(t, "ground")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		pixels := make([]float64, shape.Size())
		for i := range pixels {
			pixels[i] = ground + 10*random.Float64()
		}
		image := stages.NewImages(shape, pixels)

		m := model{Mode: drawMode(t), Settings: s, Height: shape.Height, Width: shape.Width}
		f := newFeatures(m, 1)
		stagetest.Must(t, f.extract(t.Context(), stages.NewWork(1), image, []int{0}))
		d, h := peaksOf(t, m, image), s.radius()
		for k := range s.Orientations {
			for i := range d.rows * d.columns {
				y, x := i/d.columns, i%d.columns
				_, want := f.moves[k].best(f.values, f.layout, place{h + y, h + x, k})
				if got := d.plane(k)[y*d.pitch+x]; !(math.Abs(float64(got-want)) < 2e-5) {
					t.Fatalf("row %d, column %d, orientation %d: got %v, want %v", y, x, k, got, want)
				}
			}
		}
	})
}

func TestDetectGivesTheSameOnEveryPath(t *testing.T) {
	examples := digits(t, 3)
	for _, mode := range []string{likelihood, correlation} {
		learning := templateIn{Images: examples, Mode: mode, Settings: usual}
		templates := stagetest.Run(t, learnTemplate, learning).Templates
		picture := resize(t, examples.One(1), 90, 75)
		in := detectIn{Templates: templates, Images: picture, Scales: []float64{1, 0.9}, Flip: true, Top: 2, Show: 1}
		want := stagetest.Run(t, detect, in)
		kernel.OnEachPath(func(path kernel.Path) {
			got := stagetest.Run(t, detect, in)
			same(t, path.String()+": the boxes", got.Detections, want.Detections)
			same(t, path.String()+": the map", got.Maps.ReadFloats(nil, 0, 1), want.Maps.ReadFloats(nil, 0, 1))
		})
	}
}
