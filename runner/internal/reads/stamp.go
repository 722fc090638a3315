package reads

import "fmt"

// form is what is at a path.
type form uint8

const (
	formMissing    form = iota
	formUnreadable      // a folder above it may not be entered
	formFile
	formFolder
	formLink
	formSpecial // a device, a socket or a pipe
)

// stamp is a path's metadata. While it stays the same, so does the content.
type stamp struct {
	form       form
	executable bool
	size       int64
	inode      uint64
	modified   int64 // in nanoseconds since 1970
	changed    int64 // which a new hard link or a chmod alters too
}

// sameVersion reports whether two stamps are of one file that has not been written in between.
func (s stamp) sameVersion(other stamp) bool {
	other.changed = s.changed
	return s == other
}

// stampPrefix starts a state that a journal holds in place of one that would take time to find.
const stampPrefix = "stamp:"

func (s stamp) state() string {
	return fmt.Sprintf("%s%d:%d:%d:%d", stampPrefix, s.form, s.size, s.inode, s.modified)
}
