//go:build !linux

package process

// Writing returns the files that it has open for writing. Only Linux tells.
func (l Leftover) Writing() []string { return nil }
