package activebasis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/stagetest"
)

// smallCase draws settings, and images of sparse noise that are just large enough for them, or a little more.
func smallCase(t *rapid.T) (Settings, *stages.Images) {
	s := Settings{
		Scale:         rapid.SampledFrom([]float64{0.2, 0.3, 0.45}).Draw(t, "scale"),
		Orientations:  rapid.IntRange(1, 10).Draw(t, "orientations"),
		Elements:      rapid.IntRange(1, 12).Draw(t, "elements"),
		Shift:         rapid.IntRange(0, 3).Draw(t, "shift"),
		Turn:          rapid.IntRange(0, 2).Draw(t, "turn"),
		Window:        rapid.IntRange(0, 4).Draw(t, "window"),
		TemplateShift: rapid.IntRange(0, 4).Draw(t, "template shift"),
	}
	least := 2*(s.radius()+s.Shift) + 3
	shape := stages.Shape{
		Count:  rapid.IntRange(1, 5).Draw(t, "count"),
		Levels: rapid.SampledFrom([]int{2, 256}).Draw(t, "levels"),
		Height: rapid.IntRange(least, least+8).Draw(t, "height"),
		Width:  rapid.IntRange(least, least+20).Draw(t, "width"),
	}
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	sparseness := rapid.SampledFrom([]int{1, 10, 200}).Draw(t, "sparseness")
	pixels := make([]uint8, shape.Count*shape.Size())
	for i := range pixels {
		if random.IntN(sparseness) == 0 {
			pixels[i] = uint8(random.IntN(shape.Levels))
		}
	}
	return s, stages.NewImages(shape, pixels)
}

func drawMode(t *rapid.T) string {
	return rapid.SampledFrom([]string{correlation, likelihood}).Draw(t, "mode")
}

func TestFoldedFiltersAgreeWithPlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, images := smallCase(t)
		gabors, h := newGabors(s), s.radius()
		b := newBank(s, gabors, images.Height, images.Width)
		var want []float64
		for _, g := range gabors {
			for y := h; y <= images.Height-h-2; y++ {
				for x := h; x <= images.Width-h-2; x++ {
					var cosine, sine float64
					for tap := range g.cosine {
						pixel := images.At(0, y-h+tap/(2*h+1), x-h+tap%(2*h+1))
						cosine, sine = cosine+g.cosine[tap]*pixel, sine+g.sine[tap]*pixel
					}
					want = append(want, cosine*cosine+sine*sine)
				}
			}
		}
		got := make([]float64, b.size())
		total, err := b.energy(t.Context(), got, images.ReadFloats(nil, 0, 1))
		stagetest.Must(t, err)
		near(t, "energies and their sum", append(got, total), append(want, sum(want)))
	})
}

// TestLazySketchAgreesWithPlainOne follows the learner, and holds each of its choices against every place.
func TestLazySketchAgreesWithPlainOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, images := smallCase(t)
		l := learnerOf(t, drawMode(t), s, images)
		members := each(slice.UpTo(images.Count),
			func(i int) member { return member{match{Image: i}, float64(1+i) / 2} })
		elements, err := l.learn(t.Context(), members)
		stagetest.Must(t, err)
		maps := each(members, func(m member) []float32 { return slices.Clone(l.of(m.Image)) })
		gain := func(at place) (gain float64) {
			for i, m := range members {
				_, value := l.moves[at.K].best(maps[i], l.layout, at)
				gain += m.Weight * l.feature(value)
			}
			return gain
		}
		for n := range min(len(elements)+1, s.Elements) {
			var most float64
			for first, y := s.radius()+s.Shift+1, 0; y < images.Height-2*first; y++ {
				for i := range (images.Width - 2*first) * s.Orientations {
					most = max(most, gain(place{first + y, first + i/s.Orientations, i % s.Orientations}))
				}
			}
			if n == len(elements) {
				near(t, "the gain left at an early stop", []float64{most}, []float64{0})
				break
			}
			at := elements[n].place
			near(t, fmt.Sprint("the gain of element ", n), []float64{gain(at)}, []float64{most})
			for _, values := range maps {
				if to, value := l.moves[at.K].best(values, l.layout, at); value > l.nothing {
					l.footprints[to.K].erase(values, l.layout, to.Y, to.X, l.nothing)
				}
			}
		}
	})
}

// Many members take another way through the rows, which threads may share. Each choice must still be the same.
func TestManyMembersGiveWhatOneRowAtATimeDoes(t *testing.T) {
	images := digits(t, manyMembers+3)
	members := each(slice.UpTo(images.Count), func(i int) member { return member{match{Image: i}, 1} })
	l := learnerOf(t, correlation, usual, images)
	l.begin(members, l.Shift, l.moves)
	stagetest.Must(t, l.copyMaps(t.Context()))
	var want []place
	for range usual.Elements {
		best := candidate(math.MaxUint64)
		for k := range usual.Orientations {
			for y := l.allowed.rows.from; y < l.allowed.rows.to; y++ {
				l.measureRow(&l.row, place{Y: y, K: k})
				for x, gain := range l.row.gains {
					best = min(best, newCandidate(l.allowed, place{y, l.allowed.columns.from + x, k}, gain))
				}
			}
		}
		want = append(want, best.place(l.allowed))
		l.inhibit(best.place(l.allowed))
	}
	for _, threads := range []int{1, 2, 7} {
		l := learnerOf(t, correlation, usual, images)
		elements, err := l.learnOnce(t.Context(), members, together(t.Context(), stages.NewWork(threads)), threads)
		stagetest.Must(t, err)
		same(t, fmt.Sprint(threads, " threads"), each(elements, func(e element) place { return e.place }), want)
	}
}

func TestScoresAgreeWithPlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, images := smallCase(t)
		l := learnerOf(t, drawMode(t), s, images)
		elements, err := l.trace(t.Context(), 0)
		stagetest.Must(t, err)
		peak := func(image, y, x, k int) (peak float64) {
			for _, step := range l.moves[k].steps {
				if y >= 0 && y < images.Height && x >= 0 && x < images.Width && l.grid(0).holds(y+step.Y, x+step.X) {
					peak = max(peak, l.feature(l.of(image)[l.layout.index(y+step.Y, x+step.X, step.K)]))
				}
			}
			return peak
		}
		want := each(slice.UpTo(images.Count), func(image int) float64 {
			best := math.Inf(-1)
			for _, dy := range outwards(s.TemplateShift) {
				for _, dx := range outwards(s.TemplateShift) {
					term := func(e element) float64 { return e.Weight*peak(image, e.Y+dy, e.X+dx, e.K) - e.LogZ }
					best = max(best, sum(each(elements, term)))
				}
			}
			return best
		})
		matches, err := l.score(t.Context(), elements)
		stagetest.Must(t, err)
		near(t, "scores", each(matches, func(m match) float64 { return m.Score }), want)
	})
}
