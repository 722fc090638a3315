package categorize

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestLogarithmsEqualTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	counts := []float64{0, 5e-324, 1e-300, 1e300}
	for i := range 100_000 {
		low := float32(5 * random.Float64())
		midway := (float64(low) + float64(math.Nextafter32(low, 9))) / 2 // where 32 bits round the other way
		counts = append(counts, float64(i%1000), math.Exp(60*random.Float64()-40), math.Expm1(midway))
	}
	got := make([]float32, len(counts))
	logarithms(got, counts, make([]int32, len(counts)))
	for i, count := range counts {
		if want := float32(math.Log1p(count)); got[i] != want {
			t.Fatalf("ln(1 + %v): got %v, want %v", count, got[i], want)
		}
	}
}
