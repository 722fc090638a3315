package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCountFlags(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const rows = 300
	order := make([]uint32, rows)
	for i, row := range random.Perm(rows) {
		order[i] = uint32(row)
	}
	var runs []Run
	for _, length := range []uint32{0, 1, 2, 13, 14, 15, 16, 28, 29, 30, 31, 100, 254, LongestRun} {
		runs = append(runs, Run{random.Uint32N(rows - length + 1), length})
	}
	for _, width := range []int{1, 2, 7} {
		// Flag 0 is always in the first word, to fill a counter to the brim; the others fall anywhere, or nowhere.
		wordOf, words := make([][64]int, rows), make([]uint64, rows*width)
		for row := range rows {
			for j := range 64 {
				if wordOf[row][j] = min(j, 1) * random.IntN(width+1); wordOf[row][j] < width {
					words[row*width+wordOf[row][j]] |= 1 << FlagBit(j)
				}
			}
		}
		want := make([]Tally, len(runs)*(width+1))
		for r, run := range runs {
			for _, row := range order[run.Start:][:run.Len] {
				for j, k := range wordOf[row] {
					want[r*(width+1)+k][j]++
				}
			}
		}
		before := slices.Repeat([]Tally{Tally(slices.Repeat([]uint8{0xa5}, 64))}, len(want))
		eachTrial(t, func(r *trial) {
			got := fenced(r, before)
			if CountFlags(got, fenced(r, words), width, fenced(r, order), fenced(r, runs)); !slices.Equal(got, want) {
				t.Errorf("%v: wrong counts in rows of %d words", r.path, width)
			}
		})
	}
}

func TestAddLogFactorials(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Any function that turns products into sums will do for a logarithm.
	var table Lookup
	for _, prime := range []int{2, 3, 5, 7, 11, 13} {
		log := random.Int64N(1 << 40)
		for c := range SmallCount + 1 {
			for power := prime; power <= c; power *= prime {
				table[c] += log * int64(c/power)
			}
		}
	}
	for _, count := range []int{0, 1, 23, 24, 100, 6000} {
		tallies := make([]Tally, count)
		before := filled(64, random.Int64)
		want := slices.Clone(before)
		for j := range want {
			for i := range tallies {
				if tallies[i][j] = SmallCount; j > 1 { // the first two fill the counters to the brim
					tallies[i][j] = uint8(random.IntN(SmallCount + 1))
				}
				want[j] += table[tallies[i][j]]
			}
		}
		eachTrial(t, func(r *trial) {
			for _, flags := range []int{1, 32, 33, 64} {
				got := fenced(r, before)
				if AddLogFactorials((*[64]int64)(got), fenced(r, tallies), &table, flags); !slices.Equal(got[:flags], want[:flags]) {
					t.Errorf("%v: wrong sums for %d flags of %d tallies", r.path, flags, count)
				}
			}
		})
	}
}
