package publish

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
)

// Clashes refuses to let specs publish to one file twice, or over what they are made from.
func Clashes(all ...*Publisher) error {
	var targets []target
	for _, p := range all {
		for _, r := range p.files {
			targets = append(targets, r.target)
		}
	}
	return checkTargets(all, targets)
}

// editionClashes is Clashes with the files of markers' figures, whose names are known only after the run.
func editionClashes(editions []*Edition) error {
	var all []*Publisher
	var targets []target
	for _, e := range editions {
		all = append(all, e.publisher)
		for _, f := range e.files {
			targets = append(targets, f.target)
		}
	}
	return checkTargets(all, targets)
}

func checkTargets(all []*Publisher, targets []target) error {
	if len(targets) == 0 {
		return nil
	}
	var mistakes diag.List
	taken := protectedFiles(all)
	for _, t := range targets {
		info, err := os.Stat(t.path)
		what, isTaken := taken[identity(t.path)]
		switch {
		case err == nil && !info.Mode().IsRegular():
			mistakes.Put(t.Errorf("%s is not a file", t.path).WithHint("give each published file's whole path"))
		case isTaken:
			mistakes.Put(t.Errorf("publishing to %s would overwrite %s", t.path, what).WithHint("choose another path"))
		default:
			taken[identity(t.path)] = fmt.Sprintf("what %v publishes there", t.Place)
		}
	}
	return mistakes.Err()
}

// protectedFiles describes, by identity, the files that not even --force may replace.
func protectedFiles(all []*Publisher) map[string]string {
	protected := map[string]string{}
	for _, p := range all {
		if p.plan != nil {
			for _, read := range p.plan.Paths() {
				protected[identity(read.Location)] = "a file that " + p.spec.Path + " reads"
			}
		}
		for _, path := range p.spec.Files {
			protected[identity(path)] = "a spec"
		}
		for _, d := range p.documents {
			protected[identity(d.path)] = "one of the documents of " + p.spec.Path
		}
		protected[identity(recordPath(p.spec.Path))] = "the record of what " + p.spec.Path + " published"
	}
	return protected
}

// identity is the same for all the paths that may lead to one file, on any file system.
func identity(path string) string { return strings.ToLower(followLinks(path)) }

// followLinks returns an absolute path without links, as far as the path exists.
func followLinks(path string) string {
	path, _ = filepath.Abs(path) // the spec could not have been read without a current folder
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(followLinks(parent), filepath.Base(path))
}
