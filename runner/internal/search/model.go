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
	mostBlanks   = 64
	mostOutcomes = 64
)

// model says how much is to be gained by trying a position.
type model struct {
	space   Space
	loss    *process
	best    float64       // the height to improve on
	leaders []position    // of the best results
	failure *process      // nil if there is nothing to learn about failures
	brink   float64       // the height of failure above which a trial fails
	results []observation // of the trials that succeeded, the best first
	closed  *slab         // where this proposal must not be, if anywhere
}

// newModel fails if the trials give nothing to go by.
func newModel(space Space, trials []Trial) (m *model, ok bool) {
	samples := lossSamples(space, trials)
	if len(samples) < leastSamples {
		return nil, false
	}
	m = &model{space: space}
	m.loss, _, ok = learn(space, thin(space, samples, mostLosses))
	if !ok {
		return nil, false
	}
	m.results = m.loss.seen
	m.findLeaders()
	m.fillBlanks(trials)

	// Giving failures a bad loss instead would spoil the model beside them, which is often where the best setting is.
	if slices.ContainsFunc(trials, Trial.failed) {
		outcomes := thin(space, failureSamples(space, trials), mostOutcomes)
		if failure, s, ok := learn(space, outcomes); ok {
			m.failure = failure
			m.brink = (s.height(0) + s.height(1)) / 2
		}
	}
	return m, true
}

func learn(space Space, samples []sample) (p *process, s shape, ok bool) {
	s = fit(space, samples)
	p, ok = newProcess(s.metric(space), s.observations(samples))
	return p, s, ok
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

// fillBlanks supposes that each running or failed trial gave what the process expects, and no improvement.
// That leaves nothing to gain at those places, or close to them.
func (m *model) fillBlanks(trials []Trial) {
	const slightNoise = 1e-6
	blanks := slices.DeleteFunc(slices.Clone(trials), Trial.succeeded)
	if len(blanks) == 0 {
		return
	}
	seen := slices.Clone(m.loss.seen)
	for _, t := range blanks[max(0, len(blanks)-mostBlanks):] {
		at := m.space.position(t.Values)
		mean, _ := m.loss.predict(at)
		seen = append(seen, observation{at, max(mean, m.best), slightNoise})
	}
	if filled, ok := newProcess(m.loss.metric, seen); ok {
		filled.variance = m.loss.variance // suppositions say nothing about it
		m.loss = filled
	}
}

// promise returns the logarithm of the expected improvement. The improvement itself is too small for a float over
// most of the space, which would leave no slope to climb (Ament et al., 2023).
func (m *model) promise(at position) float64 {
	if m.closed != nil && m.closed.holds(at) {
		return math.Inf(-1)
	}
	mean, deviation := m.loss.predict(at)
	promise := math.Log(deviation) + logImprovement((m.best-mean)/deviation)

	// A trial teaches little where the doubt that is left is below the noise (Huang et al., 2006).
	noise := math.Sqrt(m.results[0].noise * m.loss.variance)
	promise += math.Log1p(-noise / math.Hypot(noise, deviation))

	// A process is least sure at the ends of ranges, and would spend many trials there, whereas people choose ranges
	// to have the best value inside. So an end must promise six times as much as the middle.
	for i, d := range m.space {
		if d.Kind != Choice {
			promise += math.Log(0.05 + at[i]*(1-at[i]))
		}
	}

	if m.failure != nil {
		mean, deviation := m.failure.predict(at)
		success := distuv.UnitNormal.CDF((m.brink - mean) / deviation)
		promise += math.Log(max(success, 1e-300))
	}
	return promise
}

// logImprovement returns log E[max(z - x, 0)] for a standard normal x.
func logImprovement(z float64) float64 {
	normal := distuv.UnitNormal
	if z < -20 { // the formula below cancels and then underflows, so this is the start of its series in 1/z
		return normal.LogProb(z) - math.Log(z*z+3)
	}
	return math.Log(normal.Prob(z) + z*normal.CDF(z))
}
