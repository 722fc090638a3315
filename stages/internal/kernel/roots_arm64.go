package kernel

// groups is not 0.
//
//go:noescape
func rootsVector(dst *float32, scale float64, src *float32, groups int)
