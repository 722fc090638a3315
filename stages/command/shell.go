package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/xp/xp/stages/internal/process"
)

// grace is how long a command has to end by itself once it is asked to.
const grace = time.Second

// shell runs a script, stopping at the first line that fails, and leaves none of its processes behind.
// An error completes the sentence "the command …".
func shell(ctx context.Context, script, folder string, variables map[string]string, output io.Writer) error {
	path, err := exec.LookPath("/bin/sh")
	if err != nil {
		path, err = exec.LookPath("sh")
	}
	if err != nil {
		return errors.New("needs sh on PATH; Git for Windows has one")
	}
	err = process.Run(ctx, process.Program{
		Path:   path,
		Args:   []string{"-e", "-c", "--", script},
		Env:    environment(variables),
		Dir:    folder,
		Output: output,
		Grace:  grace,
	})
	if errors.Is(err, syscall.E2BIG) {
		return errors.New("could not start, because its variables are too long for the system; pass large values as files")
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
	exit, ok := errors.AsType[*process.ExitError](err)
	if !ok {
		return err
	}
	const (
		deniedStatus = 126     // how a shell reports a program that it may not start
		killedStatus = 128 + 9 // and one that got SIGKILL
	)
	switch exit.Status {
	case deniedStatus:
		return fmt.Errorf("failed with exit status %d: a program could not be started; if it is your own, make it executable with chmod +x", deniedStatus)
	case killedStatus:
		return fmt.Errorf("failed with exit status %d: a program was killed, perhaps for want of memory", killedStatus)
	}
	return err
}
