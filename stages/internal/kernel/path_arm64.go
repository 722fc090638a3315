package kernel

// Paths returns the paths that this processor can take, the narrowest first. Go itself needs NEON on arm64.
func Paths() []Path { return []Path{Portable, NEON} }
