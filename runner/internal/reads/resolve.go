package reads

import (
	"os"
	"path/filepath"
	"strings"
)

// resolver follows paths as the system does, and remembers the folders and links on the way.
type resolver struct {
	steps map[string]step
}

type step struct {
	stamp  stamp
	target string // of a link
}

// destination is where a path leads.
type destination struct {
	path  string // clean, and through no link
	stamp stamp
	links []link // those that were followed, or that the path ends in
}

type link struct{ path, target string }

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

func newResolver() *resolver { return &resolver{steps: map[string]step{}} }

// resolve follows an absolute path as far as it exists, and takes the rest as it is written.
func (r *resolver) resolve(path string, followLast bool) destination {
	var found destination
	here, rest := splitTop(path)
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		if name == "" || name == "." {
			continue
		}
		if name == ".." {
			here = filepath.Dir(here)
			continue
		}
		next := child(here, name)
		step := r.stepAt(next)
		if step.stamp.form == formLink {
			found.links = append(found.links, link{next, step.target})
		}
		follow := step.stamp.form == formLink && (followLast || rest != "") && len(found.links) <= maxLinks
		switch {
		case isLive(next) && next != "/dev": // following /proc/self here would lead to xp itself
			found.path = filepath.Join(next, rest)
			found.stamp = stamp{form: formSpecial}
			return found
		case follow && filepath.IsAbs(step.target):
			here, rest = splitTop(step.target + "/" + rest)
		case follow:
			rest = filepath.ToSlash(step.target) + "/" + rest
		case step.stamp.form == formFolder:
			here = next
		case rest == "":
			found.path = next
			found.stamp = step.stamp
			return found
		default:
			found.path = filepath.Join(next, rest)
			found.stamp = stampOf(found.path, true)
			return found
		}
	}
	found.path = here
	found.stamp = r.stepAt(here).stamp
	return found
}

func (r *resolver) stepAt(path string) step {
	if known, ok := r.steps[path]; ok {
		return known
	}
	found := step{stamp: stampOf(path, false)}
	if found.stamp.form == formLink {
		found.target, _ = os.Readlink(path) // if it has just gone, it leads nowhere
	}
	if found.stamp.form == formLink || found.stamp.form == formFolder {
		r.steps[path] = found
	}
	return found
}

// splitTop returns the top of an absolute path's file system, and the rest with forward slashes.
func splitTop(path string) (top, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), filepath.ToSlash(path[len(volume):])
}

// child is filepath.Join for a clean folder and one name, without its cost.
func child(folder, name string) string {
	if isTop(folder) {
		return folder + name
	}
	return folder + string(filepath.Separator) + name
}
