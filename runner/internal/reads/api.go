// Package reads records what a command read outside its own folders, and tells whether that is still as it was.
package reads

import "github.com/xp/xp/stages/driver"

// Options are what a Checker needs of the runner.
type Options struct {
	Project   string   // the absolute folder that the project's own files are recorded relative to
	Skip      []string // absolute folders in which nothing is a read: the cache
	Results   string   // the absolute results folder, which an inferred set leaves out of the folders that hold it
	HashFiles func(paths []string) ([][32]byte, error)
}

// Checker compares sets with the files of this machine. A run has one, which any goroutine may use.
type Checker struct{}

// NewChecker returns a Checker for one run.
func NewChecker(Options) *Checker { return &Checker{} }

// Set is the reads of one command. It never changes.
type Set struct{}

// Encode returns the set as text. Equal sets give equal bytes.
func (s *Set) Encode() []byte { return []byte("xp reads 1 inferred\n") }

// Decode reads what Encode wrote.
func Decode([]byte) (*Set, error) { return &Set{}, nil }

// Method returns "observed" or "inferred".
func (s *Set) Method() string { return "inferred" }

// Without returns the set less the reads that the changes are about.
func (s *Set) Without([]Change) *Set { return s }

// Change is one way in which a read is not as it was.
type Change struct {
	Path string // as a user would write it
	What string // completes a sentence that starts with Path, such as "changed"
}

func (c Change) String() string { return c.Path + " " + c.What }

// Changes returns how the reads differ here and now. The set holds if there are none.
func (c *Checker) Changes(*Set) []Change { return nil }

// Now returns the same reads as they are here and now.
func (c *Checker) Now(set *Set) *Set { return set }

// Paths returns the absolute paths that a set's reads have here.
func (c *Checker) Paths(*Set) []string { return nil }

// Diff returns how two sets differ.
func Diff(before, after *Set) []Change { return nil }

// JournalChanges returns how the reads in a journal differ here and now. One that cannot be read is a change.
func (c *Checker) JournalChanges(journal string) []Change { return nil }

// Recorder collects the reads of all the tries of one command.
type Recorder struct{}

// Record returns a Recorder that goes on from the journal, if that file exists. With "" it keeps none.
func (c *Checker) Record(journal string) *Recorder { return &Recorder{} }

func (r *Recorder) Begin(driver.Scope) {}
func (r *Recorder) Watch(bool) bool    { return false }
func (r *Recorder) Saw(driver.Access)  {}

// Outcome is what a command read.
type Outcome struct {
	Set      *Set     // nil if no program began
	Notes    []string // for the user
	Unstable []Change // the reads that changed while it ran
}

// Finish ends the recording. Call it once, whether or not the command succeeded.
func (r *Recorder) Finish() (Outcome, error) { return Outcome{Set: &Set{}}, nil }
