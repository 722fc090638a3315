package kernel

//go:generate go run -C asm ./blend -out ../blend_amd64.s -stubs ../blend_stubs_amd64.go -pkg kernel

// blendLanes is the number of columns that the vector forms of [Blend] take at a time.
const blendLanes = 8

// Blend moves the first row of a picture towards each of the following rows, by that row's weight. Unlike a plain
// weighted sum, this leaves a flat area exactly flat. Rows are as long as dst. Every path gives the same bits.
//
//	for x := range dst {
//		dst[x] = rows[x]
//		for k, weight := range weights {
//			dst[x] += (rows[(k+1)*len(dst)+x] - rows[x]) * weight
//		}
//	}
func Blend[T uint8 | float64](dst []float64, rows []T, weights []float64) {
	width := len(dst)
	rows = rows[:(len(weights)+1)*width]
	done := 0
	if groups := width / blendLanes; active != Portable && groups > 0 && len(weights) > 0 {
		switch rows := any(rows).(type) {
		case []uint8:
			blendBytesVector(&dst[0], &rows[0], width, &weights[0], len(weights), groups)
			done = groups * blendLanes
		case []float64:
			blendFloatsVector(&dst[0], &rows[0], width, &weights[0], len(weights), groups)
			done = groups * blendLanes
		}
	}
	blendPortable(dst[done:], rows[done:], width, weights)
}

func blendPortable[T uint8 | float64](dst []float64, rows []T, width int, weights []float64) {
	first := rows[:len(dst)]
	for x, value := range first {
		dst[x] = float64(value)
	}
	for k, weight := range weights {
		for x, value := range rows[(k+1)*width:][:len(dst)] {
			distance := float64(value) - float64(first[x])
			dst[x] += float64(distance * weight) // the conversion forbids a fused multiply-add
		}
	}
}
