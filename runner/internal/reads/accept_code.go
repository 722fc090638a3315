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
var moduleOption = driver.LazyRegexp(`\s-m\s*([\w.]+)`)

// addCode adds the programs that `run` starts, and what the stage's scripts and the edited sources import.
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
			b.noteEdited(realPath(path))
		}
	}
	for _, text := range texts {
		b.addScriptsNamedIn(text, walk.seen)
	}
	for i := 0; i < len(b.edited); i++ { // which grows, as scripts name others
		b.addScriptsNamedIn(driver.HeadOf(b.edited[i], longestSource), walk.seen)
	}
	b.edited = slices.DeleteFunc(b.edited, func(script string) bool { return !mayBeSource(script) })
	for _, source := range b.edited {
		walk.addFolderOf(source)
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
	for _, path := range b.gone {
		walk.followMoved(path)
	}
}

// These find a script's path that starts at the root or the home folder. In quotes it may hold spaces.
var (
	bareScript   = driver.LazyRegexp(`((?:~|\$HOME|\$\{HOME\})?/[^\s"'=,;|&<>()]*\.(?:py|sh|R|r))\b`)
	quotedScript = driver.LazyRegexp(`["']((?:\$HOME|\$\{HOME\})?/[^"'\n]*\.(?:py|sh|R|r))["']`)
)

// addScriptsNamedIn adds the scripts whose paths a text spells out, unless they are among the known, which gain them.
func (b *broughtIn) addScriptsNamedIn(text string, known map[string]bool) {
	bare := bareScript().FindAllStringSubmatch(text, -1)
	quoted := quotedScript().FindAllStringSubmatch(text, -1)
	for _, match := range slices.Concat(bare, quoted) {
		path := realPath(b.checker.expandHome(match[1]))
		if !known[path] && isFile(path) && b.isWatchable(path) {
			known[path] = true
			b.ask(kindFile, path)
			b.noteEdited(path)
		}
	}
}

// noteEdited notes a file that is changed or new, if it may be a script.
func (b *broughtIn) noteEdited(path string) {
	if mayBeSource(path) || slices.Contains([]string{".sh", ".R", ".r"}, filepath.Ext(path)) {
		b.edited = append(b.edited, path)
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
