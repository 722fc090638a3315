package reads

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"lukechampine.com/blake3"

	"github.com/xp/xp/stages/driver"
)

// world is a folder with a project, a home, a workspace and two folders on PATH. Paths in tests are relative to it.
// These tests play a command's accesses by hand. Those in cmd/xp run real programs.
type world struct {
	testing.TB
	top     string
	project string
}

func newWorld(t testing.TB) *world {
	if runtime.GOOS == "windows" {
		t.Skip("the tests need links and the executable bit")
	}
	w := &world{TB: t, top: realPath(t.TempDir()), project: "project"}
	for _, folder := range []string{"project", "home", "work", "checkpoint", "bin1", "bin2"} {
		w.must(os.Mkdir(w.path(folder), 0o777))
	}
	t.Setenv("HOME", w.path("home"))
	t.Setenv("PATH", w.path("bin1")+":"+w.path("bin2"))
	for _, name := range []string{"VIRTUAL_ENV", "CONDA_PREFIX", "XDG_CACHE_HOME", "XP_OBSERVE"} {
		t.Setenv(name, "")
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return w.top + "/" + name }

// write makes a file, which is executable if it starts with #!.
func (w *world) write(name, text string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	w.must(os.WriteFile(w.path(name), []byte(text), 0o666))
	if strings.HasPrefix(text, "#!") {
		w.must(os.Chmod(w.path(name), 0o777))
	}
}

func (w *world) link(name, target string) {
	w.Helper()
	w.must(os.RemoveAll(w.path(name)))
	w.must(os.Symlink(target, w.path(name)))
}

func hashFiles(paths []string) ([][32]byte, error) {
	var hashes [][32]byte
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, blake3.Sum256(content))
	}
	return hashes, nil
}

// checker returns that of a new run.
func (w *world) checker() *Checker {
	project := w.path(w.project)
	return NewChecker(Options{
		Project:    project,
		SpecFolder: project,
		Skip:       []string{w.path("cache")},
		HashFiles:  hashFiles,
	})
}

// command is a try of a command, whose accesses a test makes.
type command struct {
	*Recorder
	w       *world
	lineage []string
}

func (c *command) ID() int           { return 1 + len(c.lineage) }
func (c *command) Lineage() []string { return c.lineage }

func (w *world) begin(scope driver.Scope) *command { return w.beginWith(w.checker(), scope) }

func (w *world) beginWith(checker *Checker, scope driver.Scope) *command {
	c := &command{Recorder: checker.Record(w.path("journal")), w: w}
	scope.Own = []string{w.path("work")}
	scope.Checkpoint = w.path("checkpoint")
	c.Begin(scope)
	c.Watch(true)
	w.Cleanup(func() { _, _ = c.Finish() })
	return c
}

func (c *command) do(op driver.Op, names ...string) *command {
	for _, name := range names {
		c.Saw(driver.Access{Op: op, Path: c.w.path(name), NoFollow: op == driver.OpMkdir, Thread: c})
	}
	return c
}

func (c *command) outcome() Outcome {
	c.w.Helper()
	outcome, err := c.Finish()
	c.w.must(err)
	return outcome
}

// set finishes, and returns the set as a later run would find it.
func (c *command) set() *Set {
	c.w.Helper()
	set, err := Decode(c.outcome().Set.Encode())
	c.w.must(err)
	return set
}

func (w *world) wantTexts(changes []Change, want ...string) {
	w.Helper()
	var got []string
	for _, change := range changes {
		got = append(got, strings.ReplaceAll(fmt.Sprint(change), w.top+"/", ""))
	}
	if !slices.Equal(got, want) {
		w.Errorf("got the changes %q, want %q", got, want)
	}
}

// want checks what a new run finds.
func (w *world) want(set *Set, changes ...string) {
	w.Helper()
	w.wantTexts(w.checker().Changes(set), changes...)
}

// stage is a Stage that cannot observe, and names no folder.
type stage struct{ ignore []string }

func (s stage) IgnoredPaths() []string { return s.ignore }
func (stage) Mentions(string) bool     { return false }
func (stage) Code() (_, _ []string)    { return nil, nil }
func (stage) CanObserve() bool         { return false }
