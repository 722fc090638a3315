package tuples

import (
	"math/bits"
	"slices"
)

// pairsByCeiling finds a pixel's best pairs at two levels while counting few of them in the shuffled sample.
//
// Given the marginals, the chance of a pair's counts A is Π n! · Π m! / (N! · Π A!), where n and m are the counts of
// each pixel's levels. No chance is above 1, so Σ ln A! has a floor, and the pair's score a ceiling. Shuffled pixels
// come within a few nats of that floor, so only the pairs with the highest ceilings can be among the best.
type pairsByCeiling struct {
	logs     []int64
	shuffled *sample
	own      []int64 // Σ ln n! of each pixel
	spare    int64   // what a ceiling has beyond the sums: ln N!, and ample room for the rounding of the logarithms
}

func newPairsByCeiling(logs logTable, shuffled *sample) *pairsByCeiling {
	p := &pairsByCeiling{logs: logs.of, shuffled: shuffled, own: make([]int64, shuffled.Size())}
	for pixel := range p.own {
		for _, count := range shuffled.marginal(pixel) {
			p.own[pixel] += logs.of[count]
		}
	}
	factors := shuffled.Count * bits.Len(uint(shuffled.Count)) // more than the primes in N!
	p.spare = logs.of[shuffled.Count] + int64(logs.unit) + 4*int64(factors)
	return p
}

// best returns at least the count best of parent, which is one pixel, with one of the others. observed has their sums
// in the sample. It reports false where so many are close that counting them all together is quicker.
func (p *pairsByCeiling) best(parent *tuple, others []int, observed []int64, count int) ([]candidate, bool) {
	const alone = 4 // counting a pair alone costs about as much as counting so many together
	if alone*count > len(others) {
		return nil, false
	}
	first := parent.pixels[0]
	ceiling := func(i int) int64 { return observed[i] - p.own[first] - p.own[others[i]] + p.spare }
	highest := newShortlist(count, compare)
	for i, pixel := range others {
		highest.offer(candidate{parent, pixel, ceiling(i)})
	}
	exact := func(i int) candidate {
		return candidate{parent, others[i], observed[i] - p.baseline(first, others[i])}
	}
	list := newShortlist(count, compare)
	tried := make([]bool, len(others))
	for _, c := range highest.best() {
		i, _ := slices.BinarySearch(others, c.pixel)
		list.offer(exact(i))
		tried[i] = true
	}
	list.best() // which sets its floor

	var near []int
	for i := range others {
		if ceiling(i) >= list.floor && !tried[i] {
			near = append(near, i)
		}
	}
	if alone*len(near) > len(others) {
		return nil, false
	}
	for _, i := range near {
		list.offer(exact(i))
	}
	return list.candidates, true
}

// baseline returns Σ ln A! of a pair in the shuffled sample.
func (p *pairsByCeiling) baseline(a, b int) int64 {
	both, other := 0, p.shuffled.column(b, 0)
	for word, set := range p.shuffled.column(a, 0) {
		both += bits.OnesCount64(set & other[word])
	}
	onlyA := int(p.shuffled.marginal(a)[1]) - both
	onlyB := int(p.shuffled.marginal(b)[1]) - both
	return p.logs[both] + p.logs[onlyA] + p.logs[onlyB] + p.logs[p.shuffled.Count-both-onlyA-onlyB]
}
