package tuples

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
)

// mostSummedStates bounds the volume of a tuple whose alignment is worked out without a shuffled sample.
const mostSummedStates = 1 << 24

// alignments returns that of each round's tuple, whose states are counted already. One that is too large has none.
func (in statesIn) alignments(
	ctx context.Context, w *stages.Work, sample variables, rounds []winner,
) ([]*float64, error) {
	alignments := make([]*float64, len(rounds))
	if in.Shuffled == nil {
		for i, r := range rounds {
			shares, volume := r.shares(sample.Count)
			if volume > mostSummedStates {
				w.Note("the tuple of round %d has too many states for its alignment to be summed; give `shuffled`",
					r.round)
				continue
			}
			alignments[i] = new(sumLogFactorials(r.histogram) - sumIfIndependent(float64(sample.Count), shares))
		}
		return alignments, nil
	}
	noise, err := sample.shuffledLike(ctx, w, in.Shuffled)
	if err != nil {
		return nil, err
	}
	w.Expect(len(rounds) * sample.Count)
	return alignments, w.Each(ctx, len(rounds), 1, func(_, i, _ int) error {
		r := rounds[i]
		shuffled, err := countStates(ctx, w, noise.Images, r.pixels)
		if err != nil {
			return err
		}
		for k, pixel := range r.pixels {
			if marginalOf(r.histogram, k) != marginalOf(shuffled, k) {
				return sample.otherValues(pixel)
			}
		}
		alignments[i] = new(sumLogFactorials(r.histogram) - sumLogFactorials(shuffled))
		return nil
	})
}

// marginalOf counts the levels of a tuple's pixel k.
func marginalOf(histogram []*state, k int) (counts [mostLevels]int) {
	for _, s := range histogram {
		counts[s.levels[k]] += s.count
	}
	return counts
}

// shares returns, for each pixel, the share of each level that occurs, and the number of states that those make.
func (r winner) shares(count int) (shares [][]float64, volume float64) {
	volume = 1
	for k := range r.pixels {
		counts := marginalOf(r.histogram, k)
		var own []float64
		for _, occurring := range slices.DeleteFunc(counts[:], func(n int) bool { return n == 0 }) {
			own = append(own, float64(occurring)/float64(count))
		}
		shares = append(shares, own)
		volume *= float64(len(own))
	}
	return shares, volume
}

func logFactorial(n float64) float64 {
	log, _ := math.Lgamma(n + 1)
	return log
}

func sumLogFactorials(histogram []*state) (sum float64) {
	for _, s := range histogram {
		sum += logFactorial(float64(s.count))
	}
	return sum
}

// sumIfIndependent returns Σ ln Γ(X + 1), where X is what each state's count would be among independent pixels.
func sumIfIndependent(count float64, shares [][]float64) (sum float64) {
	if len(shares) == 0 {
		return logFactorial(count)
	}
	for _, share := range shares[0] {
		sum += sumIfIndependent(count*share, shares[1:])
	}
	return sum
}
