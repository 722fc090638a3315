package activebasis

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/testimages"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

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

func run[In, Out any](t tester, stage func(context.Context, *stages.Work, In) (Out, error), in In) Out {
	t.Helper()
	out, err := stage(t.Context(), stages.NewWork(3), in)
	check(t, err)
	return out
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func same[T any](t tester, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// near allows an error of 1e-4, or of that share of a value above 1.
func near(t tester, what string, got, want []float64) {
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

func load[T any](t tester, path string) (value T) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	check(t, json.Unmarshal(text, &value))
	return value
}

// expected returns one entry of testdata/digits.json.
func expected[T any](t tester, key string) (value T) {
	t.Helper()
	check(t, json.Unmarshal(load[map[string]json.RawMessage](t, "testdata/digits.json")[key], &value))
	return value
}

// resized returns count images from skip on, at another size.
func resized(t tester, all *stages.Images, skip, count, height, width int) *stages.Images {
	t.Helper()
	shape := all.Shape
	shape.Count = count
	some := stages.NewImages(shape, all.ReadBytes(nil, skip, skip+count)).WithLabels(all.PickLabels(slice.UpTo(skip + count)[skip:]))
	call, err := data.Resize.Bind(map[string]any{"images": some, "height": height, "width": width, "fit": "stretch"})
	check(t, err)
	values, err := call.Run(t.Context(), stages.NewWork(1), data.Resize.Outputs)
	check(t, err)
	return values["images"].(*stages.Images)
}

// digits returns the first MNIST training images at 60×60.
func digits(t testing.TB, count int) *stages.Images {
	return resized(t, testimages.MNIST(t, "train"), 0, count, 60, 60)
}

func learnerOf(t tester, mode string, s Settings, images *stages.Images) *learner {
	t.Helper()
	w := stages.NewWork(2)
	m, err := newModel(t.Context(), w, mode, s, images, nil)
	check(t, err)
	c, err := newCorpus(t.Context(), w, m, images)
	check(t, err)
	return &newLearners(w, c)[0]
}

func (p place) triple() [3]int { return [3]int{p.Y, p.X, p.K} }

func (t template) images() []int { return each(t.Members, func(m member) int { return m.Image }) }

func (t *Templates) seeds() []int { return each(t.list, func(t template) int { return t.Seed }) }
