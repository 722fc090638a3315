package reads

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/lazy"
	"github.com/xp/xp/stages/driver"
)

// gitWord finds git as a word of a text, as in "git log" and ["git", "log"], but not in a path such as ~/git/data.
var gitWord = lazy.Regexp("(^|[\\s\"'`;|&(]|/bin/)git([\\s\"']|$)")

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
	// In a worktree or a submodule, .git is a file that names the folder. A worktree's folder names the shared one.
	own := pathIn(child(path, gitFolder), "gitdir: ", child(path, gitFolder))
	shared := pathIn(child(own, "commondir"), "", own)
	for _, name := range gitNames {
		in.ask(kindTree, child(own, name))
		in.ask(kindTree, child(shared, name))
	}
}

// pathIn returns the path that a file holds after a prefix. If there is no such file, it returns fallback.
func pathIn(file, prefix, fallback string) string {
	const longestPath = 4096
	path := strings.TrimSpace(strings.TrimPrefix(driver.HeadOf(file, longestPath), prefix))
	switch {
	case path == "":
		return fallback
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}
