package process

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/xp/xp/stages/driver"
)

// installFilter makes the calling thread and its future children report the calls in watchedCalls. It returns the
// listener, or noFile if the system refuses: the kernel is too old, or an ancestor has a listener already.
// disarmed says that setuid programs no longer gain privileges, which is the price for any user but root.
func installFilter() (listener int, disarmed bool) {
	// Since Linux 5.5, a listener can let a call go on.
	if nativeArchitecture == 0 || !kernelIsAtLeast(5, 5) {
		return noFile, false
	}
	listener, err := loadFilter()
	if err == unix.EACCES && unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == nil {
		disarmed = true
		listener, err = loadFilter()
	}
	if err != nil {
		return noFile, disarmed
	}
	return listener, disarmed
}

// kernelIsAtLeast reports whether this is that release of Linux, or a later one.
func kernelIsAtLeast(major, minor int) bool {
	var system unix.Utsname
	if unix.Uname(&system) != nil {
		return false
	}
	var hasMajor, hasMinor int
	_, err := fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &hasMajor, &hasMinor)
	return err == nil && (hasMajor > major || hasMajor == major && hasMinor >= minor)
}

func loadFilter() (int, error) {
	instructions := filterProgram()
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	load := func(flags uintptr) (int, error) {
		listener, _, failure := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
			uintptr(unsafe.Pointer(&program)))
		if failure != 0 {
			return noFile, failure
		}
		return int(listener), nil
	}
	// Without SPEC_ALLOW, older kernels take a filter for a sandbox, and slow the program down.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	// WAIT_KILLABLE_RECV (Linux 5.19) keeps signals from interrupting a call that the listener is looking at.
	listener, err := load(flags | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if err == unix.EINVAL {
		return load(flags)
	}
	return listener, err
}

// filterProgram returns the filter in classic BPF.
func filterProgram() []unix.SockFilter {
	// Offsets in the kernel's seccomp_data. On both architectures an argument's low half comes first.
	const (
		numberOffset       = 0
		architectureOffset = 4
		argumentsOffset    = 16
	)
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(test uint16, value uint32, count uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: count}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	allow := answer(unix.SECCOMP_RET_ALLOW)
	notify := answer(unix.SECCOMP_RET_USER_NOTIF)

	program := []unix.SockFilter{
		// A 32-bit program numbers its calls otherwise, so the listener is told of them all.
		load(architectureOffset),
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: nativeArchitecture, Jt: 1},
		notify,
		// io_uring opens files unseen. Programs do without it, as they must in Docker.
		load(numberOffset),
		skipUnless(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, 1),
		answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)),
		// For restartAfterChildren.
		skipUnless(unix.BPF_JEQ, unix.SYS_RT_SIGACTION, 4),
		load(argumentsOffset),
		skipUnless(unix.BPF_JEQ, uint32(unix.SIGCHLD), 1),
		notify,
		allow,
	}
	for _, number := range slices.Sorted(maps.Keys(watchedCalls)) {
		call := watchedCalls[number]
		if call.op != driver.OpStat || call.flags == none {
			program = append(program, skipUnless(unix.BPF_JEQ, number, 1), notify)
			continue
		}
		// With AT_EMPTY_PATH it is fstat, which the C library calls on every file that it has opened: nothing new.
		program = append(program,
			skipUnless(unix.BPF_JEQ, number, 4),
			load(argumentsOffset+8*uint32(call.flags)),
			skipUnless(unix.BPF_JSET, unix.AT_EMPTY_PATH, 1),
			allow,
			notify)
	}
	return append(program, allow)
}
