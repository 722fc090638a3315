package process

import (
	"golang.org/x/sys/unix"

	"github.com/xp/xp/stages/driver"
)

const nativeArchitecture = unix.AUDIT_ARCH_X86_64

var architectureCalls = map[uint32]call{
	unix.SYS_NEWFSTATAT: follows(driver.OpStat, relativeTo(0), 3),
	unix.SYS_RENAMEAT:   moves(driver.OpReplace, relativeTo(0), relativeTo(2)),

	// The calls that newer architectures never had.
	unix.SYS_OPEN:     opens(plain(0), 1),
	unix.SYS_CREAT:    follows(driver.OpReplace, plain(0), none),
	unix.SYS_STAT:     follows(driver.OpStat, plain(0), none),
	unix.SYS_ACCESS:   follows(driver.OpProbe, plain(0), none),
	unix.SYS_GETDENTS: follows(driver.OpList, place{0, none}, none),
	unix.SYS_LSTAT:    direct(driver.OpStat, plain(0)),
	unix.SYS_READLINK: direct(driver.OpProbe, plain(0)),
	unix.SYS_MKDIR:    direct(driver.OpMkdir, plain(0)),
	unix.SYS_MKNOD:    direct(driver.OpReplace, plain(0)),
	unix.SYS_RMDIR:    direct(driver.OpReplace, plain(0)),
	unix.SYS_UNLINK:   direct(driver.OpReplace, plain(0)),
	unix.SYS_SYMLINK:  direct(driver.OpReplace, plain(1)),
	unix.SYS_RENAME:   moves(driver.OpReplace, plain(0), plain(1)),
	unix.SYS_LINK:     moves(driver.OpRead, plain(0), plain(1)),
}
