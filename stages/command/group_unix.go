//go:build unix

package command

import (
	"os/exec"
	"syscall"
	"time"
)

const shellProgram = "/bin/sh"

// group is a command's shell and every process that it starts.
type group struct {
	id    int
	untie func()
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{cmd.Process.Pid, tieToThisProcess(cmd.Process.Pid)}, nil
}

// signal reports whether any process was left to receive the signal.
func (g *group) signal(signal syscall.Signal) bool { return syscall.Kill(-g.id, signal) == nil }

// stop asks the processes to end, and kills those that have not after the grace period.
func (g *group) stop() {
	g.signal(syscall.SIGTERM)
	for deadline := time.Now().Add(grace); g.signal(0) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	g.signal(syscall.SIGKILL)
}

// close kills what the shell left in the background, which could otherwise change an output while it is stored.
func (g *group) close() {
	g.signal(syscall.SIGKILL)
	g.untie()
}
