package command

import (
	"os/exec"
	"strconv"
)

const shellProgram = "sh"

// group is a command's shell and every process that it starts.
type group struct{ shell *exec.Cmd }

func startGroup(cmd *exec.Cmd) (*group, error) { return &group{cmd}, cmd.Start() }

// stop kills the shell's tree of processes, or failing that the shell.
func (g *group) stop() {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(g.shell.Process.Pid)).Run() != nil {
		_ = g.shell.Process.Kill() // it fails only if the shell has ended
	}
}

func (g *group) close() {}
