package results

import (
	"context"
	"os/exec"
	"strings"
)

// GitState returns the commit that is checked out in folder, or nil if git knows of none.
// Files that git does not track do not make the tree dirty, since results are usually among them.
func GitState(ctx context.Context, folder string) *Git {
	status, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", folder, "status", "--porcelain=v2", "--branch", "--untracked-files=no").Output()
	if err != nil {
		return nil
	}
	git := new(Git)
	for line := range strings.Lines(string(status)) {
		if commit, found := strings.CutPrefix(line, "# branch.oid "); found {
			git.Commit = strings.TrimSpace(commit)
		}
		git.Dirty = git.Dirty || line[0] != '#'
	}
	if git.Commit == "(initial)" {
		return nil
	}
	return git
}
