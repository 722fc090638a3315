// Package tuples finds the sets of pixels that depend on each other most: the aligned tuples of a sample of images.
//
// A tuple's score is Σ ln A! over the counts A of its states, less the same sum in a shuffled sample. The search never
// builds a candidate's histogram. It groups the images by their state under a tuple (groups.go), and sums each group's
// images, held in blocks of 64 pixels (block.go), which gives the counts for every further pixel together (scorer.go).
package tuples

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
)

// Tuples is the stage `tuples`.
var Tuples = stages.Define("tuples", "Searches for the sets of pixels that depend on each other most.", findTuples)

type tuplesIn struct {
	Images    *stages.Images `xp:"images" doc:"the sample, after bucket"`
	Shuffled  *stages.Images `xp:"shuffled" doc:"what shuffle makes of images"`
	MaxVolume int            `xp:"max_volume" default:"4096" min:"4" doc:"the most states that a tuple may have: levels to the power of its size"`
	Beam      int            `xp:"beam" default:"10" min:"1" doc:"how many tuples of each size are kept and grown"`
	Keep      int            `xp:"keep" default:"10" min:"1" doc:"how many tuples each round lists"`
	Rounds    int            `xp:"rounds" default:"1" min:"1" doc:"how many searches to make, each without the pixels of the best tuples before"`
}

type tupleRow struct {
	Round     int     `xp:"round" doc:"from 1"`
	Rank      int     `xp:"rank" doc:"within the round, from 1"`
	Alignment float64 `xp:"alignment" doc:"that of the sample, less that of the shuffled one"`
	Size      int     `xp:"size" doc:"the number of pixels"`
	Pixels    string  `xp:"pixels" doc:"each as <row,column>, counted from 1, in row order"`
}

type tuplesOut struct {
	Tuples stages.Rows[tupleRow] `xp:"tuples" doc:"the best tuples of each round"`
	Left   int                   `xp:"left" doc:"the number of pixels in no round's best tuple"`
}

func findTuples(ctx context.Context, w *stages.Work, in tuplesIn) (tuplesOut, error) {
	if err := in.checkImages(); err != nil {
		return tuplesOut{}, err
	}
	samples, err := readSamples(ctx, w, [sides]*stages.Images{observed: in.Images, shuffled: in.Shuffled})
	if err != nil {
		return tuplesOut{}, err
	}
	free, err := varyingPixels(samples)
	if err != nil {
		return tuplesOut{}, err
	}
	out := tuplesOut{Tuples: stages.Rows[tupleRow]{}, Left: len(in.Images.Mask().Pixels(in.Images.Size()))}
	if len(free) < 2 {
		w.Note("there are no tuples, since fewer than two pixels vary among the images")
		return out, nil
	}
	s, err := newSearch(ctx, w, samples, free, limits{largestSize(in.Images.Levels, in.MaxVolume), in.Beam, in.Keep, in.Rounds})
	if err != nil {
		return tuplesOut{}, err
	}
	rounds, err := s.run(ctx)
	for _, best := range rounds {
		out.Left -= len(best[0].pixels)
	}
	out.Tuples = s.table(rounds)
	return out, err
}

func (s *search) table(rounds [][]*tuple) (rows stages.Rows[tupleRow]) {
	for round, best := range rounds {
		for rank, t := range best {
			rows = append(rows, tupleRow{round + 1, rank + 1, s.logs.float(t.score), len(t.pixels), formatPixels(t.pixels, s.samples[observed].Width)})
		}
	}
	return rows
}

func (in tuplesIn) checkImages() error {
	a, b := in.Images.Shape, in.Shuffled.Shape
	switch {
	case in.Images.IsFloat():
		return needsLevels("images")
	case in.Shuffled.IsFloat():
		return needsLevels("shuffled")
	case a != b:
		return stages.BadSetting("shuffled", "shuffled has %s of %d×%d in %d levels, but images has %d of %d×%d in %d; %s",
			stages.Counted(b.Count, "image"), b.Height, b.Width, b.Levels, a.Count, a.Height, a.Width, a.Levels, useShuffle)
	case a.Count > math.MaxInt32:
		return stages.BadSetting("images", "%d images are more than the %d that can be counted; select fewer", a.Count, math.MaxInt32)
	case largestSize(a.Levels, in.MaxVolume) < 2:
		return stages.BadSetting("max_volume", "max_volume %d allows no pair of pixels with %d levels; raise it to %d, or bucket the images into fewer levels",
			in.MaxVolume, a.Levels, a.Levels*a.Levels)
	}
	return nil
}

const useShuffle = "make it from the same images with a shuffle stage"

func needsLevels(input string) error {
	return stages.BadSetting(input, "%s holds floats, and states need whole levels; put a bucket stage before this one", input)
}

// largestSize returns the most pixels whose states fit the volume.
func largestSize(levels, volume int) (size int) {
	for ; volume >= levels; volume /= levels {
		size++
	}
	return size
}

// wordsEach is how many words of a column a thread fills at a time: a whole line of the processor's cache.
const wordsEach = 8

func readSamples(ctx context.Context, w *stages.Work, images [sides]*stages.Images) (samples [sides]*sample, err error) {
	shape := images[observed].Shape
	if err := w.Reserve(ctx, "the images, laid out for the search,", sides*sampleBytes(shape)); err != nil {
		return samples, err
	}
	samples = [sides]*sample{newSample(images[observed]), newSample(images[shuffled])}
	buffers := make([][]uint8, w.Threads())
	err = w.Each(ctx, wordsFor(shape.Count), wordsEach, func(thread, from, to int) error {
		for _, sample := range samples {
			for word := from; word < to; word++ {
				sample.fillColumns(word, &buffers[thread])
			}
		}
		return nil
	})
	if err != nil {
		return samples, err
	}
	return samples, w.Each(ctx, shape.Size(), 4, func(_, from, to int) error {
		for _, sample := range samples {
			for pixel := from; pixel < to; pixel++ {
				sample.countLevels(pixel)
			}
		}
		return nil
	})
}

// varyingPixels returns the pixels that take more than one level. Scores rest on equal marginals, so it refuses others.
func varyingPixels(samples [sides]*sample) (pixels []int, err error) {
	s := samples[observed]
	for pixel := range s.Size() {
		if !slices.Equal(s.marginal(pixel), samples[shuffled].marginal(pixel)) {
			return nil, stages.BadSetting("shuffled", "pixel %s has other values in shuffled than in images; %s", formatPixels([]int{pixel}, s.Width), useShuffle)
		}
		if int(slices.Max(s.marginal(pixel))) < s.Count {
			pixels = append(pixels, pixel)
		}
	}
	return pixels, nil
}
