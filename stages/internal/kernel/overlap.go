package kernel

//go:generate go run -C asm ./overlap -out ../overlap_amd64.s -stubs ../overlap_stubs_amd64.go -pkg kernel

// Overlap returns the sum of minima, added in an order that depends on the path. No entry may be NaN.
//
//	for i := range x {
//		sum += min(scale*x[i], y[i])
//	}
func Overlap(scale float64, x, y []float64) float64 { return overlap(scale, x, y[:len(x)]) }

// Similarities compares x with some of the vectors that follow each other in y, each as a share of its total.
// Every chosen vector must lie within y and totals.
//
//	for n, k := range chosen {
//		dst[n] = Overlap(totals[k]/xTotal, x, y[k*len(x):]) / totals[k]
//	}
func Similarities(dst, x []float64, xTotal float64, y, totals []float64, chosen []int32) {
	similarities(dst[:len(chosen)], x, xTotal, y, totals, chosen)
}

// PoolSquares adds up the 2×2 squares of an image, and returns the total of those pools, added in order. The image has
// an even number of rows. If width is odd, the last pool of each two rows is 2×1.
func PoolSquares(dst, image []float64, width int) (total float64) {
	if len(image) == 0 {
		return 0
	}
	_ = dst[len(image)/(2*width)*((width+1)/2)-1]
	return poolSquares(dst, image, width)
}

// AddScaled adds a multiple of x to dst.
//
//	for i := range x {
//		dst[i] += scale * x[i]
//	}
func AddScaled(dst []float64, scale float64, x []float64) { addScaled(dst[:len(x)], scale, x) }

// overlapPortable keeps four sums, which wait less for each other than one would, and gather less rounding error.
func overlapPortable(scale float64, x, y []float64) float64 {
	var a, b, c, d float64
	for ; len(x) >= 4; x, y = x[4:], y[4:] {
		a += min(scale*x[0], y[0])
		b += min(scale*x[1], y[1])
		c += min(scale*x[2], y[2])
		d += min(scale*x[3], y[3])
	}
	for i := range x {
		a += min(scale*x[i], y[i])
	}
	return (a + b) + (c + d)
}

// similaritiesPortable leaves each sum to the active path.
func similaritiesPortable(dst, x []float64, xTotal float64, y, totals []float64, chosen []int32) {
	for n, k := range chosen {
		dst[n] = Overlap(totals[k]/xTotal, x, y[int(k)*len(x):]) / totals[k]
	}
}

func poolSquaresPortable(dst, image []float64, width int) (total float64) {
	for ; len(image) > 0; image = image[2*width:] {
		upper, lower := image[:width], image[width:][:width]
		for c := 0; c < width; c += 2 {
			pool := upper[c] + lower[c]
			if c+1 < width {
				pool += upper[c+1] + lower[c+1]
			}
			dst[c/2] = pool
			total += pool
		}
		dst = dst[(width+1)/2:]
	}
	return total
}

func addScaledPortable(dst []float64, scale float64, x []float64) {
	for i, value := range x {
		dst[i] += scale * value
	}
}
