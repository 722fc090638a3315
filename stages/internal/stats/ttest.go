package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/xp/xp/stages/internal/slice"
)

// Test is the outcome of a two-sided t-test.
type Test struct {
	CI95 float64 // half the width of the difference's 95% confidence interval
	P    float64
}

// Welch tests whether the means of two samples differ, without assuming equal variances. Each has at least two numbers.
func Welch(a, b Sample) Test {
	standardError := math.Hypot(a.standardError(), b.standardError())
	// The Welch–Satterthwaite equation, written with each sample's share of the variance so that nothing overflows.
	shareA := math.Pow(a.standardError()/standardError, 2)
	shareB := math.Pow(b.standardError()/standardError, 2)
	freedom := 1 / (shareA*shareA/float64(a.N-1) + shareB*shareB/float64(b.N-1))
	return tTest(a.Mean-b.Mean, standardError, freedom)
}

// Paired tests whether the mean of at least two differences is 0.
func Paired(differences Sample) Test {
	return tTest(differences.Mean, differences.standardError(), float64(differences.N-1))
}

func tTest(difference, standardError, freedom float64) Test {
	switch {
	case !Finite(difference) || !Finite(standardError):
		return Test{CI95: math.NaN(), P: math.NaN()}
	case standardError == 0 && difference == 0:
		return Test{CI95: 0, P: math.NaN()}
	case standardError == 0:
		return Test{CI95: 0, P: 0}
	}
	t := student(freedom)
	return Test{CI95: t.Quantile(0.975) * standardError, P: 2 * t.Survival(math.Abs(difference)/standardError)}
}

// Holm adjusts p-values for their number, by Holm's step-down method.
// A NaN stays NaN and still counts as a test, so that a diverged setting makes no other look more significant.
func Holm(ps []float64) []float64 {
	order := slices.DeleteFunc(slice.UpTo(len(ps)), func(i int) bool { return math.IsNaN(ps[i]) })
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(ps[i], ps[j]) })
	adjusted := slices.Clone(ps)
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, float64(len(ps)-rank)*ps[i])
		adjusted[i] = min(1, highest)
	}
	return adjusted
}
