package process

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"
)

// restartAfterChildren adds SA_RESTART to the handler of SIGCHLD that the current call is about to install.
//
// A signal can interrupt a call that waits for the listener. If its handler lacks SA_RESTART, the call fails with
// EINTR, which programs do not expect of stat: in dash, `job & test -d /usr` would now and then find no /usr.
// SIGCHLD is the one signal that ordinary programs get unasked, and the calls that wait for it (poll, sigsuspend) are
// never restarted. Other signals are left alone, since programs count on them to end a read that blocks.
func (l *listener) restartAfterChildren() {
	// The kernel's sigaction starts with the handler and the flags. C libraries pass a copy of the program's own.
	const (
		flagsOffset   = 8
		restartFlag   = 0x10000000 // SA_RESTART
		ignoreHandler = 1          // SIG_IGN, which follows SIG_DFL
	)
	address := l.current.arguments[1]
	action := l.buffer[:16]
	if address == 0 || l.readMemory(address, action) != nil {
		return
	}
	handler := binary.NativeEndian.Uint64(action)
	flags := binary.NativeEndian.Uint64(action[flagsOffset:])
	if handler <= ignoreHandler || flags&restartFlag != 0 {
		return
	}
	binary.NativeEndian.PutUint64(action[flagsOffset:], flags|restartFlag)
	if l.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&l.current.id)) { // the caller still waits
		local, remote := vectors(address+flagsOffset, action[flagsOffset:])
		_, _ = unix.ProcessVMWritev(l.ID(), local, remote, 0) // if it fails, the handler stays as it is
	}
}
