package reads

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// This file finds the Python modules that a command would import after an accepted change.

// importWalk goes from import statements to the files that they name, and on from each that the command never read.
type importWalk struct {
	*broughtIn
	ranPython  bool
	searchPath []string
	editable   map[string]string // the path of each module that setuptools' finders provide, by its name
	seen       map[string]bool   // files
	followed   map[string]bool   // absolute names, which most sources have in common
}

// newImportWalk starts from what the command did read, and from where its Python looked.
func (b *broughtIn) newImportWalk() *importWalk {
	w := &importWalk{broughtIn: b, editable: map[string]string{}, seen: map[string]bool{}, followed: map[string]bool{}}
	for _, r := range b.was.reads {
		switch path := b.roots.locate(r.subject); r.kind {
		case kindModules:
			w.ranPython = true
			w.searchPath = append(w.searchPath, path)
		case kindFile, kindProgram, kindLink:
			w.seen[path] = true
		}
	}
	for _, folder := range slices.Clone(w.searchPath) {
		if isSiteFolder(folder) {
			w.addEditableInstalls(folder)
		}
	}
	return w
}

// addEditableInstalls adds the places that a site folder leads to now. Some may be new.
func (w *importWalk) addEditableInstalls(site string) {
	for _, name := range w.checker.survey.listing(site) {
		maps.Copy(w.editable, modulesInFinder(child(site, name)))
		for _, folder := range foldersInPathFile(child(site, name)) {
			w.addFolder(folder)
		}
	}
}

// addFolderOf adds a script's own folder. Python has not listed it if the script imported nothing.
func (w *importWalk) addFolderOf(source string) {
	if folder := filepath.Dir(source); !isPythonPackage(folder) {
		w.addFolder(folder)
	}
}

// addFolder searches a folder, and watches it for new modules.
func (w *importWalk) addFolder(folder string) {
	if slices.Contains(w.searchPath, folder) {
		return
	}
	w.searchPath = append(w.searchPath, folder)
	if w.ranPython {
		w.ask(kindModules, folder)
	}
}

// followMoved looks for a module that has gone in the other places where Python would.
func (w *importWalk) followMoved(path string) {
	name := moduleName(filepath.Base(path))
	for _, folder := range w.searchPath {
		if name != "" && within(path, folder) {
			below, _ := filepath.Rel(folder, filepath.Join(filepath.Dir(path), name))
			w.addMatches(strings.Split(filepath.ToSlash(below), "/"))
		}
	}
}

// followSource passes over an installed library's imports within functions and the like, which are mostly optional.
func (w *importWalk) followSource(path string) {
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
func (w *importWalk) follow(imports []importedName, source string) {
	for _, imported := range imports {
		if w.ranPython && !isInstalled(source) {
			w.watchName(imported, source)
		}
		dots := len(imported.name) - len(strings.TrimLeft(imported.name, "."))
		names := strings.Split(imported.name[dots:], ".")
		switch {
		case dots > 0 && source != "":
			w.descend(filepath.Join(source, strings.Repeat("../", dots)), names)
		case dots == 0 && !w.followed[imported.name]:
			w.followed[imported.name] = true
			w.addMatches(names)
		}
	}
}

// watchName records an imported name, so that a module which is created under it later makes the result outdated.
func (w *importWalk) watchName(imported importedName, source string) {
	for _, key := range imported.keys(filepath.Base(filepath.Dir(source))) {
		w.asked[question{kindImport, key}] = ""
	}
}

// addMatches adds what the parts of an absolute name lead to, wherever Python may look for it.
func (w *importWalk) addMatches(names []string) {
	for _, folder := range w.searchPath {
		w.descend(folder, names)
	}
	for length := 1; length <= len(names); length++ {
		if path, found := w.editable[strings.Join(names[:length], ".")]; found {
			w.descend(filepath.Dir(path), slices.Concat([]string{filepath.Base(path)}, names[length:]))
		}
	}
}

// descend adds the packages and the module that the parts of a name lead through, from a folder.
func (w *importWalk) descend(folder string, names []string) {
	for _, name := range names {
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
	allList    = driver.LazyRegexp(`__all__[^=\n]*=\s*[\[(][^\])]*`)
	quotedName = driver.LazyRegexp(`["']([` + nameCharacters + `]+)["']`)
)

// descendToAll adds the modules that a star imports from a package: those that it lists in __all__.
func (w *importWalk) descendToAll(folder string) {
	source := driver.HeadOf(child(folder, "__init__.py"), longestSource)
	for _, list := range allList().FindAllString(source, -1) {
		for _, name := range quotedName().FindAllStringSubmatch(list, -1) {
			w.descend(folder, []string{name[1]})
		}
	}
}

func (w *importWalk) add(module string) {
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
