//go:build !unix

package kernel

import "testing"

// betweenFences has no fences here. The assembly is the same on every system, so the others check its bounds.
func betweenFences(_ *testing.T, size int) []byte { return make([]byte, size) }
