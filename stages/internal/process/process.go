// Package process runs a program so that none of its descendants outlives it, and reports the files that they use.
//
// On Linux a supervisor (supervisor_linux.go) keeps hold of every descendant, and a seccomp filter (filter_linux.go)
// shows their accesses. Other systems have a process group or a tree of processes, and report no accesses.
package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/xp/xp/stages/driver"
)

// Program is what to run. Its standard input is empty.
type Program struct {
	Path     string          // the absolute path of the executable
	Args     []string        // its arguments, without its own name
	Env      []string        // its whole environment, as NAME=value
	Dir      string          // the folder that it starts in
	Output   io.Writer       // gets standard output and standard error
	Grace    time.Duration   // from SIGTERM to SIGKILL
	Kill     <-chan struct{} // closing it cuts the grace short; may be nil
	Observer driver.Observer // whose Begin has been called; may be nil

	// OnLeftovers is called if the program succeeds and may have left processes running. They are stopped when it
	// returns, which it must do once the context ends. It may be nil.
	OnLeftovers func(Leftovers)
}

// ExitError says that a program ran and did not succeed.
type ExitError struct {
	Status int            // the exit status, if Signal is 0
	Signal syscall.Signal // the signal that ended it, or 0
	Setuid string         // a setuid program that was started, and was denied its privileges by being observed, or ""
}

// Error completes the sentence "the command …".
func (e *ExitError) Error() string {
	if e.Signal != 0 {
		return fmt.Sprintf("was ended by signal %d (%v)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("failed with exit status %d", e.Status)
}

// StartError says that a program never ran.
type StartError struct{ Err error }

// Error completes the sentence "the command …".
func (e *StartError) Error() string { return "could not start: " + e.Err.Error() }

func (e *StartError) Unwrap() error { return e.Err }

// leftoverGrace is the most time that processes get to end once the program that started them has ended by itself.
const leftoverGrace = time.Second

// running is a program that has started, with its descendants.
type running interface {
	// wait returns how the program ended, once its descendants have ended too. onLeftovers is as in Program.
	wait(onLeftovers func(Leftovers)) error
	// terminate asks them all to end, and kill makes them. Both may be called while wait is waiting.
	terminate()
	kill()
	// release is the last call.
	release()
}

// Run runs a program, and returns when it and all its descendants have ended. If ctx ends first, they get SIGTERM,
// and SIGKILL after the grace, and the error is the cause of ctx. Otherwise it is an *ExitError or a *StartError.
func Run(ctx context.Context, program Program) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return &StartError{err}
	}
	defer reader.Close()
	started, err := start(program, writer)
	writer.Close()
	if err != nil {
		return &StartError{err}
	}
	defer started.release()

	copied := make(chan struct{})
	go func() {
		defer close(copied)
		copyOutput(program.Output, reader)
	}()
	err = await(ctx, started, program)
	select {
	case <-copied:
	case <-time.After(leftoverGrace): // the pipe was handed to a process that is no descendant, as ssh does
		reader.Close()
		<-copied
	}
	return err
}

// await waits for a program, and stops it if ctx ends.
func await(ctx context.Context, started running, program Program) error {
	ended := make(chan struct{})
	stopped := make(chan struct{})
	cancelStop := context.AfterFunc(ctx, func() {
		defer close(stopped)
		started.terminate()
		select {
		case <-ended:
		case <-program.Kill:
			started.kill()
		case <-time.After(program.Grace):
			started.kill()
		}
	})
	onLeftovers := program.OnLeftovers
	if onLeftovers == nil {
		onLeftovers = func(Leftovers) {}
	}
	err := started.wait(onLeftovers)
	close(ended)
	if cancelStop() { // ctx has not ended
		return err
	}
	<-stopped
	return context.Cause(ctx)
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// copyOutput empties the pipe even if the output fails, so that the program never waits for a reader.
func copyOutput(output io.Writer, pipe io.Reader) {
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	for {
		count, err := pipe.Read(buffer[:])
		if count > 0 && output != nil {
			_, _ = output.Write(buffer[:count])
		}
		if err != nil {
			return
		}
	}
}

// exitError returns nil for a success, and otherwise an *ExitError.
func exitError(status syscall.WaitStatus, setuid string) error {
	switch {
	case status.Signaled():
		return &ExitError{Signal: status.Signal(), Setuid: setuid}
	case status.ExitStatus() != 0:
		return &ExitError{Status: status.ExitStatus(), Setuid: setuid}
	}
	return nil
}
