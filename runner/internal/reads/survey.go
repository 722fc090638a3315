package reads

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The states that are words. The others are hashes, sizes, paths and listings.
const (
	stateMissing       = "missing"
	stateUnreadable    = "unreadable"
	stateFile          = "file"
	stateExecutable    = "executable"
	stateNotExecutable = "not-executable"
	stateFolder        = "folder"
	stateSpecial       = "special"
	stateNoLink        = "no-link"
	stateEmpty         = "empty"
	stateSecret        = "secret"   // in place of a link's target that holds one
	stateUnstable      = "unstable" // it changed while the command ran, and so matches nothing
)

// survey is the file system as it was when each part of it was first looked at. One goroutine uses it at a time.
type survey struct {
	checker  *Checker
	stamps   map[string]stamp
	links    map[string]string // "" where there is none
	listings map[string][]string
	commands map[string]string // "" where PATH has none
	contents map[string]string
	trees    map[treeKey]string
}

func (c *Checker) newSurvey() *survey {
	return &survey{
		checker:  c,
		stamps:   map[string]stamp{},
		links:    map[string]string{},
		listings: map[string][]string{},
		commands: map[string]string{},
		contents: map[string]string{},
		trees:    map[treeKey]string{},
	}
}

// remembered returns what a map has for a key, which it finds first if need be.
func remembered[K comparable, V any](known map[K]V, key K, find func(K) V) V {
	value, ok := known[key]
	if !ok {
		value = find(key)
		known[key] = value
	}
	return value
}

func (s *survey) stamp(path string) stamp {
	return remembered(s.stamps, path, func(path string) stamp { return stampOf(path, true) })
}

func (s *survey) link(path string) string {
	return remembered(s.links, path, func(path string) string {
		target, _ := os.Readlink(path)
		return target
	})
}

// listing returns a folder's names in order.
func (s *survey) listing(path string) []string { return remembered(s.listings, path, namesIn) }

func namesIn(path string) []string {
	entries, _ := os.ReadDir(path) // a program would see as much
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// command returns where PATH has a program, or "". The program may be a link: a virtualenv's python is one.
func (s *survey) command(name string) string {
	return remembered(s.commands, name, func(name string) string {
		for _, folder := range s.checker.searchPath {
			if path, err := exec.LookPath(child(folder, name)); err == nil {
				return child(s.checker.realSearchPath[folder], filepath.Base(path))
			}
		}
		return ""
	})
}

// frame is what the reads of one set are answered in.
type frame struct {
	roots   roots
	ignore  patterns
	ignored string // stands for ignore in keys
	imports imports
}

func frameOf(reads []read, where roots) frame {
	f := frame{roots: where, imports: importsOf(reads)}
	for _, r := range reads {
		if r.kind.isPattern() {
			text := where.locate(r.subject)
			f.ignore = append(f.ignore, patternsOf(text)...)
			f.ignored += text + "\x00"
		}
	}
	return f
}

// answer returns the states that the reads have in this survey. With no roots, subjects and states are absolute.
func (s *survey) answer(reads []read, where roots) []string {
	f := frameOf(reads, where)
	paths := make([]string, len(reads))
	for i, r := range reads {
		paths[i] = where.locate(r.subject)
	}
	s.hashFiles(reads, paths)
	s.walkTrees(reads, paths, f)
	states := make([]string, len(reads))
	for i, r := range reads {
		states[i] = s.state(r, paths[i], f)
	}
	return states
}

// hashFiles finds the contents that are not yet known, all at once.
func (s *survey) hashFiles(reads []read, paths []string) {
	var versions []stampedFile
	for i, r := range reads {
		if _, known := s.contents[paths[i]]; !known && (r.kind == kindFile || r.kind == kindProgram) {
			versions = append(versions, stampedFile{paths[i], s.stamp(paths[i])})
		}
	}
	for i, state := range s.checker.contents.states(versions) {
		s.contents[versions[i].path] = state
	}
}

func (s *survey) state(r read, path string, f frame) string {
	switch r.kind {
	case kindImport, kindOutput, kindIgnore, kindUnobserved:
		return ""
	case kindCommand:
		return placeState(s.command(r.subject), stateMissing, f.roots)
	case kindLink:
		return s.linkState(path, f.roots)
	case kindTree, kindLibrary, kindInstall:
		return s.trees[treeKey{r.kind, path, f.ignored}]
	}

	found := s.stamp(path)
	switch {
	case r.kind == kindEmpty && isMissingOrEmpty(found):
		return stateEmpty
	case r.kind == kindProgram && found.form == formFile && !found.executable:
		return stateNotExecutable
	case r.kind == kindProgram, r.kind == kindFile:
		return s.contents[path]
	case r.kind == kindSize && found.form == formFile && !found.executable:
		return strconv.FormatInt(found.size, 10)
	case found.form != formFolder, r.kind == kindSize, r.kind == kindExists:
		return formState(found)
	case r.kind == kindFolder:
		return s.folderState(path, f)
	}
	return listingState(s.importable(r, path, f.imports))
}

func (s *survey) linkState(path string, where roots) string {
	if holdsSecret(s.link(path), s.checker.secrets) {
		return stateSecret
	}
	return placeState(s.link(path), stateNoLink, where)
}

func formState(found stamp) string {
	switch {
	case found.form == formMissing:
		return stateMissing
	case found.form == formUnreadable:
		return stateUnreadable
	case found.form == formFolder:
		return stateFolder
	case found.form != formFile:
		return stateSpecial
	case found.executable:
		return stateExecutable
	}
	return stateFile
}

// placeState returns the state of a read whose answer is a path, or otherwise if there is none.
func placeState(place, otherwise string, where roots) string {
	switch {
	case place == "":
		return otherwise
	case filepath.IsAbs(place):
		portable, _ := where.portable(filepath.Clean(place))
		return portable
	}
	return "./" + filepath.ToSlash(place) // which no word or root can be taken for
}

// longestListing is how many entries a folder's state spells out, so that a change can name one.
const longestListing = 200

func (s *survey) folderState(folder string, f frame) string {
	names := slices.DeleteFunc(slices.Clone(s.listing(folder)), func(name string) bool {
		return s.checker.leavesOut(child(folder, name), f.ignore) || holdsSecret(name, s.checker.secrets)
	})
	if len(names) > longestListing {
		return textState(listingState(names))
	}
	return listingState(names)
}

// listingState puts a slash before each name, since no name can hold one.
func listingState(names []string) string { return "/" + strings.Join(names, "/") }

func isListing(state string) bool { return strings.HasPrefix(state, "/") }

func entriesOf(state string) []string {
	if !isListing(state) || state == "/" {
		return nil
	}
	return strings.Split(state[1:], "/")
}
