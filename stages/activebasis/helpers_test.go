package activebasis

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

var usual = Settings{Scale: 0.7, Orientations: 15, Elements: 15, Shift: 2, Turn: 1}

func usualLocal(images *stages.Images) localIn {
	return localIn{Images: images, Mode: correlation, Settings: usual, Neighbors: 5, Iterations: 3}
}

func usualCluster(images *stages.Images) clusterIn {
	return clusterIn{Images: images, Starts: 1, Seed: 1, Method: "kmeans", Iterations: 4, Settings: usual}
}

func usualSketches(templates *Templates, images *stages.Images) sketchesIn {
	return sketchesIn{Templates: templates, Images: images, Take: 1000, Rows: 30, Neighbors: 6}
}

func same[T any](t stagetest.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// near allows an error of 1e-4, or of that share of a value above 1.
func near(t stagetest.T, what string, got, want []float64) {
	t.Helper()
	same(t, what+": count", len(got), len(want))
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= 1e-4*max(1, math.Abs(want[i]))) {
			t.Fatalf("%s, item %d:\n got %v\nwant %v", what, i, got, want)
		}
	}
}

func each[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func load[T any](t stagetest.T, path string) (value T) {
	t.Helper()
	text, err := os.ReadFile(path)
	stagetest.Must(t, err)
	stagetest.Must(t, json.Unmarshal(text, &value))
	return value
}

// expected returns one entry of testdata/digits.json.
func expected[T any](t stagetest.T, key string) (value T) {
	t.Helper()
	stagetest.Must(t, json.Unmarshal(load[map[string]json.RawMessage](t, "testdata/digits.json")[key], &value))
	return value
}

// resized returns count images from skip on, at another size.
func resized(t stagetest.T, all *stages.Images, skip, count, height, width int) *stages.Images {
	t.Helper()
	shape := all.Shape
	shape.Count = count
	some := stages.NewImages(shape, all.ReadBytes(nil, skip, skip+count)).WithLabels(
		all.PickLabels(slice.UpTo(skip + count)[skip:]),
	)
	if height < all.Height || width < all.Width {
		return interpolated(some, height, width)
	}
	return stagetest.Prepare(t, data.Resize, some, map[string]any{"height": height, "width": width, "fit": "stretch"})
}

// interpolated shrinks images from their four nearest pixels, as the source of the expected values did. resize
// averages.
func interpolated(images *stages.Images, height, width int) *stages.Images {
	between := func(position, size, of int, at func(int) float64) float64 {
		centre := min(max((float64(position)+0.5)*float64(of)/float64(size)-0.5, 0), float64(of-1))
		first := int(centre)
		return at(first) + (at(min(first+1, of-1))-at(first))*(centre-float64(first))
	}
	shape := stages.Shape{Count: images.Count, Height: height, Width: width, Levels: images.Levels}
	pixels := make([]float64, shape.Count*shape.Size())
	for i := range pixels {
		pixels[i] = between(i/width%height, height, images.Height, func(y int) float64 {
			return between(i%width, width, images.Width, func(x int) float64 { return images.At(i/shape.Size(), y, x) })
		})
	}
	return stages.NewImages(shape, pixels).WithLabels(images.Labels(), nil)
}

// digits returns the first MNIST training images at 60×60.
func digits(t testing.TB, count int) *stages.Images {
	return resized(t, testimages.MNIST(t, "train"), 0, count, 60, 60)
}

func learnerOf(t stagetest.T, mode string, s Settings, images *stages.Images) *learner {
	t.Helper()
	w := stages.NewWork(2)
	m, err := newModel(t.Context(), w, mode, s, images, nil)
	stagetest.Must(t, err)
	c, err := newCorpus(t.Context(), w, m, images)
	stagetest.Must(t, err)
	return &newLearners(w, c)[0]
}

func (p place) triple() [3]int { return [3]int{p.Y, p.X, p.K} }

func (t template) images() []int { return each(t.Members, func(m member) int { return m.Image }) }

func (t *Templates) seeds() []int { return each(t.list, func(t template) int { return t.Seed }) }
