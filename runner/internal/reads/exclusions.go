package reads

import (
	"slices"
	"strings"
)

// exclusions applies the rules of rules.go to one command.
type exclusions struct {
	checker   *Checker
	own       []string // the command's own and declared paths, with links followed
	ignore    patterns // the stage's `ignore`, and what `run` visibly writes
	secrets   []string
	countsGit bool
}

// has reports whether a rule says that a path is no read.
func (e *exclusions) has(path string) bool {
	switch {
	case isLive(path), withinAny(path, e.own), withinAny(path, e.checker.skip):
		return true
	case e.checker.rules.match(path), e.ignore.match(path):
		return true
	case inGitFolder(path) && !e.countsGit:
		return true
	}
	return e.wouldRecordSecret(path)
}

// wouldRecordSecret reports whether a path holds a secret. It passes over one that is part of the path's root, as a
// user's name is of their home, since nothing in the project would count otherwise.
func (e *exclusions) wouldRecordSecret(path string) bool {
	if !holdsSecret(path, e.secrets) {
		return false
	}
	_, root := e.checker.roots.portable(path)
	others := slices.DeleteFunc(slices.Clone(e.secrets), func(secret string) bool {
		return strings.Contains(e.checker.roots[root], secret)
	})
	return holdsSecret(path, others)
}
