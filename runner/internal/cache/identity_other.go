//go:build !linux && !darwin

package cache

import (
	"io/fs"
	"time"
)

// identity knows no change time here, so files are always read.
func identity(fs.FileInfo) (device, inode uint64, changed time.Time) { return 0, 0, time.Time{} }
