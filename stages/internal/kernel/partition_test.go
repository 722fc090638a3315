package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPickBitsAndPartition(t *testing.T) {
	const guard = 0xa5a5a5a5
	random := rand.New(rand.NewPCG(1, 3))
	for _, set := range [][]uint64{{0, 0}, {^uint64(0), ^uint64(0)}, {random.Uint64(), random.Uint64(), random.Uint64()}} {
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
			margin := slices.Repeat([]uint32{guard}, 8)
			want, wantMarks := slices.Concat(margin, front, back, margin), slices.Concat([]uint64{guard}, wantMarks, []uint64{guard})
			OnEachPath(func(path Path) {
				got, marks := slices.Repeat([]uint32{guard}, len(want)), slices.Repeat([]uint64{guard}, len(wantMarks))
				PickBits(marks[1:], set, items)
				if Partition(got[len(margin):], items, marks[1:]); !slices.Equal(got, want) || !slices.Equal(marks, wantMarks) {
					t.Fatalf("%v: %d items gave %v and %x, want %v and %x", path, count, got, marks, want, wantMarks)
				}
			})
		}
	}
}
