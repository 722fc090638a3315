//go:build !amd64 && !arm64

package kernel

func saturateRootVector([]float32, []float64, []float64, *Saturation) int             { return 0 }
func saturateTanhVector([]float32, []float64, []float64, *Saturation, *tanhTerms) int { return 0 }
