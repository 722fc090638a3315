//go:build unix

package process

import (
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

// group is a program and the descendants that stay in its process group.
type group struct {
	cmd        *exec.Cmd
	terminated atomic.Bool
	killed     atomic.Bool
}

func start(program Program, output *os.File) (running, error) {
	cmd := unwatched(program, output)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return &group{cmd: cmd}, cmd.Start()
}

func (g *group) wait() error {
	err := waitFor(g.cmd)
	if !g.terminated.Load() && g.signal(syscall.SIGTERM) {
		defer time.AfterFunc(leftoverGrace, g.kill).Stop()
	}
	for g.signal(0) && !g.killed.Load() {
		time.Sleep(10 * time.Millisecond)
	}
	return err
}

func (g *group) terminate() {
	g.terminated.Store(true)
	g.signal(syscall.SIGTERM)
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	g.killed.Store(true)
}

func (g *group) release() {}

// signal reports whether any process was left to receive the signal.
func (g *group) signal(signal syscall.Signal) bool {
	return syscall.Kill(-g.cmd.Process.Pid, signal) == nil
}
