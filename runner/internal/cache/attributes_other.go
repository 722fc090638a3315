//go:build !linux

package cache

// hasAttributes reports whether a folder may have extended attributes, which only Linux is asked about.
func hasAttributes(string) bool { return true }
