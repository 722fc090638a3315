package data

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSelectingEqualsSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		common := rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 0.5, 7, math.MaxFloat64, math.Inf(1)})
		count := rapid.IntRange(1, 400).Draw(t, "count")
		values := rapid.SliceOfN(rapid.OneOf(common, rapid.Float64Range(-9, 9)), count, count).Draw(t, "values")
		levels, rank := rapid.IntRange(2, 20).Draw(t, "levels"), rapid.IntRange(0, count-1).Draw(t, "rank")

		sorted := slices.Clone(values)
		var whole distribution
		whole.addAll(sorted)
		got, want := distributionOf(slices.Clone(values), levels).quantileEdges(levels), whole.quantileEdges(levels)
		if !slices.Equal(got, want) {
			t.Fatalf("got the edges %v, want %v", got, want)
		}
		if got := valueAtRank(values, rank); got != sorted[rank] {
			t.Fatalf("got the value %v, want %v", got, sorted[rank])
		}
	})
}
