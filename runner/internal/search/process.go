package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// observation is a height that was seen at a position.
type observation struct {
	at     position
	height float64
	noise  float64 // its variance, as a share of the process's
}

// metric measures distances in a space. A dimension that matters little has a small weight.
type metric struct {
	space   Space
	weights []float64
}

func (m metric) squaredDistance(a, b position) float64 {
	sum := 0.0
	for i, d := range m.space {
		sum += m.weights[i] * d.gap(a[i], b[i])
	}
	return sum
}

// correlate sets the Matérn 5/2 correlation of a position with each of others, and its slope by the squared distance.
// Short loops let the processor work on several roots and exponentials at once.
func (m metric) correlate(correlations, slopes []float64, at position, others []observation) {
	radii, decays := correlations[:len(others)], slopes[:len(others)]
	for i := range others {
		radii[i] = math.Sqrt(5 * m.squaredDistance(at, others[i].at))
	}
	for i, r := range radii {
		decays[i] = math.Exp(-r)
	}
	for i, r := range radii {
		correlations[i] = (1 + r + r*r*(1.0/3)) * decays[i]
		slopes[i] = -5.0 / 6 * (1 + r) * decays[i]
	}
}

// process is a Gaussian process that has seen some observations (Rasmussen and Williams, 2006, algorithm 2.1).
// K is the matrix of their correlations, with their noise on its diagonal.
type process struct {
	metric
	seen     []observation
	mean     float64
	variance float64
	factor   blas64.Triangular // U, where UᵀU = K
	slopes   []float64         // of the correlations above K's diagonal, laid out like it
	alpha    []float64         // K⁻¹(heights - mean)
	scratch  []float64
}

// newProcess takes the mean and the variance that make the observations most likely.
// It fails if K is singular to the precision of floats.
func newProcess(m metric, seen []observation) (p *process, ok bool) {
	n := len(seen)
	p = &process{metric: m, seen: seen, slopes: make([]float64, n*n), scratch: make([]float64, 2*n)}
	k := blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: make([]float64, n*n)}
	for i, a := range seen {
		k.Data[i*n+i] = 1 + a.noise
		m.correlate(k.Data[i*n+i+1:], p.slopes[i*n+i+1:], a.at, seen[i+1:])
	}
	p.factor, ok = lapack64.Potrf(k)
	if !ok {
		return nil, false
	}

	ones := make([]float64, n)
	p.alpha = make([]float64, n)
	for i, o := range seen {
		ones[i] = 1
		p.alpha[i] = o.height
	}
	p.whiten(ones)
	p.whiten(p.alpha)
	p.mean = floats.Dot(ones, p.alpha) / floats.Dot(ones, ones)
	floats.AddScaled(p.alpha, -p.mean, ones)
	p.variance = floats.Dot(p.alpha, p.alpha) / float64(n)
	blas64.Trsv(blas.NoTrans, p.factor, blas64.Vector{N: n, Inc: 1, Data: p.alpha})
	return p, p.variance > 0
}

// whiten replaces x by U⁻ᵀx, whose squared length is xᵀK⁻¹x.
// It is most of the cost of a prediction, and blas64.Trsv does it without vectors.
func (p *process) whiten(x []float64) {
	n := len(x)
	for i := range x {
		row := p.factor.Data[i*n:][:n]
		x[i] /= row[i]
		floats.AddScaled(x[i+1:], -x[i], row[i+1:])
	}
}

// predict returns the mean and the standard deviation of the height at a position, without noise.
func (p *process) predict(at position) (mean, deviation float64) {
	correlations, slopes := p.scratch[:len(p.seen)], p.scratch[len(p.seen):]
	p.correlate(correlations, slopes, at, p.seen)
	mean = p.mean + floats.Dot(correlations, p.alpha)
	p.whiten(correlations)
	unexplained := max(1-floats.Dot(correlations, correlations), 1e-14)
	return mean, math.Sqrt(p.variance * unexplained)
}

// negLogLikelihood returns the negative log likelihood of the observations, but for a constant.
func (p *process) negLogLikelihood() float64 {
	n := len(p.seen)
	sum := float64(n) / 2 * math.Log(p.variance)
	for i := range n {
		sum += math.Log(p.factor.Data[i*n+i])
	}
	return sum
}

// sensitivity is the derivative of a process's negLogLikelihood by each thing that it was made from.
type sensitivity struct {
	weights []float64 // for each dimension
	heights []float64 // for each observation
	noises  []float64 // for each observation
}

// sensitivity uses that the derivative by K is (K⁻¹ - alpha·alphaᵀ/variance) / 2.
func (p *process) sensitivity() sensitivity {
	n := len(p.seen)
	factor := p.factor
	factor.Data = slices.Clone(factor.Data)
	inverse, _ := lapack64.Potri(factor) // a Cholesky factor has no zero on its diagonal
	by := sensitivity{make([]float64, len(p.space)), make([]float64, n), make([]float64, n)}
	for i, a := range p.seen {
		by.heights[i] = p.alpha[i] / p.variance
		by.noises[i] = (inverse.Data[i*n+i] - by.heights[i]*p.alpha[i]) / 2
		for j := i + 1; j < n; j++ {
			byDistance := (inverse.Data[i*n+j] - by.heights[i]*p.alpha[j]) * p.slopes[i*n+j]
			b := p.seen[j].at
			for k, d := range p.space {
				by.weights[k] += byDistance * d.gap(a.at[k], b[k])
			}
		}
	}
	return by
}
