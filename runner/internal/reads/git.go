package reads

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// gitWord finds git as a word of a text, as in "git log" and ["git", "log"], but not in a path such as ~/git/data.
var gitWord = driver.LazyRegexp("(^|[\\s\"'`;|&(]|/bin/)git([\\s\"']|$)")

// namesGit reports whether `run` starts git, or has it in a text that it hands to a shell or to Python.
func (r *Recorder) namesGit() bool {
	return r.starts(gitProgram) || slices.ContainsFunc(r.try.scope.Words, func(word string) bool {
		return strings.Contains(word, gitProgram) && gitWord().MatchString(word)
	})
}

// gitNames are the parts of git's folder that say which commit each name stands for. Where reads are inferred they
// stand for all of it, since the rest changes with a mere `git status`.
var gitNames = []string{"HEAD", "refs", "packed-refs"}

// addRepository adds the commits and tags of the repository that a path is in, if there is one.
func (in inference) addRepository(path string) {
	for !isTop(path) && stampOf(child(path, gitFolder), true).form == formMissing {
		path = filepath.Dir(path)
	}
	if isTop(path) {
		return
	}
	// In a worktree or a submodule, .git is a file that names the folder.
	own := pathIn(child(path, gitFolder), "gitdir: ", child(path, gitFolder))
	for _, name := range gitNames {
		in.ask(kindTree, child(own, name))
		in.ask(kindTree, child(sharedGitFolder(own), name))
	}
}

// sharedGitFolder returns the folder that has the branches, which for a worktree is not its own.
func sharedGitFolder(own string) string { return pathIn(child(own, "commondir"), "", own) }

// addBranch adds the branch that a changed file names, if it is git's HEAD.
func (b *broughtIn) addBranch(path string) {
	if filepath.Base(path) != "HEAD" || !inGitFolder(path) {
		return
	}
	if branch, found := strings.CutPrefix(strings.TrimSpace(driver.HeadOf(path, longestPath)), "ref: "); found {
		shared := sharedGitFolder(filepath.Dir(path))
		b.ask(kindFile, filepath.Join(shared, branch))
		b.ask(kindFile, child(shared, "packed-refs"))
	}
}

const longestPath = 4096

// pathIn returns the path that a file holds after a prefix. If there is no such file, it returns fallback.
func pathIn(file, prefix, fallback string) string {
	path := strings.TrimSpace(strings.TrimPrefix(driver.HeadOf(file, longestPath), prefix))
	switch {
	case path == "":
		return fallback
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}
