package reads

import (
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
	walk := importWalk{broughtIn: b, seen: map[string]bool{}, followed: map[string]bool{}}
	for _, r := range b.was.reads {
		switch path := b.roots.locate(r.subject); r.kind {
		case kindModules:
			walk.searchPath = append(walk.searchPath, path)
		case kindFile, kindProgram, kindLink:
			walk.seen[path] = true
		case kindCommand:
			programs = append(programs, r.subject)
		}
	}
	for _, program := range programs {
		if path, isNew := b.addProgram(program, walk.seen); languageOf(path) != nil && (isNew || b.newEnvironment) {
			walk.searchPath = append(walk.searchPath, b.addLibrariesOf(path)...)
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
	seen       map[string]bool // files
	followed   map[string]bool // absolute names, which most sources have in common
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
		dots := len(imported.name) - len(strings.TrimLeft(imported.name, "."))
		switch {
		case dots > 0 && source != "":
			w.descend(filepath.Join(source, strings.Repeat("../", dots)), imported.parts())
		case dots == 0 && !w.followed[imported.name]:
			w.followed[imported.name] = true
			for _, folder := range w.searchPath {
				w.descend(folder, imported.parts())
			}
		}
	}
}

// descend adds the packages and the module that a dotted name leads through, from a folder.
func (w importWalk) descend(folder string, names []string) {
	for _, name := range names {
		if w.checker.survey.stamp(folder).form != formFolder {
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
