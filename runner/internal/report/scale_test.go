package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

// sweepOf returns the source of a sweep whose last point has the lowest loss, and whose last but one has failed.
// Each point has two steps of a nested spec.
func sweepOf(points int) Source {
	m := results.NewManifest(results.Header{
		Name:   "large",
		Status: results.Failed,
		Swept:  []string{"n", "seed"},
		Stages: []results.Stage{{Name: "cv", Use: "spec"}},
	})
	for i := range points {
		point := &results.Point{Index: i, Label: fmt.Sprintf("n=%d,seed=%d", i/4, i%4), Status: results.OK}
		point.Params.Add("n", i/4)
		point.Params.Add("seed", i%4)
		point.Metrics.Add("loss", 1/float64(i+1))
		for fold := range 2 {
			stage := fmt.Sprintf("cv[fold=%d]/fit", fold)
			computation := &results.Computation{Key: digest.Sum([]byte(point.Label + stage)), Reads: &results.Reads{Method: "inferred"}}
			if i == 0 {
				computation.Accepted = &results.Accepted{From: "large@v1", Differences: []string{"fit.py has changed"}}
			}
			file := results.File{Output: "model", Path: m.Folder(point) + "/" + stage + "/model.pt"}
			step := results.Step{Stage: stage, Key: computation.Key, Computation: computation, Files: []results.File{file}}
			point.Steps = append(point.Steps, step)
		}
		if i == points-2 {
			point.Status = results.Failed
			point.Failures = []results.Failure{{What: "cv", Message: "it broke"}}
		}
		m.Put(point)
	}
	return Source{Manifest: m, Spec: func(io.Writer) error { return nil }}
}

func TestWhatIsSaidOfASweepCoversThePointsThatAreNotListed(t *testing.T) {
	var page strings.Builder
	if err := sweepOf(maxPoints + 100).Write(&page); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"label":"n=5024,seed=3"`, // the best
		`"label":"n=5024,seed=2"`, // the one that failed
		"96 points are not listed",
		"40198 ran, 2 accepted",
		"was accepted from large@v1",
		"reads inferred",
	} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the report lacks %s", want)
		}
	}
}

func BenchmarkSweep(b *testing.B) {
	for _, points := range []int{1, 1000, 100_000} {
		b.Run(fmt.Sprint(points), func(b *testing.B) {
			source := sweepOf(points)
			b.ReportAllocs()
			for b.Loop() {
				if err := source.Write(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
