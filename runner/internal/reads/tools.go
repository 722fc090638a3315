package reads

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// role is what a thread works for, where that changes what its accesses mean (rules.go).
type role uint8

const (
	roleNone role = iota
	roleGit
	roleBuilder
)

// tools knows the roles of a command's threads. Finding one is slow, so it is done only once such a tool has started.
type tools struct {
	started bool
	plain   map[int]bool // the threads that have no role. The others are asked each time, as their numbers are reused.
}

// starting notes that a program is about to start.
func (t *tools) starting(exec driver.Access) {
	name := filepath.Base(exec.Path)
	if name == gitProgram || slices.Contains(buildTools, name) {
		t.started = true
	}
}

// roleOf returns the role of the thread that makes an access.
func (t *tools) roleOf(access driver.Access) role {
	if !t.started {
		return roleNone
	}
	thread := access.Thread.ID()
	found := roleNone
	if !t.plain[thread] {
		lineage := access.Thread.Lineage()
		switch {
		case slices.Contains(lineage, gitProgram):
			found = roleGit
		case len(lineage) > 0 && slices.Contains(buildTools, lineage[0]):
			found = roleBuilder
		}
	}
	if t.plain == nil {
		t.plain = map[int]bool{}
	}
	// After an exec, the thread is another program.
	t.plain[thread] = found == roleNone && access.Op != driver.OpExec
	if access.Op == driver.OpExec && filepath.Base(access.Path) == gitProgram {
		return roleGit
	}
	return found
}

// shebangOf returns the words that follow #! on a script's first line. Those of a temporary file are not remembered.
func (c *Checker) shebangOf(path string, temporary bool) []string {
	found := stampOf(path, true)
	read := func() []string {
		const longestLine = 256
		line, _, _ := strings.Cut(headOf(path, longestLine), "\n")
		if interpreter, isScript := strings.CutPrefix(line, "#!"); isScript {
			return strings.Fields(interpreter)
		}
		return nil
	}
	switch {
	case found.form != formFile:
		return nil
	case temporary:
		return read()
	}
	return c.interpreters.get(version{path, found}, read)
}

// headOf returns the start of a regular file, or as much as can be read of it.
func headOf(path string, size int64) string {
	if !isFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return string(head)
}
