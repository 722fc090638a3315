package symmetry

import "math"

// divergence is a Jensen–Shannon divergence in fixed point. Sums of integers do not depend on their order, so
// permutations that pair up the same counts tie exactly, however the patterns were numbered.
type divergence uint64

const (
	oneBit    divergence = 1 << 62
	unlimited divergence = 2 * oneBit
	// resolution is the step, 10⁻¹², to which divergences are rounded when they are ranked.
	resolution = oneBit / 1_000_000_000_000
)

func (d divergence) bits() float64 { return float64(min(d, oneBit)) / float64(oneBit) }

func (d divergence) rounded() divergence { return (d + resolution/2) / resolution }

// term returns what a pattern with the shares p and q adds: ½·[p·log₂(p/m) + q·log₂(q/m)], with m their mean.
// It is never negative, so a partial sum bounds the whole.
func term(p, q float64) divergence {
	sum := p + q
	if p > 0 && q > 0 {
		mean := sum / 2
		sum = float64(p*log2(p/mean)) + float64(q*log2(q/mean))
	}
	return divergence(math.Round(max(0, sum) * float64(oneBit/2)))
}

// log2 gives the same bits on every processor, which math.Log2 does not: the conversions forbid fused multiply-adds.
// It sums ln m = 2·(s + s³/3 + s⁵/5 + …), with s = (m − 1)/(m + 1), for the m in √½…√2 that is x over a power of two.
func log2(x float64) float64 {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = m+m, exponent-1
	}
	s := (m - 1) / (m + 1)
	square, series := float64(s*s), 0.0
	for _, reciprocal := range oddReciprocals {
		series = float64(series*square) + reciprocal
	}
	return float64(exponent) + float64(s*series*(2/math.Ln2))
}

var oddReciprocals = [...]float64{
	1. / 21, 1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1,
}

// noise returns the divergence between a tally's two halves. A sample too small to halve tells nothing, which is the
// full bit.
func (t *tally) noise() divergence {
	first, second := t.totals()
	if first == 0 || second == 0 {
		return oneBit
	}
	var sum divergence
	for _, counts := range t.counts {
		sum += term(float64(counts[0])/float64(first), float64(counts[1])/float64(second))
	}
	return sum
}

// between returns the divergence between two tallies, each of that many patches.
func between(a, b *tally, patches int) divergence {
	var sum divergence
	onlyInB := patches
	for pattern := range a.patterns() {
		inB := 0
		if same := b.find(a.key(pattern)); same >= 0 {
			inB = b.count(same)
		}
		sum += term(float64(a.count(pattern))/float64(patches), float64(inB)/float64(patches))
		onlyInB -= inB
	}
	return sum + term(0, float64(onlyInB)/float64(patches))
}

// swamps reports whether noise leaves nothing to learn from divergences that reach up to largest: it is large itself,
// and even the largest is not half as much again. Small noise above every divergence says instead that all are
// symmetries.
func (noise divergence) swamps(largest divergence) bool {
	return noise >= oneBit/10 && largest < noise+noise/2
}
