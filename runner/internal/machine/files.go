package machine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// FileIdentity is what the system knows of a file, and no program can put back after it edits that file.
// It is zero where the system does not say.
type FileIdentity struct {
	Device, Inode, Links uint64
	Changed              time.Time
}

// MakeReadOnly takes away the permission to write a file. On Windows it does nothing, since a read-only file could
// not be replaced there.
func MakeReadOnly(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm()&0o555)
}

// RemoveAll is os.RemoveAll that also removes what a program has left in read-only folders.
func RemoveAll(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// A folder is visited before it is listed, so this also reaches into those that could not be read.
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second try reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(path)
}

// SameFile reports whether two paths lead to one file or folder, which exists.
func SameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}
