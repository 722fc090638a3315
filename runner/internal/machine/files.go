package machine

import (
	"os"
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

// SameFile reports whether two paths lead to one file or folder, which exists.
func SameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}
