package tables

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// Compare tests each group of rows against a baseline.
var Compare = stages.Define("compare", "Tests whether each group of rows differs from a baseline.", compare)

type compareIn struct {
	Table    *stages.Table `xp:"table" doc:"a row for each replicate, such as the sweep"`
	By       []string      `xp:"by,column" doc:"the columns whose values make a group"`
	Value    string        `xp:"value,column" doc:"the column of numbers to compare"`
	Baseline any           `xp:"baseline" doc:"the baseline's value of by, or a map from by columns to values; groups are compared within the by columns that the map leaves out"`
	PairedBy []string      `xp:"paired_by,optional,column" doc:"the columns that match a row with one of the baseline's, such as seed, for the paired t-test; without them the test is Welch's"`
	SkipNaN  bool          `xp:"skip_nan" default:"false" doc:"leaves NaN out; otherwise one NaN makes its group's statistics NaN"`
}

type compareOut struct {
	Table *stages.Table `xp:"table" doc:"a row for each group: the by columns, n, VALUE_mean, VALUE_sd, VALUE_ci95, and then difference (the group less its baseline), ci95 (half that interval's width), p and p_holm"`
}

func (in compareIn) Check() error {
	if len(in.By) == 0 {
		return stages.BadSetting("by", "by needs at least one column")
	}
	for _, name := range in.PairedBy {
		if slices.Contains(in.By, name) {
			return stages.BadSetting("paired_by", "%s cannot both make the groups and pair their rows", name)
		}
	}
	_, err := in.baselineCells()
	return err
}

func (in compareIn) ownNames() []string {
	return []string{"n", in.Value + "_mean", in.Value + "_sd", in.Value + "_ci95", "difference", "ci95", "p", "p_holm"}
}

func (in compareIn) Reshape([]string) []string {
	return distinctNames(slices.Concat(in.By, in.ownNames()))
}

// comparison is what is known of one group.
type comparison struct {
	own stats.Sample
	n   int

	hasDifference bool
	difference    float64
	hasTest       bool
	test          stats.Test
}

func compare(ctx context.Context, w *stages.Work, in compareIn) (compareOut, error) {
	c, err := in.newComparer(ctx, w)
	if err != nil {
		return compareOut{}, err
	}
	baselines, err := in.findBaselines(ctx, w, c.by, c.groups)
	if err != nil {
		return compareOut{}, err
	}
	comparisons := make([]comparison, c.groups.Len())
	var empty emptyCells
	for group := range comparisons {
		own := c.values.Describe(c.values.OncePerRun(c.groups.Rows(group)))
		empty.add(group, c.values.CountEmpty(c.groups.Rows(group)))
		comparisons[group] = comparison{own: own, n: own.N}
	}
	noteNaNs(w, in.Value, c.values.NaNs, in.SkipNaN)

	for group, baseline := range baselines {
		switch {
		case ctx.Err() != nil:
			return compareOut{}, ctx.Err()
		case baseline == group || baseline == noBaseline:
		case len(c.pairedBy) == 0:
			c.welch(&comparisons[group], group, baseline)
		default:
			if err := c.paired(&comparisons[group], comparisons[baseline].own, group, baseline); err != nil {
				return compareOut{}, err
			}
		}
	}
	c.noteDoubts(w, comparisons)
	out := newGroupTable(in.Table, c.by, c.groups)
	out.noteEmpty(w, in.Value, empty)
	addComparisons(out, c.value, in.ownNames(), comparisons)
	return compareOut{out.finish(w)}, nil
}

// comparer compares the groups of one table.
type comparer struct {
	table        *stages.Table
	by, pairedBy []int
	value        int
	groups       stats.Groups
	values       *stats.Values

	pairOf   []int32 // for each row, the number of its values of paired_by
	unpaired int     // the values that found no partner
}

func (in compareIn) newComparer(ctx context.Context, w *stages.Work) (*comparer, error) {
	by, err := stats.Columns(in.Table, "by", in.By...)
	if err != nil {
		return nil, err
	}
	pairedBy, err := stats.Columns(in.Table, "paired_by", in.PairedBy...)
	if err != nil {
		return nil, err
	}
	value, err := stats.NumericColumns(in.Table, "value", in.Value)
	if err != nil {
		return nil, err
	}
	groups, err := stats.GroupAll(ctx, w, in.Table, by)
	if err != nil {
		return nil, err
	}
	const groupBytes = 256
	rowBytes := 12.0
	if len(pairedBy) > 0 {
		rowBytes = 200 // the maps that find partners
	}
	err = w.Reserve(ctx, "the comparison", groupBytes*float64(groups.Len())+rowBytes*float64(groups.Largest()))
	if err != nil {
		return nil, err
	}
	c := &comparer{table: in.Table, by: by, pairedBy: pairedBy, value: value[0], groups: groups}
	c.values = stats.NewValues(in.Table, c.value, in.SkipNaN)
	return c, c.numberPairs(ctx, w)
}

func (c *comparer) welch(result *comparison, group, baseline int) {
	offset := c.values.Offset(c.groups.Rows(baseline))
	own := stats.Describe(c.values.Of(c.values.OncePerRun(c.groups.Rows(group)), offset))
	base := stats.Describe(c.values.Of(c.values.OncePerRun(c.groups.Rows(baseline)), offset))
	result.hasDifference = own.N > 0 && base.N > 0
	result.difference = own.Mean - base.Mean
	result.hasTest = own.N > 1 && base.N > 1
	if result.hasTest {
		result.test = stats.Welch(own, base)
	}
}

func (c *comparer) noteDoubts(w *stages.Work, comparisons []comparison) {
	if c.unpaired > 0 {
		w.Note("left out of the tests the values that have no partner: %d", c.unpaired)
	}
	for group, result := range comparisons {
		if result.hasTest && result.test.CI95 == 0 {
			w.Note("the difference at %s does not vary between replicates, so its p says nothing about chance",
				describeCells(c.table, c.groups.First(group), c.by))
			return
		}
	}
}

func addComparisons(out *groupTable, value int, names []string, comparisons []comparison) {
	n := out.add(names[0], value)
	mean := out.add(names[1], value)
	sd := out.add(names[2], value)
	meanCI95 := out.add(names[3], value)
	difference := out.add(names[4], value)
	ci95 := out.add(names[5], value)
	p := out.add(names[6], value)
	pHolm := out.add(names[7], value)

	var ps []float64
	for _, result := range comparisons {
		n.AppendInt(result.n)
		appendIf(mean, result.own.N > 0, result.own.Mean)
		appendIf(sd, result.own.N > 1, result.own.SD)
		appendIf(meanCI95, result.own.N > 1, result.own.CI95())
		appendIf(difference, result.hasDifference, result.difference)
		appendIf(ci95, result.hasTest, result.test.CI95)
		appendIf(p, result.hasTest, result.test.P)
		if result.hasTest {
			ps = append(ps, result.test.P)
		}
	}
	adjusted := stats.Holm(ps)
	for _, result := range comparisons {
		if !result.hasTest {
			pHolm.AppendEmpty()
			continue
		}
		pHolm.AppendFloat(adjusted[0])
		adjusted = adjusted[1:]
	}
}
