package cache

import (
	"strings"

	"golang.org/x/sys/unix"
)

// hasAttributes reports whether a folder has extended attributes, such as an access list that new files would inherit.
// The labels that a security module gives to every file do not count.
func hasAttributes(path string) bool {
	var names [256]byte
	size, err := unix.Llistxattr(path, names[:])
	if err != nil {
		return err != unix.ENOTSUP
	}
	for name := range strings.FieldsFuncSeq(string(names[:size]), func(c rune) bool { return c == 0 }) {
		if !strings.HasPrefix(name, "security.") {
			return true
		}
	}
	return false
}
