package digest

import (
	"io/fs"
	"os"
	"syscall"
)

// OpenFile is os.OpenFile for regular files. On those, O_NONBLOCK does nothing but spare the four system calls with
// which package os would set and clear it. That is a third of the cost of reading a small file.
func OpenFile(path string, flag int, permissions fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag|syscall.O_NONBLOCK, permissions)
}

// SumFile reads a file, and returns its hash.
func SumFile(path string) (Hash, error) {
	file, err := OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return Hash{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Hash{}, err
	}
	return SumReader(file, info.Size())
}
