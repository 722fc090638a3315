//go:build unix

package process

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// group is a program and the descendants that stay in its process group.
type group struct {
	cmd        *exec.Cmd
	guard      *exec.Cmd // kills the group if xp dies
	terminated atomic.Bool
	killed     atomic.Bool
}

func startGroup(program Program, output *os.File) (running, error) {
	cmd := unwatched(program, output)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{cmd: cmd, guard: startGuard(cmd.Process.Pid)}, nil
}

// startGuard starts a shell that kills a process group when its input ends, which xp's death alone brings about.
// It is a precaution: it returns nil if that fails, and the program runs on.
func startGuard(group int) *exec.Cmd {
	guard := exec.Command("/bin/sh", "-c", `read line; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of the reach of Ctrl-C
	if _, err := guard.StdinPipe(); err != nil || guard.Start() != nil {
		return nil
	}
	return guard
}

func (g *group) wait(onLeftovers func(Leftovers)) error {
	err := waitFor(g.cmd)
	if err == nil && !g.terminated.Load() && g.signal(0) {
		onLeftovers(g.leftovers)
	}
	if !g.terminated.Load() && g.signal(syscall.SIGTERM) {
		killer := time.AfterFunc(leftoverGrace, g.kill)
		defer killer.Stop()
	}
	for g.signal(0) && !g.killed.Load() {
		time.Sleep(10 * time.Millisecond)
	}
	return err
}

// leftovers lists the members of the group.
func (g *group) leftovers() (left []Leftover, known bool) {
	table, err := exec.Command("/bin/ps", "-A", "-o", "pgid=", "-o", "stat=", "-o", "pid=", "-o", "ppid=",
		"-o", "ucomm=").Output()
	if err != nil {
		return nil, !g.signal(0)
	}
	for line := range strings.Lines(string(table)) {
		var group int
		var state string
		var member Leftover
		_, err := fmt.Sscan(line, &group, &state, &member.PID, &member.Parent, &member.Name)
		if err == nil && group == g.cmd.Process.Pid && !strings.HasPrefix(state, "Z") {
			left = append(left, member)
		}
	}
	return left, true
}

func (g *group) terminate() {
	g.terminated.Store(true)
	g.signal(syscall.SIGTERM)
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	g.killed.Store(true)
}

func (g *group) release() {
	if g.guard != nil {
		_ = g.guard.Process.Kill()
		_ = g.guard.Wait() // it reports the kill
	}
}

// signal reports whether any process was left to receive the signal.
func (g *group) signal(signal syscall.Signal) bool {
	return syscall.Kill(-g.cmd.Process.Pid, signal) == nil
}
