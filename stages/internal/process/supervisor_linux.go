package process

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A supervisor is xp's own executable, started again under one of these names. It runs one program at a time.
// As a subreaper it inherits every orphan, so all that a program started are among its descendants, whatever groups
// and sessions they made. It outlives xp just long enough to kill them.
const (
	plainSupervisor    = "xp-supervisor"
	watchingSupervisor = "xp-supervisor-watching"
)

// Requests arrive on a socket. Orders to stop arrive on standard input, whose end means that xp has gone.
const (
	socketDescriptor = 3
	orderTerminate   = 'T'
	orderKill        = 'K'
)

// init turns the process into a supervisor before main can run, so that any program which imports xp can be one.
func init() {
	if len(os.Args) == 1 && (os.Args[0] == plainSupervisor || os.Args[0] == watchingSupervisor) {
		new(supervisor).run(os.Args[0] == watchingSupervisor)
	}
}

type supervisor struct {
	mutex    sync.Mutex // held while a program starts, so that no signal misses it
	stopping bool       // no program may start any more
}

// run never returns.
func (s *supervisor) run(watching bool) {
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		syscall.Exit(1)
	}
	// A batch system signals every process of a job, and xp decides what follows. The signals are caught,
	// because programs would inherit their being ignored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP)
	syscall.CloseOnExec(socketDescriptor)
	go s.serve(os.NewFile(socketDescriptor, "socket"), watching)

	order := make([]byte, 1)
	for {
		_, err := os.Stdin.Read(order)
		s.mutex.Lock()
		s.stopping = true
		s.mutex.Unlock()
		switch {
		case err != nil:
			killDescendants()
			syscall.Exit(0)
		case order[0] == orderKill:
			killDescendants()
		default:
			terminateDescendants()
		}
	}
}

// serve runs programs until the socket closes.
func (s *supervisor) serve(socket *os.File, watching bool) {
	// The filter belongs to this thread and its children. The others stay free to read /proc when xp has gone.
	runtime.LockOSThread()
	listener := noFile
	disarmed := false
	if watching {
		listener, disarmed = installFilter()
	}
	err := send(socket, []string{strconv.FormatBool(disarmed)}, listener)
	if listener != noFile {
		unix.Close(listener)
	}
	var turns yielder
	for err == nil {
		turns.yieldIfDue()
		err = s.serveOne(socket)
	}
	select {} // the thread's end would kill the program; run ends the process
}

func (s *supervisor) serveOne(socket *os.File) error {
	request, output, err := receive(socket)
	if err != nil {
		return err
	}
	pid, err := s.start(request, output)
	unix.Close(output)
	if err != nil {
		failure := syscall.EINVAL
		errors.As(err, &failure)
		return send(socket, encodeReply(failure, 0), noFile)
	}
	status := reapUntil(pid)
	if hasChildren() {
		if status == 0 {
			offerLeftovers(socket)
		}
		s.reapLeftovers()
	}
	return send(socket, encodeReply(0, status), noFile)
}

func (s *supervisor) start(request []string, output int) (pid int, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stopping {
		return 0, syscall.ECANCELED
	}
	const nothing = 1 // the supervisor's own output is /dev/null, which is open for reading too
	folder, arguments, environment := decodeRequest(request)
	return syscall.ForkExec(arguments[0], arguments, &syscall.ProcAttr{
		Dir:   folder,
		Env:   environment,
		Files: []uintptr{nothing, uintptr(output), uintptr(output)},
		// In a group of its own, the program's `kill 0` spares the supervisor.
		Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	})
}

// reapUntil collects the children that end, until that one has or none is left.
func reapUntil(pid int) syscall.WaitStatus {
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, syscall.WALL, nil)
		if err == syscall.ECHILD || err == nil && ended == pid {
			return status
		}
	}
}

func hasChildren() bool {
	_, err := syscall.Wait4(-1, nil, syscall.WALL|syscall.WNOHANG, nil)
	return err != syscall.ECHILD
}

// offerLeftovers lets xp look at the leftovers, and wait for some of them. If xp has gone, the next message finds out.
func offerLeftovers(socket *os.File) {
	if send(socket, []string{leftoversMessage}, noFile) == nil {
		_, _, _ = receive(socket)
	}
}

// reapLeftovers ends what the program left running, which could otherwise change an output while it is stored.
func (s *supervisor) reapLeftovers() {
	const nobody = 0
	if s.isStopping() { // they have had SIGTERM, and xp keeps the time
		reapUntil(nobody)
		return
	}

	reaped := make(chan struct{})
	var stopper sync.WaitGroup
	stopper.Go(func() {
		terminateDescendants()
		select {
		case <-reaped:
		case <-time.After(leftoverGrace):
			// A batch system's signal may have ended the program just before xp's order came. Then the grace applies.
			if !s.isStopping() {
				killDescendants()
			}
		}
	})
	reapUntil(nobody)
	close(reaped)
	stopper.Wait()
}

func (s *supervisor) isStopping() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.stopping
}

func terminateDescendants() {
	for _, pid := range descendants(os.Getpid()) {
		// Both fail only if it has ended, or is not ours to signal.
		_ = syscall.Kill(pid, syscall.SIGTERM)
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
}

func killDescendants() {
	killAll(func() []int { return descendants(os.Getpid()) })
}
