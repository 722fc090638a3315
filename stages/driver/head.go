package driver

import (
	"io"
	"os"
)

// HeadOf returns up to size bytes from the start of a file, or as much as can be read of it.
// It returns "" for anything but a regular file, since opening a pipe could wait for ever.
func HeadOf(path string, size int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return string(head)
}
