package machine

import (
	"io/fs"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// IdentityOf returns a file's identity.
func IdentityOf(info fs.FileInfo) FileIdentity {
	stat := info.Sys().(*syscall.Stat_t)
	return FileIdentity{
		Device:  uint64(stat.Dev),
		Inode:   stat.Ino,
		Links:   uint64(stat.Nlink),
		Changed: time.Unix(stat.Ctim.Unix()),
	}
}

var inMemory sync.Map // whether a device is a tmpfs

// TimesFollowEdits reports whether every edit of a file on that device moves its change time.
// On a tmpfs, such as /dev/shm, a write through a memory map may not.
func TimesFollowEdits(path string, device uint64) bool {
	known, found := inMemory.Load(device)
	if !found {
		var system unix.Statfs_t
		if unix.Statfs(path, &system) != nil {
			return false
		}
		known = system.Type == unix.TMPFS_MAGIC || system.Type == unix.RAMFS_MAGIC || system.Type == unix.HUGETLBFS_MAGIC
		inMemory.Store(device, known)
	}
	return !known.(bool)
}
