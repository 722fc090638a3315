package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// hyperparameters holds the logarithms of the three below, and then of each dimension's weight.
type hyperparameters []float64

const (
	bend     = iota // a sample's height is log(excess + bend), so a small bend flattens bad results
	noise           // of every sample
	badNoise        // of the worst samples besides, so that a cliff among them does not distort the valley
	weightsAt
)

// leastNoise keeps the correlations of samples that are close together from being singular.
const leastNoise = 1e-9

// prior is a normal distribution for one of the hyperparameters.
type prior struct{ mean, deviation float64 }

func priors(space Space) []prior {
	all := []prior{
		bend:     {0.7, 1.5},
		noise:    {-9, 4},
		badNoise: {-5, 3},
	}
	for range space {
		// With more dimensions, each is likely to matter less (Hvarfner, Hellsten and Nardi, 2024).
		all = append(all, prior{2 - math.Log(float64(len(space))), 2})
	}
	return all
}

func (h hyperparameters) metric(space Space) metric {
	weights := make([]float64, len(space))
	for i := range weights {
		weights[i] = math.Exp(h[weightsAt+i])
	}
	return metric{space, weights}
}

func (h hyperparameters) height(excess float64) float64 { return math.Log(excess + math.Exp(h[bend])) }

func (h hyperparameters) observations(samples []sample) []observation {
	common := math.Exp(h[noise])
	bad := math.Exp(h[badNoise])
	seen := make([]observation, len(samples))
	for i, x := range samples {
		seen[i] = observation{x.at, h.height(x.excess), leastNoise + common + bad*x.badness}
	}
	return seen
}

// cost returns the negative log posterior of the hyperparameters, but for a constant, and sets its gradient.
func (h hyperparameters) cost(gradient []float64, space Space, samples []sample) float64 {
	clear(gradient)
	p, ok := newProcess(h.metric(space), h.observations(samples))
	if !ok {
		return math.Inf(1)
	}
	cost := p.negLogLikelihood()
	by := p.sensitivity()
	offset := math.Exp(h[bend])
	common := math.Exp(h[noise])
	bad := math.Exp(h[badNoise])
	for i, x := range samples {
		gradient[bend] += by.heights[i] * offset / (x.excess + offset)
		gradient[noise] += by.noises[i] * common
		gradient[badNoise] += by.noises[i] * bad * x.badness
	}
	// The likelihood is of the excesses, so it includes the stretch from those to heights (Snelson et al., 2004).
	// Ties with the best would make that grow without end as the bend shrinks, so they count as half a step worse.
	least := smallestStep(samples) / 2
	for _, x := range samples {
		shifted := max(x.excess, least) + offset
		cost += math.Log(shifted)
		gradient[bend] += offset / shifted
	}
	for i, weight := range p.weights {
		gradient[weightsAt+i] = by.weights[i] * weight
	}
	for i, prior := range priors(space) {
		z := (h[i] - prior.mean) / prior.deviation
		cost += z * z / 2
		gradient[i] += z / prior.deviation
	}
	return cost
}

// Each step of a fit costs the cube of the number of samples.
const (
	fitSamples = 64
	fitSteps   = 20
)

// fit returns the most probable hyperparameters that a short descent finds.
func fit(space Space, samples []sample) hyperparameters {
	samples = thin(space, samples, fitSamples)
	var start hyperparameters
	for _, prior := range priors(space) {
		start = append(start, prior.mean)
	}
	start[noise] = -6 // from the prior's mean, the slope towards more noise is too slight to follow
	best := start
	bestCost := math.Inf(1)
	gradient := make([]float64, len(start))
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			cost := hyperparameters(x).cost(gradient, space, samples)
			if cost < bestCost {
				best = slices.Clone(x)
				bestCost = cost
			}
			return cost
		},
		// This line search asks for the gradient only where it has just asked for the cost.
		Grad: func(into, _ []float64) { copy(into, gradient) },
	}
	method := &optimize.LBFGS{Linesearcher: &optimize.Backtracking{}, GradStopThreshold: 0.05}
	// However the descent ends, the best hyperparameters that it met will serve.
	_, _ = optimize.Minimize(problem, start, &optimize.Settings{FuncEvaluations: fitSteps}, method)
	return best
}
