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
	if in.Unseen && math.Pow(float64(shape.Levels), float64(shape.Size())) > mostUnseen {
		return out, stages.BadSetting("unseen", "unseen lists up to %d patterns, and %d pixels of %d levels have more", mostUnseen, shape.Size(), shape.Levels)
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
	if err := w.Reserve(ctx, "listing every pattern, which keep would limit,", float64(commonest.Keep)*float64(bytesPerRow+4*shape.Size())); err != nil {
		return out, err
	}
	for pattern := range t.patterns() {
		commonest.Offer(pattern)
	}

	shape.Count = commonest.Keep
	pixels := make([]uint8, shape.Count*shape.Size())
	out.Patterns = make(stages.Rows[patternRow], shape.Count)
	for i, pattern := range commonest.Sorted() {
		patch := pixels[i*shape.Size():][:shape.Size()]
		t.unpack(patch, t.key(pattern))
		out.Patterns[i] = patternRow{text.Pattern(patch, shape.Levels <= text.MostDigitLevels), t.count(pattern), float64(t.count(pattern)) / float64(max(1, in.Images.Count))}
	}
	out.Images = stages.NewImages(shape, pixels)
	out.Figure, err = drawPatterns(out.Images, out.Patterns)
	return out, err
}

// enterAllPossible gives a number, and so a count of 0, to each pattern that has not appeared.
func (t *tally) enterAllPossible() {
	pixels, key := make([]uint8, t.size()), make([]uint64, t.words)
	for carried := false; !carried; {
		t.pack(key, pixels, t.width)
		t.enter(key)
		carried = true
		for i := 0; i < len(pixels) && carried; i++ {
			if pixels[i]++; int(pixels[i]) < t.levels {
				carried = false
			} else {
				pixels[i] = 0
			}
		}
	}
}
