package reads

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// This file finds the programs and libraries that a command would use after an accepted change.

// moduleOption finds the module that `python -m` runs.
var moduleOption = driver.LazyRegexp(`\s-m\s*([` + nameCharacters + `.]+)`)

// addCode adds the programs that `run` starts, and the scripts and modules to which the stage's own scripts and the
// changed ones lead.
func (b *broughtIn) addCode(programs, texts []string) {
	walk := b.newImportWalk()
	for _, r := range b.was.reads {
		if r.kind == kindCommand {
			programs = append(programs, r.subject)
		}
	}
	for _, program := range programs {
		path, isNew := b.addProgram(program, walk.seen)
		if languageOf(path) != nil && (isNew || b.newEnvironment) {
			walk.searchPath = append(walk.searchPath, b.addLibrariesOf(path)...)
		} else if isNew {
			b.noteScript(realPath(path))
		}
	}
	b.addNamedScripts(texts, walk.seen)
	sources := slices.DeleteFunc(slices.Clone(b.scripts), func(script string) bool { return !mayBeSource(script) })
	for _, source := range sources {
		walk.addFolderOf(source)
	}
	for _, text := range texts {
		walk.follow(importsIn(text), "")
		for _, option := range moduleOption().FindAllStringSubmatch(text, -1) {
			walk.follow([]importedName{{name: option[1] + ".__main__"}}, "")
		}
	}
	for _, source := range sources {
		walk.followSource(source)
	}
	for _, path := range b.gone {
		walk.followMoved(path)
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
