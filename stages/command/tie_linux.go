package command

import "golang.org/x/sys/unix"

// tieToThisProcess has the kernel kill a process group if xp dies, even by SIGKILL.
//
// A parent-death signal would reach the shell alone, and not the programs that it started. But the owner of a pipe's end,
// which may be a group, can be sent any signal when the other end closes, and xp's death closes both ends in turn.
// It is a precaution: the command runs on if the system refuses it.
func tieToThisProcess(group int) (untie func()) {
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return func() {}
	}
	for _, end := range ends {
		for _, call := range [][2]int{{unix.F_SETOWN, -group}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
			_, _ = unix.FcntlInt(uintptr(end), call[0], call[1])
		}
	}
	return func() {
		unix.Close(ends[0])
		unix.Close(ends[1])
	}
}
