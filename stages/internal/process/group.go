package process

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// unwatched returns the command that runs a program where its accesses cannot be reported.
func unwatched(program Program, output *os.File) *exec.Cmd {
	if program.Observer != nil {
		program.Observer.Watch(false)
	}
	cmd := exec.Command(program.Path, program.Args...)
	cmd.Dir = program.Dir
	cmd.Env = append([]string{}, program.Env...) // nil would stand for xp's own environment
	cmd.Stdout = output
	cmd.Stderr = output
	return cmd
}

// waitFor waits for a command, and returns an *ExitError if it failed.
func waitFor(cmd *exec.Cmd) error {
	err := cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitError(exit.Sys().(syscall.WaitStatus), "")
	}
	return err
}
