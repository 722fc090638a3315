package process

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// connection is xp's end of a supervisor.
type connection struct {
	cmd      *exec.Cmd
	socket   *os.File
	orders   *os.File
	listener *listener   // nil if its programs are not watched
	unusable atomic.Bool // it was told to stop, or has died
}

// pool holds the supervisors that are idle. Starting one takes milliseconds, and a short command less than one.
type pool struct {
	name  string
	mutex sync.Mutex
	idle  []*connection
}

var (
	plainPool    = &pool{name: plainSupervisor}
	watchingPool = &pool{name: watchingSupervisor}
	// filterRefused is set once the system has refused a filter, which it would do again.
	filterRefused atomic.Bool
)

func start(program Program, output *os.File) (running, error) {
	request, err := encodeRequest(program)
	if err != nil {
		return nil, err
	}
	for {
		supervisor, fresh, err := takeSupervisor(program)
		if err != nil { // there is no /proc, say
			return startGroup(program, output)
		}
		if supervisor.listener != nil {
			supervisor.listener.attach(program.Observer)
		}
		err = send(supervisor.socket, request, int(output.Fd()))
		if err == nil {
			return supervisor, nil
		}
		supervisor.unusable.Store(true) // it died while it was idle
		supervisor.release()
		if fresh {
			return nil, err
		}
	}
}

// CanObserve reports whether a program's accesses could be reported. It may start the supervisor that would do so.
func CanObserve() bool { return canObserve() }

var canObserve = sync.OnceValue(func() bool {
	supervisor, _, err := takeWatching()
	if err == nil {
		supervisor.release()
	}
	return err == nil
})

// takeSupervisor returns one that watches if the program's observer wants that and the system allows it.
func takeSupervisor(program Program) (supervisor *connection, fresh bool, err error) {
	if program.Observer == nil || !program.Observer.Watch(!filterRefused.Load()) {
		return plainPool.take()
	}
	supervisor, fresh, err = takeWatching()
	if errors.Is(err, errFilterRefused) {
		program.Observer.Watch(false)
		return plainPool.take()
	}
	return supervisor, fresh, err
}

var errFilterRefused = errors.New("the system has refused the filter")

func takeWatching() (supervisor *connection, fresh bool, err error) {
	supervisor, fresh, err = watchingPool.take()
	if err != nil || supervisor.listener != nil {
		return supervisor, fresh, err
	}
	filterRefused.Store(true)
	supervisor.close() // it may have given up setuid programs for the filter's sake
	return nil, false, errFilterRefused
}

func (p *pool) take() (supervisor *connection, fresh bool, err error) {
	p.mutex.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		supervisor = p.idle[last]
		p.idle = p.idle[:last]
	}
	p.mutex.Unlock()
	if supervisor != nil {
		return supervisor, false, nil
	}
	supervisor, err = startSupervisor(p.name)
	return supervisor, true, err
}

func (p *pool) put(supervisor *connection) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, supervisor)
}

func startSupervisor(name string) (*connection, error) {
	devNull, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer devNull.Close()
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	theirOrders, orders, err := os.Pipe()
	if err != nil {
		ours.Close()
		return nil, err
	}
	defer theirOrders.Close()

	cmd := &exec.Cmd{
		Path:       "/proc/self/exe", // which works even if the file has been replaced
		Args:       []string{name},
		Env:        []string{"GOMAXPROCS=2"},
		Dir:        "/",
		Stdin:      theirOrders,
		Stdout:     devNull,
		Stderr:     devNull,
		ExtraFiles: []*os.File{theirs},
		// Without a terminal, Ctrl-C reaches xp alone, and a program that asks for a password fails at once.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	supervisor := &connection{cmd: cmd, socket: ours, orders: orders}
	err = cmd.Start()
	if err == nil {
		theirs.Close() // so that the supervisor's death ends the wait
		err = supervisor.awaitGreeting()
	}
	if err != nil {
		supervisor.close()
		return nil, err
	}
	return supervisor, nil
}

// socketPair returns an end for Go's poller, and one that blocks.
func socketPair() (ours, theirs *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	_ = unix.SetNonblock(ends[0], true) // an end that blocks works too
	return os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket"), nil
}

func (c *connection) awaitGreeting() error {
	greeting, file, err := receive(c.socket)
	if err == nil && file != noFile {
		c.listener = startListener(file, c.cmd.Process.Pid, greeting[0] == "true")
	}
	return err
}

func (c *connection) wait(onLeftovers func(Leftovers)) error {
	reply, _, err := receive(c.socket)
	if err == nil && reply[0] == leftoversMessage {
		onLeftovers(c.leftovers)
		_ = send(c.socket, []string{leftoversMessage}, noFile) // if the supervisor has died, no reply comes
		reply, _, err = receive(c.socket)
	}
	if err != nil {
		c.unusable.Store(true)
		killAll(func() []int { return sessionMembers(c.cmd.Process.Pid) })
		return errors.New("was stopped, because the process that supervised it was killed")
	}
	failure, status := decodeReply(reply)
	if failure != 0 {
		return &StartError{failure}
	}
	if c.listener == nil {
		return exitError(status, "")
	}
	return exitError(status, c.listener.disarmedProgram())
}

func (c *connection) terminate() { c.order(orderTerminate) }
func (c *connection) kill()      { c.order(orderKill) }

func (c *connection) order(order byte) {
	c.unusable.Store(true)
	_, _ = c.orders.Write([]byte{order}) // if the supervisor has died, wait finds out
}

func (c *connection) release() {
	if c.listener != nil {
		c.listener.attach(nil)
	}
	switch {
	case c.unusable.Load():
		c.close()
	case c.listener != nil:
		watchingPool.put(c)
	default:
		plainPool.put(c)
	}
}

// close makes the supervisor exit, upon which its listener ends too.
func (c *connection) close() {
	c.orders.Close()
	c.socket.Close()
	_ = c.cmd.Wait() // how it ended is of no use
}
