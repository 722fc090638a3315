package categorize

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

func TestCountsInIndexOrder(t *testing.T) {
	patches := windowsOf(inverted(testimages.MNIST(t, "train"), 0, 100, 0), 10, 10, true)
	for threshold, want := range map[float64]int{0.5: 18, 0.6: 58, 0.65: 99, 0.7: 204, 0.8: 1246} {
		out := stagetest.Run(t, categorize, categorizeIn{patches, threshold})
		members := 0
		for _, row := range out.Categories {
			members += row.Members
		}
		if out.Prototypes.Count != want || len(out.Categories) != want || members != 32400 {
			t.Errorf("at %v: got %d categories of %d patches, want %d of 32400", threshold, out.Prototypes.Count,
				members, want)
		}
	}
}

// paced returns a pacing that looks ahead in so many of every ten batches.
func paced(batch, aheadInTen int) pacing {
	asked := 0
	return pacing{largestBatch: batch, looksAhead: func(*stages.Work, int, int) bool {
		asked++
		return asked%10 < aheadInTen
	}}
}

func TestLearningEqualsThePlainMethod(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		patches := drawImages(r, rapid.SampledFrom([]int{0, 1, 30, 600}).Draw(r, "count"),
			rapid.IntRange(1, 7).Draw(r, "height"), rapid.IntRange(1, 7).Draw(r, "width"))
		threshold := rapid.SampledFrom([]float64{0, 0.25, 0.5, 2.0 / 3, 0.75, 0.8, 1 - 8e-8, 1}).Draw(r, "threshold")
		sums, members := plainCategorize(rowsOf(patches), threshold)
		batch := rapid.SampledFrom([]int{2, 7, 40, 256}).Draw(r, "batch")
		var first *categories
		for _, way := range []struct{ threads, aheadInTen int }{{1, 0}, {1, 10}, {3, 10}, {2, 8}} {
			c, err := learn(t.Context(), stages.NewWork(way.threads), patches, threshold, paced(batch, way.aheadInTen))
			if err != nil {
				r.Fatal(err)
			}
			if !slices.Equal(c.members, members) ||
				!floats.EqualApprox(c.sums, slices.Concat(sums...), 1e-12) {
				r.Fatalf("%+v: got members %v, want %v, or other sums", way, c.members, members)
			}
			if first == nil {
				first = c
			} else if !slices.Equal(c.sums, first.sums) || c.skipped != first.skipped {
				r.Fatalf("%+v changes the prototypes' bits, or how many patches are skipped", way)
			}
		}
	})
}

func TestLookaheadOnDigitsChangesNothing(t *testing.T) {
	patches := windowsOf(inverted(testimages.MNIST(t, "train"), 0, 60, 0), 7, 7, false)
	alone, err := learn(t.Context(), stages.NewWork(1), patches, 0.7, paced(256, 0))
	ahead, other := learn(t.Context(), stages.NewWork(2), patches, 0.7, paced(256, 10))
	if err := errors.Join(err, other); err != nil || !slices.Equal(alone.sums, ahead.sums) {
		t.Errorf("the prototypes differ (error: %v)", err)
	}
}

func TestSmallCaseByHand(t *testing.T) {
	// The second patch has a similarity of exactly 0.75 to the first, and the last of 3/44 to their sum.
	out := stagetest.Run(t, categorize, categorizeIn{imagesOf(1, 2, 8, 0, 3, 1, 0, 0, 0, 5), 0.75})
	want := []float64{255, 255 * 0.75 / 10.25, 0, 255}
	if got := out.Prototypes.ReadFloats(nil, 0, out.Prototypes.Count); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got the prototypes %v, want %v", got, want)
	}
	if out.Skipped != 1 || !slices.Equal(out.Categories, []categoryRow{{0, 2}, {1, 1}}) {
		t.Errorf("got %d skipped, and %v", out.Skipped, out.Categories)
	}
}

func TestNothingToCategorize(t *testing.T) {
	for _, patches := range []*stages.Images{imagesOf(2, 2), imagesOf(1, 1, 0, 0)} {
		out := notes(t, categorize, categorizeIn{patches, 0.5}, "there are no categories")
		if out.Prototypes.Count != 0 || out.Skipped != patches.Count {
			t.Errorf("got %d prototypes and %d skipped from %d blank patches", out.Prototypes.Count, out.Skipped,
				patches.Count)
		}
	}
}

func TestEndlessCategoriesShowProgressAndStop(t *testing.T) {
	patches := windowsOf(testimages.MNIST(t, "train"), 10, 10, false)
	ctx, interrupt := context.WithCancel(t.Context())
	w := stages.NewWork(2)
	go func() {
		for done := int64(0); done < 5000 && ctx.Err() == nil; done, _ = w.Progress() {
			time.Sleep(time.Millisecond)
		}
		interrupt()
	}()
	_, err := categorize(ctx, w, categorizeIn{patches, 1})
	if done, total := w.Progress(); !errors.Is(err, context.Canceled) || done < 5000 || total != int64(patches.Count) {
		t.Errorf("got the error %v after %d of %d", err, done, total)
	}
}

func TestTooManyCategoriesForMemory(t *testing.T) {
	w := stages.WorkFor(&driver.Provisions{Grant: driver.NewFixedGrant(2, 1<<20)})
	limited := func(ctx context.Context, _ *stages.Work, in categorizeIn) (categorizeOut, error) {
		return categorize(ctx, w, in)
	}
	refuses(t, limited, categorizeIn{windowsOf(testimages.MNIST(t, "train"), 10, 10, false), 1}, "lower the threshold")
}
