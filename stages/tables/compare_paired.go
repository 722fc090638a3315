package tables

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// numberPairs gives one number to the rows that agree in the columns of paired_by.
func (c *comparer) numberPairs(ctx context.Context, w *stages.Work) error {
	if len(c.pairedBy) == 0 {
		return nil
	}
	pairs, err := stats.GroupAll(ctx, w, c.table, c.pairedBy)
	if err != nil {
		return err
	}
	c.pairOf, err = stages.Make[int32](ctx, w, "the comparison", c.table.Len())
	if err != nil {
		return err
	}
	for pair := range pairs.Len() {
		for _, row := range pairs.Rows(pair) {
			c.pairOf[row] = int32(pair)
		}
	}
	return nil
}

func (c *comparer) paired(result *comparison, base stats.Sample, group, baseline int) error {
	values, err := c.differences(group, baseline)
	if err != nil {
		return err
	}
	differences := stats.Describe(values)
	if math.IsNaN(result.own.Mean) || math.IsNaN(base.Mean) { // also where the NaN has no partner
		differences.Mean = math.NaN()
	}
	result.n = min(result.n, differences.N)
	result.hasDifference = differences.N > 0
	result.difference = differences.Mean
	result.hasTest = differences.N > 1
	if result.hasTest {
		result.test = stats.Paired(differences)
	}
	return nil
}

// differences returns each value of a group less its partner's in the baseline.
// Pairs whose two sides are the same two runs count once.
func (c *comparer) differences(group, baseline int) ([]float64, error) {
	own, _, err := c.rowsByPair(group)
	if err != nil {
		return nil, err
	}
	bases, partners, err := c.rowsByPair(baseline)
	if err != nil {
		return nil, err
	}
	c.unpaired += len(own) + len(bases)

	offset := c.values.Offset(bases)
	originOf := c.table.Origins(c.value)
	firstPoints := map[[2]int64][2]int64{}
	var differences []float64
	for _, row := range own {
		partner, found := partners[c.pairOf[row]]
		if !found {
			continue
		}
		c.unpaired -= 2
		point, run := originOf(int(row))
		basePoint, baseRun := originOf(partner)
		points := [2]int64{point, basePoint}
		runs := [2]int64{run, baseRun}
		if first, known := firstPoints[runs]; known && first != points {
			continue
		}
		firstPoints[runs] = points
		value, _ := c.values.At(int(row), offset)
		base, _ := c.values.At(partner, offset)
		differences = append(differences, value-base)
	}
	return differences, nil
}

// rowsByPair returns a group's rows that have a value, one for each pair: in order, and by their pairs' numbers.
func (c *comparer) rowsByPair(group int) (stats.Rows, map[int32]int, error) {
	var rows stats.Rows
	byPair := map[int32]int{}
	for _, row := range c.groups.Rows(group) {
		if _, counts := c.values.At(int(row), 0); !counts {
			continue
		}
		earlier, taken := byPair[c.pairOf[row]]
		if !taken {
			byPair[c.pairOf[row]] = int(row)
			rows = append(rows, row)
			continue
		}
		if len(c.values.OncePerRun(stats.Rows{int32(earlier), row})) > 1 {
			return nil, nil, stages.BadSetting("paired_by",
				"several rows have %s, so they cannot be paired; add the column that tells them apart to paired_by "+
					"or to by, or average them first with summarize",
				describeCells(c.table, int(row), slices.Concat(c.by, c.pairedBy)))
		}
	}
	return rows, byPair, nil
}
