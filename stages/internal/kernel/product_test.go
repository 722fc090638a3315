package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProduct(t *testing.T) {
	t.Run("float32", testProduct[float32])
	t.Run("float64", testProduct[float64])
}

func testProduct[T Float](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	width := PanelWidth[T]()
	for n := range 120 {
		mode, rows, panels, depth := Mode(n%3), n%20, random.IntN(6), random.IntN(12)
		a := Factor[T]{noise[T](random, rows*depth), depth, 1}
		b := Factor[T]{noise[T](random, panels*width*depth), width, panels * width}
		if random.IntN(2) == 0 {
			a.Next, a.Step, b.Next, b.Step = 1, rows, width*depth, width
		}
		const gap = 3 // between the rows of c, to be left alone
		cRow := panels*width + gap
		before := noise[T](random, max(0, rows*cRow-gap))
		want := slices.Clone(before)
		for i := range rows {
			for j := range panels * width {
				var sum T
				for k := range depth {
					sum = FMA(a.Data[i*a.Next+k*a.Step], b.Data[j/width*b.Next+k*b.Step+j%width], sum)
				}
				at := &want[i*cRow+j]
				*at = [...]T{Set: sum, Add: *at + sum, Subtract: *at - sum}[mode]
			}
		}
		eachTrial(t, func(r *trial) {
			got, a, b := fenced(r, before), a, b
			a.Data, b.Data = fenced(r, a.Data), fenced(r, b.Data)
			Product(mode, got, cRow, a, b, rows, panels, depth)
			if !slices.Equal(got, want) {
				t.Fatalf("%v, mode %d, %d rows, %d panels, depth %d:\n got %v\nwant %v",
					r.path, mode, rows, panels, depth, got, want)
			}
		})
	}
}
