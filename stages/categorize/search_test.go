package categorize

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/testimages"
)

func sameMatches(a, b []match) bool {
	return slices.EqualFunc(a, b,
		func(a, b match) bool { return a.k == b.k && math.Abs(a.similarity-b.similarity) < 1e-14 })
}

func TestSearchChoosesAsComparingAllDoes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		const asked = 6
		height, width := rapid.IntRange(1, 11).Draw(r, "height"), rapid.IntRange(1, 11).Draw(r, "width")
		count := rapid.SampledFrom([]int{0, 1, 7, 64, 65, panelWidth, 500}).Draw(r, "count")
		few := rapid.SampledFrom([]int{1, 1, 2, 4, 8, 9, 30}).Draw(r, "few")
		if rapid.IntRange(0, 9).Draw(r, "long") == 0 { // rounding matters, and a panel outgrows the cache
			height, width = 2*height+12, 2*width+12
		}
		p := pooling{height, width, rapid.Bool().Draw(r, "squares")}
		rows := rowsOf(drawImages(r, count+asked, height, width))
		kernel.OnEachPath(func(path kernel.Path) {
			x, err := newIndex(t.Context(), stages.NewWork(2), p, count,
				func(_ *[]float64, k int) []float64 { return rows[k] })
			if err != nil {
				r.Fatal(err)
			}
			check := func(i int, found []match) {
				if got, want := rank(found, few), plainBest(rows[count+i], rows[:count], few); !sameMatches(got, want) {
					r.Fatalf("%v, query %d: got %v, want %v", path, i, got, want)
				}
			}
			s, queries := search{index: x}, make([]query, asked)
			for i := range queries {
				queries[i].prepare(p, rows[count+i])
				x.bound(queries[i : i+1])
				check(i, s.shortlist(&queries[i], best(few)))
			}
			x.bound(queries)
			searches := x.twoSearches()
			for first := 0; first < asked; first += 2 {
				gatherTwo(&searches, queries[first:first+2], best(few))
				for i := range searches {
					check(first+i, best(few).keep(searches[i].nearest(few)))
				}
			}
		})
	})
}

func TestRankPrefersTheFirstOfEquals(t *testing.T) {
	found := []match{{7, 0.9}, {5, 0.9 - 0.6e-12}, {2, 0.9 - 1.2e-12}, {0, 0.8}}
	var order []int
	for _, m := range rank(found, 9) {
		order = append(order, m.k)
	}
	if want := []int{5, 7, 2, 0}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestOnlySmoothImagesArePooled(t *testing.T) {
	digits := inverted(testimages.MNIST(t, "train"), 0, 100, 0)
	noise := make([]uint8, 100*100)
	if _, err := rand.NewChaCha8([32]byte{}).Read(noise); err != nil {
		t.Fatal(err)
	}
	if !poolingOf(windowsOf(digits, 10, 10, true)).squares || poolingOf(imagesOf(10, 10, noise...)).squares {
		t.Error("squares suit windows of digits, and not noise")
	}
}
