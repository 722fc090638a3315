package random

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func draws(stream Additive, count int) []uint32 {
	values := make([]uint32, count)
	stream.Fill(values)
	return values
}

func TestAdditiveIsTheCLibrarysRand(t *testing.T) {
	if got, want := draws(NewAdditive(1), 3), []uint32{1804289383, 846930886, 1681692777}; !slices.Equal(got, want) {
		t.Errorf("seed 1 begins %v, want %v", got, want)
	}
	if NewAdditive(0) == NewAdditive(1) {
		t.Error("seeds 0 and 1 share a stream")
	}
}

func TestAdditiveFollowsItsRecurrence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, skip := rapid.IntRange(1, 1<<31-2).Draw(t, "seed"), rapid.IntRange(0, 5000).Draw(t, "skip")
		r, want := []uint32{uint32(seed)}, []uint32{}
		for i := 1; len(want) < skip+2500; i++ {
			switch {
			case i < 31:
				r = append(r, uint32(16807*uint64(r[i-1])%2147483647))
			case i < 34:
				r = append(r, r[i-31])
			default:
				r = append(r, r[i-31]+r[i-3])
			}
			if i >= 344 {
				want = append(want, r[i]/2)
			}
		}
		if !slices.Equal(draws(NewAdditive(seed).After(skip), 2500), want[skip:]) {
			t.Fatal("the draws differ")
		}
	})
}

func TestCombinedFollowsItsRecurrence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, skip := rapid.IntRange(0, 4e18).Draw(t, "seed"), rapid.IntRange(0, 5000).Draw(t, "skip")
		a, b, stream := seed%2147483562+1, seed/2147483562+1, NewCombined(seed).After(skip)
		for i := range skip + 100 {
			a, b = a*40014%2147483563, b*40692%2147483399
			if want := (a - b - 1 + 2147483562) % 2147483562; i >= skip && stream.Next() != want {
				t.Fatalf("draw %d is not %d", i, want)
			}
		}
	})
}
