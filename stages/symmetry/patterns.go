package symmetry

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/text"
)

// Patterns counts the patterns of bucketed patches.
var Patterns = stages.Define("patterns", "Counts how often each pattern of pixels occurs.", patterns)

type patternsIn struct {
	Images *stages.Images `xp:"images" doc:"patches, after bucket"`
	Keep   *int           `xp:"keep" min:"1" doc:"how many of the commonest patterns to list; by default all"`
	Unseen bool           `xp:"unseen" default:"false" doc:"also lists the possible patterns that never occur"`
}

type patternRow struct {
	Pattern string  `xp:"pattern"`
	Count   int     `xp:"count"`
	Share   float64 `xp:"share"`
}

type patternsOut struct {
	Patterns stages.Rows[patternRow] `xp:"patterns" doc:"the commonest first; a pattern is its pixels row by row, such as 011"`
	Images   *stages.Images          `xp:"images" doc:"the patterns of the table, in its order"`
	Distinct int                     `xp:"distinct" doc:"how many different patterns occur"`
	Figure   *stages.Figure          `xp:"figure" doc:"the commonest patterns, with their shares"`
}

const mostUnseen = 1 << 20

func patterns(ctx context.Context, w *stages.Work, in patternsIn) (out patternsOut, err error) {
	if err := checkBucketed(in.Images); err != nil {
		return out, err
	}
	shape := in.Images.Shape
	patch := outlineOf(in.Images)
	if in.Unseen && math.Pow(float64(shape.Levels), float64(patch.size())) > mostUnseen {
		return out, stages.BadSetting("unseen", "unseen lists up to %d patterns, and %d pixels of %d levels have more",
			mostUnseen, patch.size(), shape.Levels)
	}
	t, err := countPatterns(ctx, w, in.Images, 0)
	if err != nil {
		return out, err
	}
	out.Distinct = t.patterns()
	if in.Unseen {
		t.enterAllPossible()
	}

	commonest := slice.Leaders[int]{Keep: t.patterns(), Compare: func(a, b int) int {
		if order := cmp.Compare(t.count(b), t.count(a)); order != 0 {
			return order
		}
		return slices.Compare(t.key(a), t.key(b))
	}}
	if in.Keep != nil {
		commonest.Keep = min(commonest.Keep, *in.Keep)
	}
	const bytesPerRow = 200 // in the rows, and in the table that they become
	bytes := float64(commonest.Keep) * float64(bytesPerRow+4*shape.Size())
	if err := w.Reserve(ctx, "listing every pattern, which keep would limit,", bytes); err != nil {
		return out, err
	}
	for pattern := range t.patterns() {
		commonest.Offer(pattern)
	}

	shape.Count = commonest.Keep
	pixels := make([]uint8, shape.Count*shape.Size())
	out.Patterns = make(stages.Rows[patternRow], shape.Count)
	levels := make([]uint8, patch.size())
	for i, pattern := range commonest.Sorted() {
		t.unpack(levels, t.key(pattern))
		for pixel, position := range patch.inside {
			pixels[i*shape.Size()+position] = levels[pixel]
		}
		share := float64(t.count(pattern)) / float64(max(1, in.Images.Count))
		out.Patterns[i] = patternRow{
			text.Pattern(levels, shape.Levels <= text.MostDigitLevels),
			t.count(pattern),
			share,
		}
	}
	out.Images = stages.NewImages(shape, pixels).WithMask(patch.mask)
	out.Figure, err = drawPatterns(out.Images, out.Patterns)
	return out, err
}

// enterAllPossible gives a number, and so a count of 0, to each pattern that has not appeared.
func (t *tally) enterAllPossible() {
	pixels := make([]uint8, t.height*t.width)
	key := make([]uint64, t.words)
	for carried := false; !carried; {
		t.pack(key, pixels, t.width)
		t.enter(key)
		carried = true
		for _, position := range t.inside {
			pixels[position]++
			if int(pixels[position]) < t.levels {
				carried = false
				break
			}
			pixels[position] = 0
		}
	}
}
