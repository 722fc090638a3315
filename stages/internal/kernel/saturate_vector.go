//go:build amd64 || arm64

package kernel

// Each of these does as many whole groups of values as there are, and returns how many values that was.

func saturateRootVector(dst []float32, src, factors []float64, s *Saturation) int {
	n := wholeGroups(len(dst), saturateLanes)
	if n > 0 {
		saturateRootAssembly(&dst[0], &src[0], &factors[0], n, &s.Noise)
	}
	return n
}

func saturateTanhVector(dst []float32, src, factors []float64, s *Saturation, terms *tanhTerms) int {
	n := wholeGroups(len(dst), saturateLanes)
	if n > 0 {
		saturateTanhAssembly(&dst[0], &src[0], &factors[0], n, &s.Noise, &terms.scale)
	}
	return n
}
