package reads

import (
	"path/filepath"
	"strings"
)

// imports is the modules that a set's command looked for.
type imports struct {
	found map[string]bool // in the folders on Python's path
	named map[string]bool // by the user's own code: "numpy", and "numpy.linalg" for a package and a module in it
}

func importsOf(reads []read) imports {
	sought := imports{found: map[string]bool{}, named: map[string]bool{}}
	for _, r := range reads {
		switch r.kind {
		case kindImport:
			sought.named[r.subject] = true
		case kindModules:
			addModuleNames(sought.found, r.state)
		}
	}
	return sought
}

func addModuleNames(names map[string]bool, listing string) {
	for _, entry := range entriesOf(listing) {
		if !strings.HasSuffix(entry, pathFileSuffix) {
			name, _, _ := strings.Cut(entry, ".")
			names[name] = true
		}
	}
}

// startupModules are looked for by every Python.
var startupModules = map[string]bool{"sitecustomize": true, "usercustomize": true}

// importable returns the entries of a searched folder that could have answered an import.
func (s *survey) importable(r read, folder string, sought imports) []string {
	inside := map[string]bool{}
	addModuleNames(inside, r.state)
	prefix := filepath.Base(folder) + "."
	wanted := func(name string) bool {
		if inside[name] || sought.named[prefix+name] {
			return true
		}
		return r.kind == kindModules && (sought.found[name] || sought.named[name] || startupModules[name])
	}
	entries := s.entriesFor(folder, wanted)
	if !isSiteFolder(folder) {
		return entries
	}
	for _, name := range s.listing(folder) {
		if strings.HasSuffix(name, pathFileSuffix) && s.leadsTo(child(folder, name), wanted) {
			entries = append(entries, name)
		}
	}
	return entries
}

// entriesFor returns a folder's modules and packages that have a wanted name.
// A plain folder of such a name does not count: Python takes it only if there is nothing else.
func (s *survey) entriesFor(folder string, wanted func(name string) bool) []string {
	var entries []string
	for _, entry := range s.listing(folder) {
		name := moduleName(entry)
		isModule := name != "" && wanted(name)
		isPackage := !isModule && wanted(entry) && s.stamp(filepath.Join(folder, entry, "__init__.py")).form == formFile
		if isModule || isPackage {
			entries = append(entries, entry)
		}
	}
	return entries
}

// leadsTo reports whether a .pth file, which an editable install leaves, makes a wanted module importable.
func (s *survey) leadsTo(pathFile string, wanted func(name string) bool) bool {
	// setuptools may import a finder there instead, and names the file __editable__.NAME-VERSION.pth.
	if rest, editable := strings.CutPrefix(filepath.Base(pathFile), "__editable__."); editable {
		if name, _, _ := strings.Cut(rest, "-"); wanted(name) {
			return true
		}
	}
	for _, folder := range foldersInPathFile(pathFile) {
		if len(s.entriesFor(folder, wanted)) > 0 {
			return true
		}
	}
	return false
}
