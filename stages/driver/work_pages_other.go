//go:build !linux

package driver

// PreferHugePages does nothing here; on Linux it spares a large new slice most of its page faults.
func PreferHugePages([]byte) {}
