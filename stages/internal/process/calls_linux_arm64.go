package process

import (
	"golang.org/x/sys/unix"

	"github.com/xp/xp/stages/driver"
)

const nativeArchitecture = unix.AUDIT_ARCH_AARCH64

var architectureCalls = map[uint32]call{
	unix.SYS_NEWFSTATAT: followsLinks(driver.OpStat, relativeTo(0), 3),
	unix.SYS_RENAMEAT:   moves(driver.OpReplace, relativeTo(0), relativeTo(2)),
}
