package tuples

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/stagetest"
)

func TestLogFactorials(t *testing.T) {
	logs := newLogFactorials(60000)
	for n, log := range logs.of {
		if want, _ := math.Lgamma(float64(n + 1)); math.Abs(logs.float(log)-want) > 1e-7 {
			t.Fatalf("ln %d! is %v, want %v", n, logs.float(log), want)
		}
	}
	// Unlike histograms can tie, and then rounding must not choose between them.
	if of := logs.of; of[10] != of[6]+of[7] || of[16] != of[14]+of[5]+of[2] {
		t.Error("10! = 6!·7! and 16! = 14!·5!·2! do not hold exactly")
	}
}

func TestSearchWithoutVaryingPixels(t *testing.T) {
	for name, images := range map[string]*stages.Images{
		"no images": stages.NewImages(stages.Shape{Height: 2, Width: 2, Levels: 2}, []uint8{}),
		"one image": stages.NewImages(stages.Shape{Count: 1, Height: 2, Width: 2, Levels: 2}, []uint8{0, 1, 1, 0}),
		"blank":     stages.NewImages(stages.Shape{Count: 70, Height: 2, Width: 2, Levels: 2}, make([]uint8, 280)),
		"1×1":       stages.NewImages(stages.Shape{Count: 2, Height: 1, Width: 1, Levels: 2}, []uint8{0, 1}),
	} {
		w := stages.NewWork(2)
		out, err := findTuples(t.Context(), w, searchOf(images, images, 4096, 10, 10, 3))
		if err != nil || len(out.Tuples) != 0 || out.Left != images.Size() || len(w.Notes()) != 1 {
			t.Errorf("%s: got %v, %v and notes %q; want no tuples, and a note", name, out, err, w.Notes())
		}
	}
}

func TestSearchRefuses(t *testing.T) {
	shape := stages.Shape{Count: 2, Height: 1, Width: 2, Levels: 2}
	images, floats := stages.NewImages(shape, []uint8{0, 1, 1, 0}), stages.NewImages(shape, []float64{0, 1, 1, 0})
	grey, greyNoise := randomSample(stages.Shape{Count: 9, Height: 3, Width: 3, Levels: 65}, 1)
	wide, wideNoise := randomSample(stages.Shape{Count: 99, Height: 20, Width: 20, Levels: 2}, 1)
	for want, in := range map[string]tuplesIn{
		"images holds floats":                searchOf(floats, images, 4096, 10, 10, 1),
		"shuffled holds floats":              searchOf(images, floats, 4096, 10, 10, 1),
		"shuffled has 9 images of 3×3 in 65": searchOf(images, grey, 4096, 10, 10, 1),
		"pixel <1,2> has other values":       searchOf(images, stages.NewImages(shape, []uint8{1, 1, 0, 1}), 4096, 10, 10, 1),
		"65 levels; raise it to 4225":        searchOf(grey, greyNoise, 4096, 10, 10, 1),
		"the search would need":              searchOf(wide, wideNoise, 4096, math.MaxInt, 10, 1),
	} {
		if _, err := findTuples(t.Context(), stages.NewWork(1), in); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBoundlessLimitsListEverySet(t *testing.T) {
	images, noise := randomSample(stages.Shape{Count: 100, Height: 2, Width: 5, Levels: 3}, 1)
	in := searchOf(images, noise, math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt)
	got, err := findTuples(t.Context(), stages.NewWork(2), in)
	if want := plainSearch(in); err != nil || len(want.Tuples) < 20 || !slices.Equal(got.Tuples, want.Tuples) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestSearchOfAView(t *testing.T) {
	base, _ := randomSample(stages.Shape{Count: 30, Height: 6, Width: 6, Levels: 3}, 1)
	view := stagetest.Prepare(t, data.Ngrams, base, arguments{"height": 2, "width": 3, "stride": 1})
	in := searchOf(view, stagetest.Prepare(t, data.Shuffle, view, arguments{"seed": 1}), 81, 5, 5, 2)
	got, err := findTuples(t.Context(), stages.NewWork(2), in)
	if want := plainSearch(in); err != nil || len(want.Tuples) == 0 || !slices.Equal(got.Tuples, want.Tuples) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestSearchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	images, noise := randomSample(stages.Shape{Count: 100, Height: 4, Width: 4, Levels: 2}, 1)
	_, err := findTuples(ctx, stages.NewWork(2), searchOf(images, noise, 4096, 10, 10, 1))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSearchWithLittleRoomForShortcuts(t *testing.T) {
	images, noise := randomSample(stages.Shape{Count: 300, Height: 4, Width: 5, Levels: 3}, 1)
	w := stages.NewWork(2)
	sample := variables{Images: images}
	goal, err := alignmentOf(t.Context(), w, sample, variables{Images: noise})
	stagetest.Must(t, err)
	l := limits{levels: sample.levels(), volume: 243, size: 5, beam: 8, keep: 8, rounds: 3}
	s, err := newSearch(t.Context(), w, goal, goal.samples[observed].varyingPixels(), l)
	stagetest.Must(t, err)
	s.store, s.memo = newGroupStore(2, s.samples[observed].Count), newScoreMemo(5)
	rounds, err := s.run(t.Context())
	var got []tupleRow
	for round, best := range rounds {
		for rank, t := range best {
			got = append(got,
				tupleRow{round + 1, rank + 1, goal.logs.float(t.score), len(t.pixels), sample.format(t.pixels)})
		}
	}
	want := plainSearch(searchOf(images, noise, 243, 8, 8, 3)).Tuples
	if err != nil || len(rounds) < 2 || !slices.Equal(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

// Counts outgrow 16 bits here, and a group's pieces fill several batches.
func TestSearchOfManyImages(t *testing.T) {
	images, noise := randomSample(stages.Shape{Count: 200_000, Height: 1, Width: 3, Levels: 2}, 4)
	in := searchOf(images, noise, 8, 10, 10, 1)
	got, err := findTuples(t.Context(), stages.NewWork(2), in)
	if want := plainSearch(in); err != nil || len(want.Tuples) != 4 || !slices.Equal(got.Tuples, want.Tuples) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}
