package process

import (
	"os"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/xp/xp/stages/driver"
)

// notification is the kernel's seccomp_notif, and response its seccomp_notif_resp.
type notification struct {
	id           uint64
	thread       uint32
	_            uint32
	number       uint32
	architecture uint32
	_            uint64
	arguments    [6]uint64
}

type response struct {
	id      uint64
	_       int64
	failure int32 // a negated error number
	flags   uint32
}

// listener tells an observer of the calls that one supervisor's programs make.
// Each call then goes on, or fails if the observer hides its path.
type listener struct {
	file       int
	supervisor int
	disarmed   bool // setuid programs gain no privileges

	mutex    sync.Mutex
	observer driver.Observer // nil between programs
	setuid   string          // a setuid program that the current one started

	// Only the listening goroutine uses these.
	current notification
	buffer  [unix.PathMax]byte
}

func startListener(file, supervisor int, disarmed bool) *listener {
	// Where the kernel has it (6.6), program and listener take turns on one processor, which halves the cost.
	_ = unix.IoctlSetInt(file, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	l := &listener{file: file, supervisor: supervisor, disarmed: disarmed}
	go l.listen()
	return l
}

// attach begins a program's turn, or with nil ends it.
func (l *listener) attach(observer driver.Observer) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.observer = observer
	l.setuid = ""
}

// disarmedProgram returns a setuid program that was started without its privileges in this turn, or "".
func (l *listener) disarmedProgram() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.setuid
}

// listen returns when the supervisor and all its descendants have ended.
func (l *listener) listen() {
	defer unix.Close(l.file)
	// Before Linux 6.11, a wait to receive outlasts the last caller. A poll does not, but is one call more.
	mustPoll := !kernelIsAtLeast(6, 11)
	var turns yielder
	for {
		if mustPoll && !l.awaitCall() {
			return
		}
		l.current = notification{}
		if !l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&l.current)) {
			// The caller has been killed or interrupted, or none is left.
			if !l.awaitCall() {
				return
			}
			continue
		}
		answer := response{id: l.current.id}
		if l.report() {
			answer.failure = -int32(unix.ENOENT)
		} else {
			answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		l.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
		turns.yieldIfDue()
	}
}

// awaitCall reports false if no call can come any more.
func (l *listener) awaitCall() bool {
	waiting := []unix.PollFd{{Fd: int32(l.file), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(waiting, -1); err == nil { // or else a signal came
			return waiting[0].Revents&unix.POLLIN != 0
		}
	}
}

// control makes a request of the kernel's listener.
func (l *listener) control(request uintptr, argument unsafe.Pointer) (succeeded bool) {
	for {
		_, _, failure := unix.Syscall(unix.SYS_IOCTL, uintptr(l.file), request, uintptr(argument))
		// A response that got lost would leave the caller waiting for ever.
		if failure != unix.EINTR {
			return failure == 0
		}
	}
}

// report tells the observer of the current call, and returns whether its path is to seem missing.
func (l *listener) report() (hide bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.observer == nil {
		return false
	}
	native := l.current.architecture == nativeArchitecture
	if native && l.current.number == unix.SYS_RT_SIGACTION {
		l.restartAfterChildren()
		return false
	}
	call, known := watchedCalls[l.current.number]
	if !known || !native {
		return l.observer.Saw(driver.Access{Op: driver.OpUnseen, Thread: l})
	}
	flags := l.flagsOf(call)
	access := driver.Access{Op: call.op, NoFollow: call.noFollow, Thread: l}
	if call.opens {
		access.Op = opOfOpen(flags)
		access.NoFollow = flags&unix.O_NOFOLLOW != 0
	} else if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		access.NoFollow = true
	}
	hide = l.reportAt(call.at, access)
	if call.makes != nowhere {
		l.reportAt(call.makes, driver.Access{Op: driver.OpReplace, NoFollow: true, Thread: l})
	}
	return hide
}

// reportAt tells the observer of the path that the current call has at a place.
func (l *listener) reportAt(at place, access driver.Access) (hide bool) {
	path, err := l.pathAt(at, access.Op)
	if err == unix.EPERM || err == unix.EACCES || err == unix.ENOSYS { // the program may not be looked into
		return l.observer.Saw(driver.Access{Op: driver.OpUnseen, Thread: l})
	}
	if err != nil || !strings.HasPrefix(path, "/") { // the call will fail, or is about a pipe or a socket
		return false
	}
	if access.Op == driver.OpExec && l.disarmed {
		if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeSetuid != 0 {
			l.setuid = path
		}
	}
	access.Path = path
	return l.observer.Saw(access)
}
