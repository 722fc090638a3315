package machine

import (
	"os"

	"github.com/gofrs/flock"
)

// NewLock returns a lock on the file at path, which it makes if need be.
// It opens the file for writing, since NFSv4 locks no other.
func NewLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}
