package reads

import (
	"maps"
	"path/filepath"
	"slices"
)

// This file turns what a Recorder has seen so far into a set's questions.

// questions returns the reads so far, with absolute subjects. Their states are empty, but for the seeds of searches.
func (r *Recorder) questions(isOutput func(*use) bool) []read {
	asked := maps.Clone(r.given)
	r.python.addSearches(asked, r)
	outputs := map[string]bool{}
	for path, used := range r.uses {
		if used.mayHaveWritten && isOutput(used) {
			outputs[path] = true
		}
		if used.listings > 0 {
			asked[question{kindFolder, path}] = ""
		}
		if used.kind != "" {
			asked[question{used.kind, path}] = ""
		}
		// A file that was moved away and back may have been read under its other name.
		if used.replaced && !outputs[path] && r.before.stamps[path].form == formFile {
			asked[question{kindFile, path}] = ""
		}
	}

	sought := importsOf(readsOf(asked))
	maps.DeleteFunc(asked, func(q question, _ string) bool {
		if !q.kind.hasPath() || q.kind.isPattern() {
			return false
		}
		return outputs[q.subject] || r.inReplacedFolder(q.subject, outputs) ||
			r.checker.isIdleMetadata(q.subject, sought)
	})
	r.addDatabaseLogs(asked)
	r.dropImplied(asked, outputs)
	return readsOf(asked)
}

// dropImplied drops the look-ups that other reads answer. A folder on the way to something else is one,
// and may well be another on another machine.
func (r *Recorder) dropImplied(asked map[question]string, outputs map[string]bool) {
	passed := map[string]bool{}
	for _, path := range slices.Concat(r.excluded.own, r.checker.landmarks, slices.Collect(maps.Keys(outputs))) {
		markAbove(path, passed)
	}
	for q := range asked {
		switch q.kind {
		case kindProgram, kindFile, kindSize, kindLink:
			markAbove(filepath.Dir(q.subject), passed)
		case kindFolder, kindModules, kindPackage:
			markAbove(q.subject, passed)
		}
	}
	maps.DeleteFunc(asked, func(q question, _ string) bool {
		if q.kind != kindExists {
			return false
		}
		_, inPackage := asked[question{kindPackage, filepath.Dir(q.subject)}]
		return passed[q.subject] || inPackage && moduleName(filepath.Base(q.subject)) == "__init__"
	})
}

func readsOf(asked map[question]string) []read {
	reads := make([]read, 0, len(asked))
	for q, seed := range asked {
		reads = append(reads, read{q.kind, q.subject, seed})
	}
	slices.SortFunc(reads, compareReads)
	return reads
}

// markAbove marks a path and the folders above it.
func markAbove(path string, marked map[string]bool) {
	marked[path] = true
	for path = filepath.Dir(path); !marked[path]; path = filepath.Dir(path) {
		marked[path] = true
	}
}

// setOf makes reads portable.
func (c *Checker) setOf(method string, reads []read) *Set {
	set := &Set{method: method, roots: roots{}}
	portable := func(path string) string {
		path, root := c.roots.portable(filepath.FromSlash(path))
		if root != "" {
			set.roots[root] = c.roots[root]
		}
		return path
	}
	for _, r := range reads {
		if r.kind.hasPath() {
			r.subject = portable(r.subject)
		}
		if (r.kind == kindLink || r.kind == kindCommand) && filepath.IsAbs(r.state) {
			r.state = portable(r.state)
		}
		set.reads = append(set.reads, r)
	}
	slices.SortFunc(set.reads, compareReads)
	return set
}
