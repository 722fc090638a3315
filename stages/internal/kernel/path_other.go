//go:build !amd64 && !arm64

package kernel

// Paths returns the paths that this processor can take.
func Paths() []Path { return []Path{Portable} }
