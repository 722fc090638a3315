package data

import (
	"math"
	"math/rand/v2"
	"slices"
)

// fewValues are sorted sooner than they are partitioned.
const fewValues = 12

// partition reorders values into those below one of them, those equal to it, and the others, and returns the three.
// The one is picked at random, so that no order of values is slow. None may be NaN.
func partition(values []float64) (lower, equal, higher []float64) {
	pivot := values[rand.IntN(len(values))]
	below := moveBelow(values, pivot)
	end := len(values)
	if !math.IsInf(pivot, 1) {
		end = below + moveBelow(values[below:], math.Nextafter(pivot, math.Inf(1)))
	}
	return values[:below], values[below:end], values[end:]
}

// moveBelow moves the values below a limit to the front, and returns their number.
// It swaps every value, since a branch could not be foreseen.
func moveBelow(values []float64, limit float64) (below int) {
	for i, value := range values {
		values[i], values[below] = values[below], value
		below += oneIf(value < limit)
	}
	return below
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// valueAtRank returns what would be values[rank] once they were sorted. It reorders them.
func valueAtRank(values []float64, rank int) float64 {
	sortWhole := slices.ContainsFunc(values, math.IsNaN)
	for len(values) > fewValues && !sortWhole {
		lower, equal, higher := partition(values)
		switch {
		case rank < len(lower):
			values = lower
		case rank < len(lower)+len(equal):
			return equal[0]
		default:
			values = higher
			rank -= len(lower) + len(equal)
		}
	}
	slices.Sort(values)
	return values[rank]
}

// distributionOf returns as much of the values' distribution as the edges of so many levels depend on.
// It reorders the values.
func distributionOf(values []float64, levels int) (d distribution) {
	if slices.ContainsFunc(values, math.IsNaN) {
		d.addAll(values)
		return d
	}
	// An edge lies just before or just after the value that completes its share.
	ranks := make([]int, levels-1)
	for k := range ranks {
		ranks[k] = ((k+1)*len(values) - 1) / levels
	}
	d.addAround(values, ranks)
	return d
}

func (d *distribution) addAll(values []float64) {
	slices.Sort(values)
	for _, value := range values {
		d.add(value, 1)
	}
}

// addAround adds values that are above all so far. It is a quicksort that leaves out the parts without one of the
// ranks, and lets their least and greatest values stand for them.
func (d *distribution) addAround(values []float64, ranks []int) {
	next, _ := slices.BinarySearch(ranks, d.count)
	switch {
	case len(values) <= fewValues:
		d.addAll(values)
	case next == len(ranks) || ranks[next] >= d.count+len(values):
		d.add(slices.Min(values), len(values)-1)
		d.add(slices.Max(values), 1)
	default:
		lower, equal, higher := partition(values)
		d.addAround(lower, ranks)
		d.add(equal[0], len(equal))
		d.addAround(higher, ranks)
	}
}
