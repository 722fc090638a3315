package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// flagCase is rows of random flags, and the tallies that some runs of them make.
type flagCase struct {
	order []uint32
	runs  []Run
}

const flagRows = 300

func newFlagCase(random *rand.Rand) flagCase {
	var c flagCase
	for _, row := range random.Perm(flagRows) {
		c.order = append(c.order, uint32(row))
	}
	for length := range uint32(LongestRun + 1) {
		c.runs = append(c.runs, Run{random.Uint32N(flagRows - length + 1), length})
	}
	return c
}

// deal sets random flags in the words that wordAt finds, and returns their tallies.
func (c flagCase) deal(random *rand.Rand, width int, wordAt func(row, k int) *uint64) []Tally {
	// Flag 0 is always in the first word, to fill a counter to the brim; the others fall anywhere, or nowhere.
	wordOf := make([][64]int, flagRows)
	for row := range flagRows {
		for j := range 64 {
			k := min(j, 1) * random.IntN(width+1)
			wordOf[row][j] = k
			if k < width {
				*wordAt(row, k) |= 1 << FlagBit(j)
			}
		}
	}
	tallies := make([]Tally, len(c.runs)*(width+1))
	for r, run := range c.runs {
		for _, row := range c.order[run.Start:][:run.Len] {
			for j, k := range wordOf[row] {
				tallies[r*(width+1)+k][j]++
			}
		}
	}
	return tallies
}

func dirtyTallies(count int) []Tally {
	return slices.Repeat([]Tally{Tally(slices.Repeat([]uint8{0xa5}, 64))}, count)
}

func TestCountFlags(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	c := newFlagCase(random)
	for _, width := range []int{1, 2, 7} {
		words := make([]uint64, flagRows*width)
		want := c.deal(random, width, func(row, k int) *uint64 { return &words[row*width+k] })
		eachTrial(t, func(r *trial) {
			got := fenced(r, dirtyTallies(len(want)))
			CountFlags(got, fenced(r, words), width, fenced(r, c.order), fenced(r, c.runs))
			if !slices.Equal(got, want) {
				t.Errorf("%v: wrong counts in rows of %d words", r.path, width)
			}
		})
	}
}

func TestCountWideFlags(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	c := newFlagCase(random)
	for _, width := range []int{1, 2, 3, 8} {
		words := make([]uint64, flagRows*WideRow(width))
		var want [2][]Tally
		for i := range want {
			want[i] = c.deal(random, width, func(row, k int) *uint64 { return &words[row*WideRow(width)+2*k+i] })
		}
		eachTrial(t, func(r *trial) {
			got := [2][]Tally{fenced(r, dirtyTallies(len(want[0]))), fenced(r, dirtyTallies(len(want[1])))}
			CountWideFlags(got, fenced(r, words), width, fenced(r, c.order), fenced(r, c.runs))
			if !slices.Equal(got[0], want[0]) || !slices.Equal(got[1], want[1]) {
				t.Errorf("%v: wrong counts in rows of %d pairs", r.path, width)
			}
		})
	}
}

func TestAddTallies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	for _, c := range []struct{ tallies, step int }{{1, 1}, {1, 3}, {7, 3}, {9, 3}, {257, 1}, {514, 2}} {
		tallies := filled(c.tallies, func() Tally {
			tally := Tally(filled(64, func() uint8 { return uint8(random.Uint32()) }))
			tally[0] = LongestRun
			return tally
		})
		before := filled(64, random.Uint32)
		want := slices.Clone(before)
		for i := 0; i < len(tallies); i += c.step {
			for j, count := range tallies[i] {
				want[j] += uint32(count)
			}
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, before)
			AddTallies((*[64]uint32)(got), fenced(r, tallies), c.step)
			if !slices.Equal(got, want) {
				t.Errorf("%v: wrong sums of %d tallies, %d apart", r.path, c.tallies, c.step)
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
				AddLogFactorials((*[64]int64)(got), fenced(r, tallies), &table, flags)
				if !slices.Equal(got[:flags], want[:flags]) {
					t.Errorf("%v: wrong sums for %d flags of %d tallies", r.path, flags, count)
				}
			}
		})
	}
}
