package driver

// Observer is told what a program reads outside its own folders.
type Observer interface {
	// Begin is called before each try of the program.
	Begin(scope Scope)
}

// Scope is what is known of a program before it starts.
type Scope struct {
	Env      []string // the program's whole environment, as NAME=value
	Own      []string // absolute folders whose content is not a read: its workspace and its TMPDIR
	Ignore   []string // the stage's `ignore`, as written
	Unwatch  bool     // the stage says `observe: false`
	Programs []string // what `run` visibly starts: absolute paths, and names to look for on PATH
	Words    []string // what may name a file: the words of `run`, and the values of its variables
	Written  []string // the absolute paths that `run` visibly writes
}
