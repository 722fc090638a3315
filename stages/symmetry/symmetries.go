package symmetry

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/xp/xp/stages"
)

// Symmetries ranks permutations of a patch's pixels.
var Symmetries = stages.Define("symmetries",
	"Ranks permutations of a patch's pixels by how little they change the frequencies of its patterns.", symmetries)

type symmetriesIn struct {
	Images       *stages.Images `xp:"images" doc:"patches, after bucket"`
	Keep         int            `xp:"keep" default:"20" min:"1" doc:"how many of the best permutations to list"`
	Candidates   any            `xp:"candidates,optional" doc:"a list of permutations, each written as the order of permute is, or how many random ones to try beside the flips and turns; by default all are tried in patches of 9 pixels or fewer, and 40 random ones in larger ones"`
	Seed         int            `xp:"seed" default:"1" min:"0" doc:"decides the two halves that measure the noise, and the random permutations"`
	DespiteNoise bool           `xp:"despite_noise" default:"false" doc:"ranks the permutations even where sampling noise swamps their differences"`
}

type symmetryRow struct {
	Rank        int     `xp:"rank"`
	Permutation string  `xp:"permutation"`
	Divergence  float64 `xp:"divergence"`
	Name        string  `xp:"name"`
}

type symmetriesOut struct {
	Symmetries stages.Rows[symmetryRow] `xp:"symmetries" doc:"the best permutations, with their Jensen–Shannon divergences in bits; empty where noise swamps the differences"`
	Noise      float64                  `xp:"noise" doc:"the divergence between two random halves of the images, which sampling alone gives"`
	Contrast   float64                  `xp:"contrast" doc:"the largest divergence among the flips, the turns and eight random permutations"`
	Tried      int                      `xp:"tried" doc:"how many permutations were ranked"`
	Figure     *stages.Figure           `xp:"figure" doc:"what each of the best permutations does to a patch of colours"`
}

const (
	defaultRandom  = 40
	contrastRandom = 8
)

// candidates is the setting of that name: a list, or a number of random permutations, or neither for the default.
type candidates struct {
	listed []writtenOrder
	random *int
}

func readCandidates(written any) (c candidates, err error) {
	if written == nil {
		return c, nil
	}
	if count, ok := stages.Number(written); ok {
		if count < 0 || count != math.Trunc(count) || count > math.MaxInt32 {
			return c, fmt.Errorf("the number of random permutations must be whole and from 0 to %d, not %s",
				math.MaxInt32, stages.FormatCell(written))
		}
		return candidates{random: new(int(count))}, nil
	}
	list, ok := written.([]any)
	if !ok {
		list = []any{written}
	} else if len(list) == 0 {
		return c, errors.New("the list is empty; leave it out to try the default ones")
	} else if _, isPixel := stages.Number(list[0]); isPixel {
		list = []any{list}
	}
	c.listed = make([]writtenOrder, len(list))
	for i, item := range list {
		c.listed[i], err = readOrder(item)
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

func badCandidates(err error) error {
	if err == nil {
		return nil
	}
	return stages.BadSetting("candidates", "candidates: %v", err)
}

func (in symmetriesIn) Check() error {
	_, err := readCandidates(in.Candidates)
	return badCandidates(err)
}

// orders returns the permutations to try, or nil for all of them.
func (in symmetriesIn) orders(ctx context.Context, w *stages.Work) ([]order, error) {
	c, err := readCandidates(in.Candidates)
	if err != nil {
		return nil, badCandidates(err)
	}
	patch := outlineOf(in.Images)
	if c.listed != nil {
		orders := make([]order, len(c.listed))
		for i, written := range c.listed {
			orders[i], err = written.on(patch)
			if err != nil {
				return nil, badCandidates(err)
			}
		}
		return distinct(orders), nil
	}
	count := defaultRandom
	if c.random != nil {
		count = *c.random
	} else if patch.size() <= mostEnumerated {
		return nil, nil
	}
	if err := w.Reserve(ctx, "the candidates", float64(count)*float64(8*patch.size()+64)); err != nil {
		return nil, err
	}
	return motionsAndRandom(patch, count, in.Seed), nil
}

func symmetries(ctx context.Context, w *stages.Work, in symmetriesIn) (out symmetriesOut, err error) {
	if err := checkSample(in.Images); err != nil {
		return out, err
	}
	orders, err := in.orders(ctx, w)
	if err != nil {
		return out, err
	}
	t, err := countPatterns(ctx, w, in.Images, in.Seed)
	if err != nil {
		return out, err
	}
	s, err := newScorer(ctx, w, t)
	if err != nil {
		return out, err
	}
	probes, err := rankListed(ctx, w, s, motionsAndRandom(t.outline, contrastRandom, in.Seed), math.MaxInt)
	if err != nil {
		return out, err
	}
	noise, contrast := t.noise(), probes[len(probes)-1].divergence
	out.Noise, out.Contrast = noise.bits(), contrast.bits()

	var best []scored
	switch {
	case noise.swamps(contrast) && !in.DespiteNoise:
		w.Note("nothing is ranked, because patterns repeat too seldom (%d different ones in %d patches): "+
			"sampling noise alone gives a divergence of %.3g, "+
			"and permuting the pixels only up to %.3g; use more images, smaller patches or fewer levels", t.patterns(),
			in.Images.Count, out.Noise, out.Contrast)
	case orders == nil:
		out.Tried = factorial(t.size())
		best, err = rankAll(ctx, w, s, in.Keep)
	default:
		out.Tried = len(orders)
		best, err = rankListed(ctx, w, s, orders, in.Keep)
	}
	if err != nil {
		return out, err
	}
	if len(best) > 1 && best[len(best)-1].divergence < noise {
		w.Note("every permutation listed is within the sampling noise of %.3g, so their order may be chance", out.Noise)
	}
	nameOf := namer(t.outline)
	for i, b := range best {
		out.Symmetries = append(out.Symmetries,
			symmetryRow{i + 1, b.order.String(), b.divergence.bits(), nameOf(b.order)})
	}
	out.Figure, err = drawPermutations(t.layout, best, out.Noise)
	return out, err
}
