//go:build !linux

package process

// CanObserve reports whether a program's accesses could be reported.
func CanObserve() bool { return false }

// Writing returns the files that it has open for writing. Only Linux tells.
func (l Leftover) Writing() []string { return nil }
