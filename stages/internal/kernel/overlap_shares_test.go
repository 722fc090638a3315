package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func anyShares(random *rand.Rand, n int) []uint16 {
	return filled(n, func() uint16 { return uint16(random.Uint32()) })
}

// edgeShares are where signed and unsigned comparisons part.
var edgeShares = []uint16{0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFE, 0xFFFF}

// hardShares returns values of one of three kinds: full of ties, mostly 0, or any.
func hardShares(random *rand.Rand, n, kind int) []uint16 {
	values := anyShares(random, n)
	for k := range values {
		if kind%3 == 0 {
			values[k] = edgeShares[random.IntN(len(edgeShares))]
		} else if kind%3 == 1 && random.IntN(50) > 0 {
			values[k] = 0
		}
	}
	return values
}

func TestShares(t *testing.T) {
	const scale = 65535.0
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 40 {
		x := filled(n, func() float64 { return []float64{0, 1e-300, 1, random.Float64()}[random.IntN(4)] })
		want, wantPositive := make([]uint16, n), 0
		for i, value := range x {
			want[i] = uint16(scale * value)
			if value > 0 {
				wantPositive++
			}
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, anyShares(random, n))
			if positive := Shares(got, scale, fenced(r, x)); positive != wantPositive || !slices.Equal(got, want) {
				t.Errorf("%v: got %v and %d, want %v and %d", r.path, got, positive, want, wantPositive)
			}
		})
	}
}

func plainOverlaps(columns int, x []uint16, rows []int32, panels []uint16) []uint16 {
	sums := make([]uint16, columns)
	for k := range sums {
		for _, row := range rows {
			sums[k] += min(x[row], panels[(k/OverlapWidth*len(x)+int(row))*OverlapWidth+k%OverlapWidth])
		}
	}
	return sums
}

func TestOverlaps(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for n := range 48 {
		columns, height := (1+n%16)*OverlapStep, 1+random.IntN(30)
		panels := anyShares(random, int(lastEntry(height, columns))+1)
		a, b := anyShares(random, height), anyShares(random, height)
		var all []int32
		for _, row := range random.Perm(height) {
			all = append(all, int32(row))
		}
		some := all[:random.IntN(height+1)]
		eachTrial(t, func(r *trial) {
			check := func(name string, got, x []uint16, rows []int32) {
				if want := plainOverlaps(columns, x, rows, panels); !slices.Equal(got, want) {
					t.Errorf("%v, %s, %d×%d: got %v, want %v", r.path, name, height, columns, got, want)
				}
			}
			sumsA, sumsB := fenced(r, anyShares(random, columns)), fenced(r, anyShares(random, columns))
			Overlaps(sumsA, fenced(r, a), fenced(r, some), fenced(r, panels))
			check("alone", sumsA, a, some)
			OverlapsOfTwo(sumsA, sumsB, fenced(r, a), fenced(r, b), fenced(r, all), fenced(r, panels))
			check("the first of two", sumsA, a, all)
			check("the second of two", sumsB, b, all)
		})
	}
}

func TestOverlapsOf(t *testing.T) {
	const vectors = 6
	random := rand.New(rand.NewPCG(3, 3))
	for n := range 33 {
		size := (1 + n%3) * OverlapLanes
		x, y := anyShares(random, size), anyShares(random, vectors*size)
		chosen := filled(n%11, func() int32 { return random.Int32N(vectors) })
		want := make([]uint16, len(chosen))
		for c, k := range chosen {
			for i := range x {
				want[c] += min(x[i], y[int(k)*size+i])
			}
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, anyShares(random, len(chosen)))
			OverlapsOf(got, fenced(r, x), fenced(r, y), fenced(r, chosen))
			if !slices.Equal(got, want) {
				t.Errorf("%v, %d entries: got %v, want %v", r.path, size, got, want)
			}
		})
	}
}

func TestReaching(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for n := range 12 {
		for _, floor := range edgeShares {
			values := hardShares(random, n%4*ReachGroup, n)
			var want []int32
			for k, value := range values {
				if value >= floor {
					want = append(want, int32(k))
				}
			}
			eachTrial(t, func(r *trial) {
				got := Reaching(fenced(r, make([]int32, len(values))), fenced(r, values), floor)
				if !slices.Equal(got, want) {
					t.Errorf("%v, floor %d: got %v, want %v", r.path, floor, got, want)
				}
			})
		}
	}
}

func TestReachedAndHighest(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for n := range 60 {
		values := hardShares(random, (1+n%4)*ReachGroup, n)
		largest := make([]uint16, OverlapLanes)
		for k, value := range values {
			largest[k%OverlapLanes] = max(largest[k%OverlapLanes], value)
		}
		slices.Sort(largest)
		eachTrial(t, func(r *trial) {
			values := fenced(r, values)
			for few := 1; few <= OverlapLanes; few++ {
				if got, want := Reached(values, few), largest[OverlapLanes-few]; got != want {
					t.Errorf("%v, %d of %v: got %d, want %d", r.path, few, largest, got, want)
				}
			}
			if got, want := values[Highest(values)], slices.Max(values); got != want {
				t.Errorf("%v: the highest is %d, want %d", r.path, got, want)
			}
		})
	}
}
