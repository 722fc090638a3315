package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	leastSamples = 3 // fewer are not worth a model
	leaderCount  = 4

	// A prediction costs the square of the number of observations, so these limit it.
	mostLosses   = 200
	mostImputed  = 64
	mostOutcomes = 64
)

// model says how much is to be gained by trying a position.
type model struct {
	space      Space
	loss       *process
	best       float64       // the height to improve on
	leaders    []position    // of the best results
	failure    *process      // nil if there is nothing to learn about failures
	failsAbove float64       // the height of failure above which a trial fails
	results    []observation // of the trials that succeeded, the best first
	excluded   *band         // where this proposal must not be, if anywhere
}

// newModel fails if the trials give nothing to go by.
func newModel(space Space, trials []Trial) (m *model, ok bool) {
	samples := lossSamples(space, trials)
	if len(samples) < leastSamples {
		return nil, false
	}
	m = &model{space: space}
	m.loss, _, ok = fitProcess(space, thin(space, samples, mostLosses))
	if !ok {
		return nil, false
	}
	m.results = m.loss.seen
	m.findLeaders()
	m.imputeUnknown(trials)

	// Giving failures a bad loss instead would spoil the model beside them, which is often where the best setting is.
	if slices.ContainsFunc(trials, Trial.failed) {
		outcomes := thin(space, failureSamples(space, trials), mostOutcomes)
		if failure, h, ok := fitProcess(space, outcomes); ok {
			m.failure = failure
			m.failsAbove = (h.height(0) + h.height(1)) / 2
		}
	}
	return m, true
}

func fitProcess(space Space, samples []sample) (p *process, h hyperparameters, ok bool) {
	h = fit(space, samples)
	p, ok = newProcess(h.metric(space), h.observations(samples))
	return p, h, ok
}

// findLeaders takes the best height from the process and not from the trials, whose best may be a stroke of luck.
func (m *model) findLeaders() {
	const contenders = 10
	seen := m.results
	m.best = math.Inf(1)
	favourite := seen[0].at
	for _, o := range seen[:min(len(seen), contenders)] {
		if mean, _ := m.loss.predict(o.at); mean < m.best {
			m.best = mean
			favourite = o.at
		}
	}
	m.leaders = []position{favourite}
	for _, o := range seen[:min(len(seen), leaderCount)] {
		m.leaders = append(m.leaders, o.at)
	}
}

// imputeUnknown supposes that each running or failed trial gave what the process expects, and no improvement.
// That leaves nothing to gain at those places, or close to them.
func (m *model) imputeUnknown(trials []Trial) {
	const slightNoise = 1e-6
	unknown := slices.DeleteFunc(slices.Clone(trials), Trial.succeeded)
	if len(unknown) == 0 {
		return
	}
	seen := slices.Clone(m.loss.seen)
	for _, t := range unknown[max(0, len(unknown)-mostImputed):] {
		at := m.space.position(t.Values)
		mean, _ := m.loss.predict(at)
		seen = append(seen, observation{at, max(mean, m.best), slightNoise})
	}
	if filled, ok := newProcess(m.loss.metric, seen); ok {
		filled.variance = m.loss.variance // suppositions say nothing about it
		m.loss = filled
	}
}

// acquisition returns the logarithm of the expected improvement. The improvement itself is too small for a float over
// most of the space, which would leave no slope to climb (Ament et al., 2023).
func (m *model) acquisition(at position) float64 {
	if m.excluded != nil && m.excluded.holds(at) {
		return math.Inf(-1)
	}
	mean, deviation := m.loss.predict(at)
	acquisition := math.Log(deviation) + logImprovement((m.best-mean)/deviation)

	// A trial teaches little where the uncertainty that is left is below the noise (Huang et al., 2006).
	noise := math.Sqrt(m.results[0].noise * m.loss.variance)
	acquisition += math.Log1p(-noise / math.Hypot(noise, deviation))

	// A process is least sure at the ends of ranges, and would spend many trials there, whereas people choose ranges
	// to have the best value inside. So an end must promise six times as much as the middle.
	for i, d := range m.space {
		if d.Kind != Choice {
			acquisition += math.Log(0.05 + at[i]*(1-at[i]))
		}
	}

	if m.failure != nil {
		mean, deviation := m.failure.predict(at)
		success := distuv.UnitNormal.CDF((m.failsAbove - mean) / deviation)
		acquisition += math.Log(max(success, 1e-300))
	}
	return acquisition
}

// logImprovement returns log E[max(z - x, 0)] for a standard normal x.
func logImprovement(z float64) float64 {
	normal := distuv.UnitNormal
	if z < -20 { // the formula below cancels and then underflows, so this is the start of its series in 1/z
		return normal.LogProb(z) - math.Log(z*z+3)
	}
	return math.Log(normal.Prob(z) + z*normal.CDF(z))
}
