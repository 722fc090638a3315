package process

import (
	"os"
	"os/exec"
	"strconv"
)

// tree is a program and every process that it starts.
type tree struct{ cmd *exec.Cmd }

func start(program Program, output *os.File) (running, error) {
	cmd := unwatched(program, output)
	return tree{cmd}, cmd.Start()
}

func (t tree) wait() error { return waitFor(t.cmd) }

// terminate kills, since Windows has no way to ask a console program to end.
func (t tree) terminate() { t.kill() }

func (t tree) kill() {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(t.cmd.Process.Pid)).Run() != nil {
		_ = t.cmd.Process.Kill() // it fails only if the program has ended
	}
}

func (t tree) release() {}
