package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"
)

// grace is how long a command has to end by itself once it is asked to.
const grace = time.Second

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// shell runs a script, stopping at the first line that fails, and leaves none of its processes behind.
// An error completes the sentence "the command …".
func shell(ctx context.Context, script, folder string, variables map[string]string, output io.Writer) error {
	printed, prints, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("could not start: %w", err)
	}
	defer printed.Close()
	cmd := exec.Command(shellProgram, "-e", "-c", "--", script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = folder, environment(variables), prints, prints
	group, err := startGroup(cmd)
	prints.Close()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("needs sh on PATH; Git for Windows has one")
	case errors.Is(err, syscall.E2BIG):
		return errors.New("could not start, because its variables are too long for the system; pass large values as files")
	case err != nil:
		return fmt.Errorf("could not start: %w", err)
	}

	copied := make(chan struct{})
	go func() {
		defer close(copied)
		buffer := buffers.Get().(*[32 << 10]byte)
		defer buffers.Put(buffer)
		_, _ = io.CopyBuffer(output, struct{ io.Reader }{printed}, buffer[:]) // it ends by the pipe's closing, either way
	}()
	stopped := make(chan struct{})
	leaveAlone := context.AfterFunc(ctx, func() {
		defer close(stopped)
		group.stop()
	})
	err = cmd.Wait()
	if !leaveAlone() {
		<-stopped
		err = context.Cause(ctx)
	}
	group.close()
	select {
	case <-copied:
	case <-time.After(grace): // a daemon that left the group still has the pipe
		printed.Close()
		<-copied
	}
	return describeExit(err)
}

func environment(variables map[string]string) []string {
	pairs := make([]string, 0, len(variables))
	for name, value := range variables {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

func describeExit(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	const (
		deniedStatus = 126     // how a shell reports a program that it may not start
		killedStatus = 128 + 9 // and one that got SIGKILL
	)
	switch status := exit.Sys().(syscall.WaitStatus); {
	case status.Signaled():
		return fmt.Errorf("was ended by signal %d (%v)", int(status.Signal()), status.Signal())
	case exit.ExitCode() == deniedStatus:
		return fmt.Errorf("failed with exit status %d: a program could not be started; if it is your own, make it executable with chmod +x", deniedStatus)
	case exit.ExitCode() == killedStatus:
		return fmt.Errorf("failed with exit status %d: a program was killed, perhaps for want of memory", killedStatus)
	}
	return fmt.Errorf("failed with exit status %d", exit.ExitCode())
}
