package kernel

// In both of these, n is a multiple of saturateLanes, and not 0.

//go:noescape
func saturateRootAssembly(dst *float32, src, factors *float64, n int, saturation *float64)

//go:noescape
func saturateTanhAssembly(dst *float32, src, factors *float64, n int, saturation, terms *float64)
