package results

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Git says which commit the spec came from.
type Git struct {
	Commit string `json:"commit"`
	// Dirty means that the commit does not hold what ran: a tracked file was changed, or one is Untracked.
	Dirty bool `json:"dirty"`
	// Untracked names the first of the spec's own files that the commit lacks.
	Untracked []string `json:"untracked,omitempty"`
}

// GitState returns the commit that is checked out in folder, or nil if git knows of none. sources are the absolute
// paths of the spec and its files. Other untracked files do not count, since results are usually among them.
func GitState(ctx context.Context, folder string, sources []string) *Git {
	git := func(arguments ...string) (string, error) {
		arguments = append([]string{"--no-optional-locks", "-C", folder}, arguments...)
		printed, err := exec.CommandContext(ctx, "git", arguments...).Output()
		return string(printed), err
	}
	head, err := git("rev-parse", "--show-toplevel", "HEAD")
	if err != nil {
		return nil
	}
	top, commit, _ := strings.Cut(strings.TrimSpace(head), "\n")
	folder = filepath.FromSlash(top)
	changes, statusErr := git("status", "--porcelain", "--untracked-files=no")
	tracked, listErr := git("ls-files", "-z", "--recurse-submodules")
	if statusErr != nil || listErr != nil {
		return nil
	}
	state := &Git{Commit: commit, Untracked: untracked(folder, strings.Split(tracked, "\x00"), sources)}
	state.Dirty = changes != "" || len(state.Untracked) > 0
	return state
}

// untracked returns the first of sources that are not among tracked, which are paths from the repository's top.
func untracked(top string, tracked, sources []string) (missing []string) {
	const listed = 20
	slices.Sort(tracked)
	for _, source := range sources {
		if real, err := filepath.EvalSymlinks(source); err == nil {
			source = real
		}
		if relative, err := filepath.Rel(top, source); err == nil {
			source = filepath.ToSlash(relative)
		}
		_, found := slices.BinarySearch(tracked, source)
		if !found && len(missing) < listed && !slices.Contains(missing, source) {
			missing = append(missing, source)
		}
	}
	return missing
}

// String returns the commit, and says if the run had more than it holds.
func (g *Git) String() string {
	if g.Dirty {
		return g.Commit + "+dirty"
	}
	return g.Commit
}
