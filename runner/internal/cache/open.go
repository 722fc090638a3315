package cache

import (
	"io/fs"
	"os"
	"syscall"
)

// OpenFile is os.OpenFile for regular files, on which O_NONBLOCK does nothing but spare the four system calls with
// which os would set and clear it. That is a third of the cost of reading a small file.
func OpenFile(path string, flag int, permissions fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag|syscall.O_NONBLOCK, permissions)
}
