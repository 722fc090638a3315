//go:build !unix

package digest

import (
	"io"
	"os"
	"time"
)

// SmallFile is a file that is open for one read.
type SmallFile struct{ file *os.File }

// OpenSmall opens a file. The caller closes it.
func OpenSmall(path string) (SmallFile, error) {
	file, err := os.Open(path)
	return SmallFile{file}, err
}

// Stat returns the file's size, and when it was last changed.
func (f SmallFile) Stat() (size int64, changed time.Time, err error) {
	info, err := f.file.Stat()
	if err != nil {
		return 0, time.Time{}, err
	}
	return info.Size(), info.ModTime(), nil
}

// Read returns the start of the file, in buffer. A system may give less than it has, so check it against a hash.
func (f SmallFile) Read(buffer []byte) ([]byte, error) {
	size, err := f.file.Read(buffer)
	if err == io.EOF {
		err = nil
	}
	return buffer[:size], err
}

// Close closes the file, which has nothing to flush.
func (f SmallFile) Close() { _ = f.file.Close() }
