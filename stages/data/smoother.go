package data

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// gaussian returns the weights of the offsets −r…r, out to four standard deviations. A mirrored axis repeats after
// twice its length, so weights beyond that length are folded back, and a huge sigma costs no more than the image's
// size.
func gaussian(sigma float64, length int) []float64 {
	reach := int(4*sigma + 0.5)
	if reach == 0 {
		return []float64{1}
	}
	radius := min(reach, length)
	weights, total := make([]float64, 2*radius+1), 0.0
	for offset := -reach; offset <= reach; offset++ {
		weight := math.Exp(-float64(offset*offset) / (2 * sigma * sigma))
		weights[radius+modulo(offset+length, 2*length)-length] += weight
		total += weight
	}
	floats.Scale(1/total, weights)
	return weights
}

func modulo(a, b int) int { return (a%b + b) % b }

// mirror returns the position that i stands for on an axis that is reflected at its ends: c b a | a b c | c b a.
func mirror(i, length int) int {
	i = modulo(i, 2*length)
	return min(i, 2*length-1-i)
}

// smoother convolves images of one size, on one thread. With mirrored margins, each pass runs over the whole image as
// one line.
type smoother struct {
	height, width     int
	down, across      []float64
	rowAt, columnAt   []int // what each position of a padded axis reads
	padded, convolved []float64
}

func newSmoother(height, width int, down, across []float64) *smoother {
	positions := func(length int, weights []float64) []int {
		at := make([]int, length+len(weights)-1)
		for i := range at {
			at[i] = mirror(i-len(weights)/2, length)
		}
		return at
	}
	s := &smoother{
		height:   height,
		width:    width,
		down:     down,
		across:   across,
		rowAt:    positions(height, down),
		columnAt: positions(width, across),
	}
	s.padded = make([]float64, max(height*len(s.columnAt), len(s.rowAt)*width))
	s.convolved = make([]float64, height*len(s.columnAt)-len(across)+1)
	return s
}

func (s *smoother) smooth(dst, src []float64) {
	wide := len(s.columnAt)
	for y := range s.height {
		line, row := s.padded[y*wide:][:wide], src[y*s.width:]
		for x, column := range s.columnAt {
			line[x] = row[column]
		}
	}
	convolve(s.convolved, s.padded, s.across, 1)
	for y, row := range s.rowAt {
		copy(s.padded[y*s.width:][:s.width], s.convolved[row*wide:])
	}
	convolve(dst, s.padded, s.down, s.width)
}

// convolve sets dst[i] to Σ weights[k]·src[i + k·step].
func convolve(dst, src, weights []float64, step int) {
	const chunk = 1024 // stays in the nearest cache for all the weights
	for from := 0; from < len(dst); from += chunk {
		part := dst[from:min(from+chunk, len(dst))]
		clear(part)
		for k, weight := range weights {
			floats.AddScaled(part, weight, src[from+k*step:][:len(part)])
		}
	}
}
