package search

import (
	"cmp"
	"math"
	"slices"
)

// sample is a result on a scale that does not depend on the units of the loss.
type sample struct {
	at      position
	excess  float64 // over the best loss, in units of a good trial's excess
	badness float64 // from 0 to 1: how much of the noise of bad results it has
}

// greatestExcess stands for any above it: how far a trial diverged says nothing about where the best one is.
const greatestExcess = 1000

// lossSamples returns a sample for each trial that succeeded, the best first, or nil if their losses are all the same.
func lossSamples(space Space, trials []Trial) []sample {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return !t.succeeded() })
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Loss, b.Loss) })
	excesses := make([]float64, len(trials))
	for i, t := range trials {
		excesses[i] = t.Loss/2 - trials[0].Loss/2 // the difference of halves cannot overflow
	}
	ties := slices.IndexFunc(excesses, func(excess float64) bool { return excess > 0 })
	if ties < 0 {
		return nil
	}
	// The lower quartile is a sound unit even if most trials diverge.
	unit := excesses[ties+(len(trials)-ties)/4]

	samples := make([]sample, len(trials))
	for i, t := range trials {
		better, _ := slices.BinarySearch(excesses, excesses[i])
		samples[i] = sample{
			at:      space.position(t.Values),
			excess:  min(excesses[i]/unit, greatestExcess),
			badness: math.Pow(float64(better)/float64(len(trials)), 4),
		}
	}
	return samples
}

// failureSamples returns a sample for each trial that has ended, the latest first: 1 if it failed, and 0 if not.
func failureSamples(space Space, trials []Trial) []sample {
	var samples []sample
	for _, t := range slices.Backward(trials) {
		switch {
		case t.succeeded():
			samples = append(samples, sample{at: space.position(t.Values)})
		case t.failed():
			samples = append(samples, sample{at: space.position(t.Values), excess: 1})
		}
	}
	return samples
}

// smallestStep returns the least excess above 0.
func smallestStep(samples []sample) float64 {
	step := float64(greatestExcess)
	for _, x := range samples {
		if x.excess > 0 {
			step = min(step, x.excess)
		}
	}
	return step
}

// thin keeps limit samples at most, which bounds the cost of a long search. Half are the first ones. Each of the others
// is the farthest from all that are kept before it, so that no part of the space that was tried looks new.
func thin(space Space, samples []sample, limit int) []sample {
	if len(samples) <= limit {
		return samples
	}
	even := metric{space, slices.Repeat([]float64{1}, len(space))}
	toKept := slices.Repeat([]float64{math.Inf(1)}, len(samples))
	kept := make([]sample, limit)
	for k := range kept {
		next := k
		if k >= limit/2 {
			next = slices.Index(toKept, slices.Max(toKept))
		}
		kept[k] = samples[next]
		for i, x := range samples {
			toKept[i] = min(toKept[i], even.squaredDistance(x.at, kept[k].at))
		}
	}
	return kept
}
