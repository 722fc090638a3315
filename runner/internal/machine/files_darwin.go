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
		Changed: time.Unix(stat.Ctimespec.Unix()),
	}
}

// TimesFollowEdits reports whether every edit of a file on that device moves its change time.
func TimesFollowEdits(path string, device uint64) bool { return true }

var remoteDevices sync.Map // whether each device is another machine's

func mayBeRemote(path string, device uint64) bool {
	if remote, found := remoteDevices.Load(device); found {
		return remote.(bool)
	}
	var system unix.Statfs_t
	remote := unix.Statfs(path, &system) != nil || system.Flags&unix.MNT_LOCAL == 0
	remoteDevices.Store(device, remote)
	return remote
}
