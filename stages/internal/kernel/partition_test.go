package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPartition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	sets := [][]uint64{{0, 0}, {^uint64(0), ^uint64(0)}}
	for _, words := range []int{3, 127, 128, 129} { // AVX-512 holds up to 128 in registers
		sets = append(sets, filled(words, random.Uint64))
	}
	for _, set := range sets {
		for count := range 210 {
			items, wantMarks := make([]uint32, count), make([]uint64, (count+63)/64)
			var front, back []uint32
			for i := range items {
				if items[i] = random.Uint32N(uint32(64 * len(set))); set[items[i]/64]>>(items[i]%64)&1 == 0 {
					front = append(front, items[i])
				} else {
					back = slices.Insert(back, 0, items[i])
					wantMarks[i/64] |= 1 << (i % 64)
				}
			}
			want := slices.Concat(front, back)
			eachTrial(t, func(r *trial) {
				got, marks := fenced(r, filled(count, random.Uint32)), fenced(r, filled(len(wantMarks), random.Uint64))
				PartitionBy(got, fenced(r, items), marks, fenced(r, set))
				if !slices.Equal(got, want) || !slices.Equal(marks, wantMarks) {
					t.Fatalf("%v: %d items gave %v and %x, want %v and %x", r.path, count, got, marks, want, wantMarks)
				}
				got = fenced(r, filled(count, random.Uint32))
				Partition(got, fenced(r, items), marks)
				if !slices.Equal(got, want) {
					t.Fatalf("%v: %d marked items gave %v, want %v", r.path, count, got, want)
				}
			})
		}
	}
}
