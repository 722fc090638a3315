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

var systemTypes sync.Map // the type of file system on each device

func systemType(path string, device uint64) (magic uint32, known bool) {
	if earlier, found := systemTypes.Load(device); found {
		return earlier.(uint32), true
	}
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil {
		return 0, false
	}
	systemTypes.Store(device, uint32(system.Type))
	return uint32(system.Type), true
}

// TimesFollowEdits reports whether every edit of a file on that device moves its change time.
// On a tmpfs, such as /dev/shm, a write through a memory map may not.
func TimesFollowEdits(path string, device uint64) bool {
	magic, known := systemType(path, device)
	return known && magic != unix.TMPFS_MAGIC && magic != unix.RAMFS_MAGIC && magic != unix.HUGETLBFS_MAGIC
}

// mayBeRemote is false for the usual file systems of a machine's own disks and memory.
func mayBeRemote(path string, device uint64) bool {
	switch magic, _ := systemType(path, device); magic {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.OVERLAYFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return false
	}
	return true
}
