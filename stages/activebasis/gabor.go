package activebasis

import "math"

// gabor is a pair of filters that find a stroke in one direction. Each has a mean of 0 and a sum of squares of 1.
type gabor struct {
	radius       int
	cosine, sine []float64 // row by row
	across       []float64 // each tap's distance from the stroke's axis, in units of the scale; +Inf outside the disc
}

// newGabor returns the filters of orientation k. Orientation 0 is a horizontal stroke.
func newGabor(s Settings, k int) gabor {
	h := s.radius()
	size := (2*h + 1) * (2*h + 1)
	g := gabor{h, make([]float64, size), make([]float64, size), make([]float64, size)}
	sin, cos := math.Sincos(math.Pi * float64(k) / float64(s.Orientations))
	envelope := make([]float64, size)
	for i := -h; i <= h; i++ {
		for j := -h; j <= h; j++ {
			tap := g.tap(i, j)
			if i*i+j*j > h*h {
				g.across[tap] = math.Inf(1)
				continue
			}
			u, v := (float64(i)*cos+float64(j)*sin)/s.Scale, (float64(j)*cos-float64(i)*sin)/s.Scale
			envelope[tap], g.across[tap] = math.Exp(-(4*u*u+v*v)/100), math.Abs(u)
			g.cosine[tap], g.sine[tap] = envelope[tap]*math.Cos(u), envelope[tap]*math.Sin(u)
		}
	}
	offset := sum(g.cosine) / sum(envelope)
	for tap := range envelope {
		g.cosine[tap] -= offset * envelope[tap]
	}
	toUnitLength(g.cosine)
	toUnitLength(g.sine)
	return g
}

// newGabors returns the filters of every orientation.
func newGabors(s Settings) []gabor {
	gabors := make([]gabor, s.Orientations)
	for k := range gabors {
		gabors[k] = newGabor(s, k)
	}
	return gabors
}

// tap returns the position of the tap i rows below the centre and j columns to its right.
func (g gabor) tap(i, j int) int { return (i+g.radius)*(2*g.radius+1) + j + g.radius }

func sum[T float32 | float64](values []T) (total float64) {
	for _, value := range values {
		total += float64(value)
	}
	return total
}

func toUnitLength(values []float64) {
	var squares float64
	for _, value := range values {
		squares += value * value
	}
	length := math.Sqrt(squares)
	for i := range values {
		values[i] /= length
	}
}
