package process

import (
	"bytes"
	"encoding/binary"
	"os"
	"strconv"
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

// listener tells an observer of the calls that one supervisor's programs make, and lets them go on.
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

func (l *listener) attach(observer driver.Observer) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.observer = observer
	l.setuid = ""
}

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

func (l *listener) flagsOf(call call) uint64 {
	if call.flags == none {
		return 0
	}
	flags := l.current.arguments[call.flags]
	if call.indirect && l.readMemory(flags, l.buffer[:8]) == nil {
		return binary.NativeEndian.Uint64(l.buffer[:])
	}
	return flags
}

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

// pathAt returns the absolute path that the current call has at a place.
func (l *listener) pathAt(at place, op driver.Op) (string, error) {
	var path string
	if at.path != none {
		var err error
		path, err = l.readString(l.current.arguments[at.path])
		if err != nil || strings.HasPrefix(path, "/") {
			return l.withoutSelf(path), err
		}
		if path == "" && op != driver.OpExec {
			return "", unix.ENOENT
		}
	}
	base := "cwd"
	if at.folder != none && int32(l.current.arguments[at.folder]) != unix.AT_FDCWD {
		base = "fd/" + strconv.Itoa(int(int32(l.current.arguments[at.folder])))
	}
	size, err := unix.Readlink("/proc/"+strconv.Itoa(l.ID())+"/"+base, l.buffer[:])
	switch {
	case err != nil:
		return "", err
	case path == "":
		return string(l.buffer[:size]), nil
	}
	return string(l.buffer[:size]) + "/" + path, nil
}

// withoutSelf rewrites a path that goes through the caller's own descriptors, which mean others in xp.
func (l *listener) withoutSelf(path string) string {
	for _, prefix := range []string{"/proc/self/fd/", "/dev/fd/"} {
		rest, found := strings.CutPrefix(path, prefix)
		if !found {
			continue
		}
		if descriptor, below, found := strings.Cut(rest, "/"); found {
			if folder, err := os.Readlink("/proc/" + strconv.Itoa(l.ID()) + "/fd/" + descriptor); err == nil {
				return folder + "/" + below
			}
		}
	}
	return path
}

// readString reads in short pieces that cross no page, since the next page may not be mapped.
func (l *listener) readString(address uint64) (string, error) {
	const pageSize = 4096
	const pieceSize = 256
	for filled := 0; filled < len(l.buffer); {
		next := address + uint64(filled)
		size := min(pieceSize, pageSize-int(next%pageSize), len(l.buffer)-filled)
		piece := l.buffer[filled : filled+size]
		if err := l.readMemory(next, piece); err != nil {
			return "", err
		}
		if end := bytes.IndexByte(piece, 0); end >= 0 {
			return string(l.buffer[:filled+end]), nil
		}
		filled += size
	}
	return "", unix.ENAMETOOLONG
}

func (l *listener) readMemory(address uint64, into []byte) error {
	local, remote := vectors(address, into)
	_, err := unix.ProcessVMReadv(l.ID(), local, remote, 0)
	return err
}

// vectors pairs bytes of xp with as many at an address of the caller.
func vectors(address uint64, ours []byte) ([]unix.Iovec, []unix.RemoteIovec) {
	local := []unix.Iovec{{Base: &ours[0]}}
	local[0].SetLen(len(ours))
	return local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(ours)}}
}

// ID returns the thread that makes the current call.
func (l *listener) ID() int { return int(l.current.thread) }

// Lineage returns the names of that thread's program and of its ancestors, up to the supervisor.
func (l *listener) Lineage() []string {
	var names []string
	for pid := l.ID(); pid != l.supervisor; {
		process, alive := statusOf(pid)
		if !alive {
			break
		}
		names = append(names, process.name)
		pid = process.parent
	}
	return names
}
