package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRemainders(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 40 {
		for _, first := range []int{n, n + 1000, n + random.IntN(1<<26), math.MaxInt32 - 1, math.MaxInt32, 1<<32 + 5} {
			numbers, want := make([]uint32, n), make([]uint32, n)
			for i := range numbers {
				divisor := first - i
				lastMultiple := math.MaxInt32 / divisor * divisor // around which a rounded quotient would go wrong
				choices := []int{random.IntN(1 << 31), lastMultiple, max(0, lastMultiple-1), math.MaxInt32, 0}
				number := choices[random.IntN(len(choices))]
				numbers[i], want[i] = uint32(number), uint32(number%divisor)
			}
			eachTrial(t, func(r *trial) {
				got := fenced(r, numbers)
				Remainders(got, first)
				if !slices.Equal(got, want) {
					t.Errorf("%v: %v from %d down gave %v, want %v", r.path, numbers, first, got, want)
				}
			})
		}
	}
}
