package driver

import (
	"context"
	"io"
	"os"
	"time"
)

// Provisions is what the runner lends to one running stage. Stages see it as a stages.Work.
type Provisions struct {
	Grant Grant

	// CPUs is the number that the stage's `resources` won, or 0 if it asked for none.
	CPUs int
	// GPUs names the devices that it won, as CUDA_VISIBLE_DEVICES would. It is nil if the machine names none.
	GPUs []string

	// TempDir makes an empty folder, which the runner removes once the stage's outputs are stored.
	TempDir func() (string, error)
	// Workspace returns the place for a stage that runs a program. It is made at the first call.
	Workspace func() (*Workspace, error)
}

// Grant is one stage's share of the threads and memory that the scheduler owns.
type Grant interface {
	// Threads returns how many threads are the stage's own, and the most that it may use with borrowed ones.
	Threads() (own, most int)
	// BorrowThread takes a thread if one is idle. ReturnThread gives it back.
	BorrowThread() bool
	ReturnThread()

	// MemoryLeft returns the most that the stage could still reserve, if it had the machine to itself.
	MemoryLeft() (left, total int64)
	// Reserve claims memory until the stage ends. It waits while other stages hold too much.
	Reserve(ctx context.Context, bytes int64) error
}

// Workspace is where a user's program runs. If the stage fails or is interrupted, the runner keeps all of it and
// tells the user where. All paths are absolute.
type Workspace struct {
	// Folder is the program's current folder. It exists, and is empty unless Succeeded.
	Folder string
	// Inputs is a folder for the program's inputs. It exists, and is empty.
	Inputs string
	// Checkpoint is a folder that holds what earlier tries of the same work left there. It exists.
	Checkpoint string
	// Temp is a folder for the program's temporary files. It exists, is empty, and is never kept.
	Temp string

	// Log takes what the program prints. The runner adds its last lines to any error.
	Log io.Writer
	// Observer is to be told what the program reads. It is nil if nobody wants to know.
	Observer Observer

	// Secrets names the variables that are secrets anywhere in the spec. Their values must not be kept.
	Secrets []string

	// Succeeded means that an earlier try ran to its end in Folder, and failed only because the spec named an output
	// wrongly. The program need not run again.
	Succeeded bool
	// MarkSucceeded records that the program has run to its end, in case its outputs cannot be collected.
	MarkSucceeded func() error

	// Shell, if set, replaces the program. No outputs are collected then.
	Shell *Shell
}

// Shell is a user's visit to a stage's folder, with `xp shell`.
type Shell struct {
	Command        []string // empty for an interactive shell
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// FileTime is the modification time of every file that one stage hands to another.
var FileTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// LendFrom is the size from which a file is lent to a program, and not copied.
const LendFrom = 64 << 20

// OnDisk is the content of the file at that path. The runner can store it without a copy.
type OnDisk string

func (path OnDisk) Open() (io.ReadCloser, error) { return os.Open(string(path)) }
