package process

import (
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// job is a program and every process that it starts. Windows kills them when the handle closes, also by xp's death.
type job struct {
	cmd    *exec.Cmd
	handle windows.Handle
}

func start(program Program, output *os.File) (running, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	started := job{cmd: unwatched(program, output), handle: handle}
	if err := started.cmd.Start(); err != nil {
		started.release()
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	// If either call fails, kill still reaches the program itself.
	_, _ = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = started.cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(handle, windows.Handle(process))
	})
	return started, nil
}

func (j job) wait(onLeftovers func(Leftovers)) error {
	defer j.kill()
	err := waitFor(j.cmd)
	if err == nil {
		onLeftovers(func() ([]Leftover, bool) { return nil, false })
	}
	return err
}

// terminate kills, since Windows has no way to ask a console program to end.
func (j job) terminate() { j.kill() }

func (j job) kill() {
	// Both fail only if nothing is left to kill.
	_ = windows.TerminateJobObject(j.handle, 1)
	_ = j.cmd.Process.Kill()
}

func (j job) release() { _ = windows.CloseHandle(j.handle) }
