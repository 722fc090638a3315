package search

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestPredictionsAgainstThePlainFormulas(t *testing.T) {
	const n = 12
	o := named("noisy")
	s := hyperparameters{0, -4, -2, 1, 0, 2, 1, -1, 0.5}
	m, seen := s.metric(o.space), s.observations(lossSamples(o.space, o.searchAtRandom(1, n)))
	at := randomPosition(o.space, stream(2, 0))
	correlation := func(a, b position) float64 {
		d := math.Sqrt(m.squaredDistance(a, b))
		return (1 + math.Sqrt(5)*d + 5*d*d/3) * math.Exp(-math.Sqrt(5)*d)
	}
	k := mat.NewDense(n, n, nil)
	ones, heights, toAt := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	for i, a := range seen {
		for j, b := range seen {
			k.Set(i, j, correlation(a.at, b.at))
		}
		k.Set(i, i, 1+a.noise)
		ones.SetVec(i, 1)
		heights.SetVec(i, a.height)
		toAt.SetVec(i, correlation(a.at, at))
	}
	var inverse mat.Dense
	must(t, inverse.Inverse(k))
	level := mat.Inner(ones, &inverse, heights) / mat.Inner(ones, &inverse, ones)
	heights.AddScaledVec(heights, -level, ones)
	variance := mat.Inner(heights, &inverse, heights) / n
	wantMean := level + mat.Inner(toAt, &inverse, heights)
	wantDeviation := math.Sqrt(variance * (1 - mat.Inner(toAt, &inverse, toAt)))

	p, _ := newProcess(m, seen)
	mean, deviation := p.predict(at)
	if !floats.EqualApprox([]float64{mean, deviation}, []float64{wantMean, wantDeviation}, 1e-10) {
		t.Errorf("got %v ± %v, want %v ± %v", mean, deviation, wantMean, wantDeviation)
	}
}

func TestTheGradientOfTheCostAgainstDifferences(t *testing.T) {
	o := named("noisy")
	samples := lossSamples(o.space, o.searchAtRandom(1, 20))
	s := hyperparameters{-1, -4, -2, 1, 0, 2, 1, -1, 0.5}
	got := make([]float64, len(s))
	cost := func(x []float64) float64 { return hyperparameters(x).cost(got, o.space, samples) }
	want := fd.Gradient(nil, cost, s, &fd.Settings{Formula: fd.Central})
	cost(s)
	if !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func TestLogImprovementAgainstItsIntegral(t *testing.T) {
	for _, z := range []float64{3, 0, -5, -19.9, -20.1, -30} {
		gain := func(by float64) float64 { return by * distuv.UnitNormal.Prob(z-by) }
		want := math.Log(quad.Fixed(gain, 0, 12, 400, nil, 0))
		if got := logImprovement(z); !(math.Abs(got-want) < 1e-4) {
			t.Errorf("at %v: got %v, want %v", z, got, want)
		}
	}
}
