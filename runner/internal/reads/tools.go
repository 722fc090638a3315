package reads

import (
	"path/filepath"
	"slices"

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
