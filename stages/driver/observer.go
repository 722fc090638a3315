package driver

// Observer is told what a program reads and writes. One goroutine calls it at a time.
type Observer interface {
	// Begin is called by the stage before each try of its program.
	Begin(scope Scope)
	// Watch is called just before the program starts, with whether this system can report its accesses.
	// It returns whether they are wanted. If the system then refuses, it is called again.
	Watch(possible bool) bool
	// Saw is called before each access takes place. The program waits until it returns.
	// If it says to hide the path, the access fails as if nothing were there.
	Saw(access Access) (hide bool)
}

// Scope is what is known of a program before it starts.
type Scope struct {
	Env        []string // the program's whole environment, as NAME=value
	Own        []string // absolute paths that are no reads: its workspace and its TMPDIR
	Declared   []string // the absolute paths of `reads`, which its recipe holds
	Checkpoint string   // the absolute path of $XP_CHECKPOINT, or ""
	Ignore     []string // the stage's `ignore`: paths and globs, absolute, below ~/ or below the spec's folder
	Unwatch    bool     // the stage says `observe: false`
	Programs   []string // what `run` visibly starts: absolute paths, and names to look for on PATH
	Words      []string // what may name a file: the words of `run`, and the values of its variables
	Written    []string // the absolute paths that `run` visibly writes
	Secrets    []string // values that must not be recorded, also as part of a path
}

// Access is one use of a path, which may yet fail.
type Access struct {
	Op       Op
	Path     string // absolute, but not cleaned: it may pass through links and hold ".."
	NoFollow bool   // a link at the end of Path is itself meant
	Thread   Thread
}

// Thread is the thread that makes an access.
type Thread interface {
	// ID tells it from the others that are alive.
	ID() int
	// Lineage returns the names of its program and of those that started it, nearest first. It is slow.
	Lineage() []string
}

// Op is what an access does.
type Op uint8

// The kinds of access.
const (
	OpProbe   Op = iota // asks whether the path exists, or where it leads
	OpStat              // asks for its type, size and times
	OpRead              // opens it for reading
	OpExec              // runs it
	OpList              // lists the folder
	OpUpdate            // opens it for reading and writing
	OpAppend            // opens it for writing, and keeps what it holds
	OpReplace           // makes, empties, replaces or removes it
	OpMkdir             // makes a folder, if nothing is there
	OpUnseen            // does something that could not be made out; Path is empty
)
