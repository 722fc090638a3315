//go:build unix

package digest

import (
	"time"

	"golang.org/x/sys/unix"
)

// SmallFile is a file that is open for one read. A run in which nothing has changed does little else than read small
// files, and an os.File would double the cost of each.
type SmallFile struct{ descriptor int }

// OpenSmall opens a file. The caller closes it.
func OpenSmall(path string) (SmallFile, error) {
	for {
		descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		if err != unix.EINTR {
			return SmallFile{descriptor}, err
		}
	}
}

// Stat returns the file's size, and when it was last changed.
func (f SmallFile) Stat() (size int64, changed time.Time, err error) {
	var info unix.Stat_t
	err = unix.Fstat(f.descriptor, &info)
	return info.Size, time.Unix(info.Mtim.Unix()), err
}

// Read returns the start of the file, in buffer. A system may give less than it has, so check it against a hash.
func (f SmallFile) Read(buffer []byte) ([]byte, error) {
	for {
		size, err := unix.Read(f.descriptor, buffer)
		if err != unix.EINTR {
			return buffer[:max(size, 0)], err
		}
	}
}

// Close closes the file, which has nothing to flush.
func (f SmallFile) Close() { _ = unix.Close(f.descriptor) }
