package kernel

// In both, count and groups are not 0.

//go:noescape
func blendBytesVector(dst *float64, rows *uint8, width int, weights *float64, count, groups int)

//go:noescape
func blendFloatsVector(dst, rows *float64, width int, weights *float64, count, groups int)
