// Package tuples finds the sets of pixels, or of a table's columns, that depend on each other most, or that tell most
// about a target.
//
// A tuple's alignment is Σ ln A! over the counts A of its states, less the same sum in a shuffled sample. The entropy
// that it leaves a target is a difference of two such sums too, of A·ln A, so one search serves both (objective.go). It
// never builds a candidate's histogram. It groups the images by their state under a tuple (groups.go), and sums each
// group's images, held in blocks of 128 pixels (block.go), which gives the counts for every further pixel together
// (scorer.go).
package tuples

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// Tuples is the stage `tuples`.
var Tuples = stages.Define("tuples",
	"Searches for the sets of pixels or columns that depend on each other most, or that tell most about a target.",
	findTuples)

type tuplesIn struct {
	Images    *stages.Images `xp:"images,optional" doc:"the sample, after bucket"`
	Table     *stages.Table  `xp:"table,optional" doc:"instead of images: a sample whose columns hold words or whole numbers"`
	Columns   []string       `xp:"columns,optional" doc:"with table: the columns to search among; by default all but the target"`
	Shuffled  stages.Value   `xp:"shuffled,optional" accepts:"images,table" doc:"what shuffle makes of the sample; needed unless there is a target"`
	Target    string         `xp:"target,optional" doc:"label, or a column of table: ranks tuples by the entropy that they leave it, least first"`
	MaxVolume int            `xp:"max_volume" default:"4096" min:"2" doc:"the most states that a tuple may have: the product of its variables' levels"`
	Beam      int            `xp:"beam" default:"10" min:"1" doc:"how many tuples of each size are kept and grown"`
	Keep      int            `xp:"keep" default:"10" min:"1" doc:"how many tuples each round lists"`
	Rounds    int            `xp:"rounds" default:"1" min:"1" doc:"how many searches to make, each without the pixels of the best tuples before"`
}

type tupleRow struct {
	Round     int     `xp:"round" doc:"from 1"`
	Rank      int     `xp:"rank" doc:"within the round, from 1"`
	Alignment float64 `xp:"alignment" doc:"that of the sample, less that of the shuffled one"`
	Size      int     `xp:"size" doc:"the number of pixels"`
	Pixels    string  `xp:"pixels" doc:"each as <row,column>, counted from 1, in row order; or the names of columns"`
}

// targetRow is a tupleRow of a search with a target.
type targetRow struct {
	Round   int     `xp:"round"`
	Rank    int     `xp:"rank"`
	Entropy float64 `xp:"entropy"`
	Size    int     `xp:"size"`
	Pixels  string  `xp:"pixels"`
}

type tuplesOut struct {
	Tuples stages.Rows[tupleRow] `xp:"tuples" doc:"the best tuples of each round. With a target, its entropy in nats takes the place of alignment"`
	Left   int                   `xp:"left" doc:"the number of pixels or columns in no round's best tuple"`

	WithTarget map[string]stages.Value `xp:""` // takes the place of Tuples
}

const labelTarget = "label"

func (in tuplesIn) Check() error {
	if err := checkOneSample(in.Images, in.Table); err != nil {
		return err
	}
	switch {
	case in.Target == "" && in.Shuffled == nil:
		return errors.New("tuples needs `shuffled`, from a shuffle of the sample, or else a `target`")
	case in.Target != "" && in.Shuffled != nil:
		return stages.BadSetting("shuffled", "a search with a target needs no shuffled sample; remove one of the two")
	case in.Images != nil && in.Target != "" && in.Target != labelTarget:
		return stages.BadSetting("target", "the target of images can only be label, not %s", in.Target)
	case in.Images != nil && in.Columns != nil:
		return stages.BadSetting("columns", "columns applies only to a table; to search some pixels, use crop")
	case in.Target != "" && slices.Contains(in.Columns, in.Target):
		return stages.BadSetting("columns", "%s is the target, so it cannot be among the columns that are searched",
			in.Target)
	}
	return nil
}

func checkOneSample(images *stages.Images, table *stages.Table) error {
	switch {
	case images == nil && table == nil:
		return errors.New("this stage needs `images` or a `table`")
	case images != nil && table != nil:
		return stages.BadSetting("table", "this stage takes `images` or a `table`, not both")
	}
	return nil
}

func (in tuplesIn) Declare() ([]stages.Output, error) {
	if in.Target == "" {
		return nil, nil
	}
	columns := stages.Rows[targetRow]{}.Table().Columns
	return []stages.Output{
		{Name: "tuples", Doc: "the best tuples of each round", Type: stages.TableType, Columns: columns},
	}, nil
}

func findTuples(ctx context.Context, w *stages.Work, in tuplesIn) (tuplesOut, error) {
	sample, err := in.variables(ctx, w)
	if err != nil {
		return tuplesOut{}, err
	}
	if sample.Count > math.MaxInt32 {
		return tuplesOut{}, stages.BadSetting("images",
			"%d images are more than the %d that can be counted; select fewer", sample.Count, math.MaxInt32)
	}
	goal, err := in.objective(ctx, w, sample)
	if err != nil {
		return tuplesOut{}, err
	}
	rounds, err := in.search(ctx, w, sample, goal)
	if err != nil {
		return tuplesOut{}, err
	}
	out := tuplesOut{Left: len(sample.Mask().Pixels(sample.Size()))}
	var entropies stages.Rows[targetRow]
	for round, best := range rounds {
		out.Left -= len(best[0].pixels)
		for rank, t := range best {
			names := sample.format(t.pixels)
			if in.Target == "" {
				out.Tuples = append(out.Tuples,
					tupleRow{round + 1, rank + 1, goal.logs.float(t.score), len(t.pixels), names})
			} else {
				entropy := goal.logs.float(-t.score) / float64(sample.Count)
				entropies = append(entropies, targetRow{round + 1, rank + 1, entropy, len(t.pixels), names})
			}
		}
	}
	if in.Target != "" {
		out.WithTarget = map[string]stages.Value{"tuples": entropies.Table()}
	}
	return out, nil
}

func (in tuplesIn) variables(ctx context.Context, w *stages.Work) (variables, error) {
	if in.Table == nil {
		return imageVariables("images", in.Images)
	}
	for _, name := range in.Columns {
		if _, err := in.Table.Column(name); err != nil {
			return variables{}, stages.BadSetting("columns", "%v", err)
		}
	}
	names := slices.DeleteFunc(in.Table.Names(), func(name string) bool {
		return in.Target != "" && name == in.Target || in.Columns != nil && !slices.Contains(in.Columns, name)
	})
	if len(names) == 0 {
		return variables{}, stages.BadSetting("table", "the table has no columns to search among")
	}
	return tableVariables(ctx, w, "table", in.Table, names)
}

func (in tuplesIn) objective(ctx context.Context, w *stages.Work, sample variables) (objective, error) {
	switch {
	case in.Target == "":
		noise, err := sample.shuffledLike(ctx, w, in.Shuffled)
		if err != nil {
			return objective{}, err
		}
		return alignmentOf(ctx, w, sample, noise)
	case in.Table != nil:
		target, err := readLevels(in.Table, in.Target)
		if err != nil {
			return objective{}, stages.BadSetting("target", "%v", err)
		}
		return entropyOf(ctx, w, sample, target.Codes)
	case sample.Count > 0 && sample.Label(0) == nil:
		return objective{}, stages.BadSetting("target",
			"these images have no labels; give their dataset some with `labels`, or with a subfolder for each")
	}
	return entropyOf(ctx, w, sample, sample.Labels().Codes)
}

// search returns the best tuples of each round.
func (in tuplesIn) search(ctx context.Context, w *stages.Work, sample variables, goal objective) ([][]*tuple, error) {
	free := goal.samples[observed].varyingPixels()
	if len(free) < goal.smallest {
		w.Note("there are no tuples, since too few %ss vary in the sample", sample.noun())
		return nil, nil
	}
	l := limits{levels: sample.levels(), volume: in.MaxVolume, beam: in.Beam, keep: in.Keep, rounds: in.Rounds}
	fewestFirst := slices.Sorted(slices.Values(slice.Pick(l.levels, free)))
	l.size = largestSize(fewestFirst, in.MaxVolume)
	if l.size < goal.smallest {
		return nil, in.tooLittleVolume(sample, fewestFirst[:goal.smallest])
	}
	s, err := newSearch(ctx, w, goal, free, l)
	if err != nil {
		return nil, err
	}
	return s.run(ctx)
}

// tooLittleVolume is the error for a max_volume that even the smallest tuple, which has these levels, exceeds.
func (in tuplesIn) tooLittleVolume(sample variables, levels []int) error {
	what, needed := sample.noun(), levels[0]
	if len(levels) == 2 {
		what = "pair of " + what + "s"
		needed *= levels[1]
	}
	return stages.BadSetting("max_volume",
		"max_volume %d allows no %s with %d levels; raise it to %d, or bucket the sample into fewer levels",
		in.MaxVolume, what, slices.Max(levels), needed)
}

// largestSize returns how many of some variables, taken in order, fit the volume together.
func largestSize(levels []int, volume int) int {
	for size, own := range levels {
		if own > volume {
			return size
		}
		volume /= own
	}
	return len(levels)
}
