package machine

import (
	"io/fs"
	"syscall"
	"time"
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
