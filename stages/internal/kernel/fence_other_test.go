//go:build !unix

package kernel

// betweenFences has no fences here. The assembly is the same on every system, so the others check its bounds.
func (r *trial) betweenFences(size int) []byte { return make([]byte, size) }
