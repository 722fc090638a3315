package cache

import (
	"io/fs"
	"syscall"
	"time"
)

// identity returns what no program can put back after it edits a file.
func identity(info fs.FileInfo) (device, inode uint64, changed time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return uint64(stat.Dev), stat.Ino, time.Unix(stat.Ctim.Unix())
}
