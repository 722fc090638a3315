package reads

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// searchesPath reports whether an access is a miss in a search of PATH. Such a search is recorded by its result,
// so that it can be repeated against another PATH. Only one that begins in its first folder is a search.
func (r *Recorder) searchesPath(access driver.Access) bool {
	if access.Op != driver.OpStat && access.Op != driver.OpProbe && access.Op != driver.OpExec {
		return false
	}
	folder, name := filepath.Split(access.Path)
	position := slices.Index(r.checker.searchPath, filepath.Clean(folder))
	if position < 0 || strings.Trim(name, ".") == "" || access.NoFollow {
		return false
	}
	if name == gitProgram && !r.excluded.countsGit {
		return true
	}
	missing := stampOf(access.Path, true).form == formMissing
	_, begun := r.probes[name]
	_, recorded := r.given[question{kindCommand, name}]
	switch {
	case recorded:
	case position == 0 && missing: // the next look will tell; if there is none, Finish records this one
		r.probes[name] = driver.Access{Op: access.Op, Path: access.Path}
	case position == 0 || begun:
		delete(r.probes, name)
		r.given[question{kindCommand, name}] = ""
		r.journalRead(kindCommand, name, placeState(r.before.command(name), stateMissing, nil))
	default:
		return false
	}
	return missing
}
