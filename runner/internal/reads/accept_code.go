package reads

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/lazy"
	"github.com/xp/xp/stages/driver"
)

// This file finds the programs, libraries and modules that a command would use after an accepted change.

// moduleOption finds the module that `python -m` runs.
var moduleOption = lazy.Regexp(`\s-m\s*([\w.]+)`)

// addCode adds the programs that `run` starts, and what the stage's scripts and the edited sources import.
func (b *broughtIn) addCode(programs, texts []string) {
	walk := importWalk{broughtIn: b, places: map[string]string{}, seen: map[string]bool{}, followed: map[string]bool{}}
	for _, r := range b.was.reads {
		switch path := b.roots.locate(r.subject); r.kind {
		case kindModules:
			walk.searchPath = append(walk.searchPath, path)
		case kindFile, kindProgram, kindLink:
			walk.seen[path] = true
			maps.Copy(walk.places, placesInFinder(path))
		case kindCommand:
			programs = append(programs, r.subject)
		}
	}
	for _, program := range programs {
		if path, isNew := b.addProgram(program, walk.seen); languageOf(path) != nil && (isNew || b.newEnvironment) {
			walk.searchPath = append(walk.searchPath, b.addLibrariesOf(path)...)
		}
	}
	for _, source := range b.edited {
		if folder := filepath.Dir(source); !isPythonPackage(folder) && !slices.Contains(walk.searchPath, folder) {
			walk.searchPath = append(walk.searchPath, folder) // a script's own, which it may not have searched yet
		}
	}
	for _, text := range texts {
		walk.follow(importsIn(text), "")
		for _, option := range moduleOption().FindAllStringSubmatch(text, -1) {
			walk.follow([]importedName{{name: option[1] + ".__main__"}}, "")
		}
	}
	for _, source := range b.edited {
		walk.followSource(source)
	}
}

// addProgram adds a program unless its path is among the known. It returns that path, or "" if it has none.
func (b *broughtIn) addProgram(program string, known map[string]bool) (path string, isNew bool) {
	switch {
	case filepath.IsAbs(program):
		path = child(realPath(filepath.Dir(program)), filepath.Base(program)) // a virtualenv's python is a link
	case !strings.ContainsAny(program, `/\`):
		path = b.checker.survey.command(program)
	}
	if path == "" || known[path] || !isFile(path) || !b.isWatchable(path) {
		return path, false
	}
	b.ask(kindProgram, path)
	if !filepath.IsAbs(program) {
		b.asked[question{kindCommand, program}] = ""
	}
	return path, true
}

// addLibrariesOf adds those of an interpreter's libraries that have the name of one that the command used.
// It returns the folders that hold its libraries.
func (b *broughtIn) addLibrariesOf(interpreter string) (folders []string) {
	used := b.namesInPaths()
	environment := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.checker.roots[rootHome]}
	for _, folder := range b.checker.librariesOf(languageOf(interpreter), interpreter, environment) {
		folder = realPath(folder)
		folders = append(folders, folder)
		for _, entry := range b.checker.survey.listing(folder) {
			name, _, _ := strings.Cut(entry, ".")
			path := child(folder, entry)
			if used[name] && (moduleName(entry) != "" || isPythonPackage(path) || isRPackage(path)) {
				b.ask(kindLibrary, path)
			}
		}
	}
	return folders
}

// namesInPaths returns the parts of the paths of the files that the command read, without their extensions.
func (b *broughtIn) namesInPaths() map[string]bool {
	names := map[string]bool{}
	for _, r := range b.was.reads {
		if r.kind != kindFile {
			continue
		}
		for part := range strings.SplitSeq(r.subject, "/") {
			name, _, _ := strings.Cut(part, ".")
			names[name] = true
		}
	}
	return names
}

// importWalk goes from import statements to the files that they name, and on from each that the command never read.
type importWalk struct {
	*broughtIn
	searchPath []string
	places     map[string]string // of the modules that editable installs provide from outside that path
	seen       map[string]bool   // files
	followed   map[string]bool   // absolute names, which most sources have in common
}

// followSource passes over an installed library's imports within functions and the like, which are mostly optional.
func (w importWalk) followSource(path string) {
	source := stampedFile{path, w.checker.survey.stamp(path)}
	all := w.checker.imports.get(source, func() []importedName { return importsIn(driver.HeadOf(path, longestSource)) })
	isOwn := !isInstalled(path)
	var wanted []importedName
	for _, imported := range all {
		if imported.always || isOwn {
			wanted = append(wanted, imported)
		}
	}
	w.follow(wanted, path)
}

// follow adds the modules that a source imports. It is "" for a script of the stage's own.
func (w importWalk) follow(imports []importedName, source string) {
	for _, imported := range imports {
		if !isInstalled(source) {
			w.seek(imported, source)
		}
		dots := len(imported.name) - len(strings.TrimLeft(imported.name, "."))
		switch {
		case dots > 0 && source != "":
			w.descend(filepath.Join(source, strings.Repeat("../", dots)), imported.name)
		case dots == 0 && !w.followed[imported.name]:
			w.followed[imported.name] = true
			w.search(imported.name)
		}
	}
}

// seek makes a module count that appears under that name later.
func (w importWalk) seek(imported importedName, source string) {
	if len(w.searchPath) == 0 { // the command ran no Python
		return
	}
	for _, name := range imported.sought(filepath.Base(filepath.Dir(source))) {
		w.asked[question{kindImport, name}] = ""
	}
}

// search adds what an absolute name leads to, wherever Python may look for it.
func (w importWalk) search(name string) {
	for _, folder := range w.searchPath {
		w.descend(folder, name)
	}
	for module, place := range w.places {
		if name == module || strings.HasPrefix(name, module+".") {
			w.descend(filepath.Dir(place), filepath.Base(place)+name[len(module):])
		}
	}
}

// descend adds the packages and the module that a dotted name leads through, from a folder.
func (w importWalk) descend(folder, dottedName string) {
	for name := range strings.SplitSeq(strings.TrimLeft(dottedName, "."), ".") {
		if w.checker.survey.stamp(folder).form != formFolder {
			return
		}
		if name == "*" {
			w.descendToAll(folder)
			return
		}
		entries := w.checker.survey.listing(folder)
		at, _ := slices.BinarySearch(entries, name+".")
		for ; at < len(entries) && strings.HasPrefix(entries[at], name+"."); at++ {
			if moduleName(entries[at]) == name {
				w.add(child(folder, entries[at]))
			}
		}
		folder = child(folder, name)
		w.add(child(folder, "__init__.py"))
	}
}

var (
	allList    = lazy.Regexp(`__all__[^=\n]*=\s*[\[(][^\])]*`)
	quotedName = lazy.Regexp(`["'](\w+)["']`)
)

// descendToAll adds the modules that a star imports from a package: those that it lists in __all__.
func (w importWalk) descendToAll(folder string) {
	source := driver.HeadOf(child(folder, "__init__.py"), longestSource)
	for _, list := range allList().FindAllString(source, -1) {
		for _, name := range quotedName().FindAllStringSubmatch(list, -1) {
			w.descend(folder, name[1])
		}
	}
}

func (w importWalk) add(module string) {
	if w.seen[module] {
		return
	}
	w.seen[module] = true
	if w.checker.survey.stamp(module).form == formFile {
		w.ask(kindFile, module)
		if strings.HasSuffix(module, ".py") {
			w.followSource(module)
		}
	}
}
