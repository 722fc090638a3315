package activebasis

import "github.com/xp/xp/stages/internal/kernel"

// The plainer uses of [kernel.SumLargest], by name.

var (
	justZero = []int{0}
	justOne  = []float32{1}
)

// largestOf sets each of dst to the largest of the values that lie at some offsets from its place in src[start:].
// It returns the largest of all.
func largestOf(dst, src []float32, start int, offsets []int) float32 {
	return kernel.SumLargest(dst, src, []int{start}, justOne, offsets)
}

// copyWithLargest fills dst from src, and returns the largest value.
func copyWithLargest(dst, src []float32) float32 {
	return kernel.SumLargest(dst, src, justZero, justOne, justZero)
}

// runs describes runs of values that lie equally far apart.
type runs struct {
	starts []int
	ones   []float32
}

func newRuns(count, apart int) runs {
	r := runs{make([]int, count), make([]float32, count)}
	for i := range count {
		r.starts[i] = i * apart
		r.ones[i] = 1
	}
	return r
}

// addUp sets dst to the sum of the first so many runs of src, and returns the largest sum.
func (r runs) addUp(dst, src []float32, count int) float32 {
	return kernel.SumLargest(dst, src, r.starts[:count], r.ones, justZero)
}

// convert copies numbers from one precision to the other.
func convert[To, From kernel.Float](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, value := range src {
		dst[i] = To(value)
	}
}
