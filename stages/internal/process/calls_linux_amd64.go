package process

import (
	"golang.org/x/sys/unix"

	"github.com/xp/xp/stages/driver"
)

const nativeArchitecture = unix.AUDIT_ARCH_X86_64

var architectureCalls = map[uint32]call{
	unix.SYS_NEWFSTATAT: followsLinks(driver.OpStat, relativeTo(0), 3),
	unix.SYS_RENAMEAT:   moves(driver.OpReplace, relativeTo(0), relativeTo(2)),

	// The calls that newer architectures never had.
	unix.SYS_OPEN:     opens(plain(0), 1),
	unix.SYS_CREAT:    followsLinks(driver.OpReplace, plain(0), none),
	unix.SYS_STAT:     followsLinks(driver.OpStat, plain(0), none),
	unix.SYS_ACCESS:   followsLinks(driver.OpProbe, plain(0), none),
	unix.SYS_GETDENTS: followsLinks(driver.OpList, place{0, none}, none),
	unix.SYS_LSTAT:    onLinkItself(driver.OpStat, plain(0)),
	unix.SYS_READLINK: onLinkItself(driver.OpProbe, plain(0)),
	unix.SYS_MKDIR:    onLinkItself(driver.OpMkdir, plain(0)),
	unix.SYS_MKNOD:    onLinkItself(driver.OpReplace, plain(0)),
	unix.SYS_RMDIR:    onLinkItself(driver.OpReplace, plain(0)),
	unix.SYS_UNLINK:   onLinkItself(driver.OpReplace, plain(0)),
	unix.SYS_SYMLINK:  onLinkItself(driver.OpReplace, plain(1)),
	unix.SYS_RENAME:   moves(driver.OpReplace, plain(0), plain(1)),
	unix.SYS_LINK:     moves(driver.OpRead, plain(0), plain(1)),
}
