package reads

import (
	"path/filepath"
	"strings"

	"github.com/xp/xp/runner/internal/lazy"
	"github.com/xp/xp/stages/driver"
)

// Python finds modules by listing folders, so most of its misses are never seen. If those listings counted in full,
// any install and any new file in a project would run everything again. So they count only by the entries that could
// have answered an import: those named like a module that was found, or that the user's own code asks for.
//
// A program's own listing of the same folder must count in full. So every listing counts, until the calls around it
// show that it was a step of a walk along sys.path (python_thread.go, python_walk.go).
type python struct {
	listing  func(folder string) []string
	threads  map[int]*pythonThread // nil until a Python has started
	latest   *pythonThread         // the last to search a new folder, which new threads are taken to come from
	searched map[string]*searchedFolder
	declared map[string]bool // the site folders, those that PYTHONPATH and .pth files name, and those of scripts
	imports  map[string]bool // as in imports.named
	sources  map[string]bool // those whose imports are known
}

type searchedFolder struct {
	onPath bool // top-level modules are looked for there, rather than those of one package
}

const (
	pathFileSuffix = ".pth"
	longestSource  = 1 << 20
)

var (
	identifier     = lazy.Regexp(`^[\pL_][\pL\pN_]*$`)
	standardFolder = lazy.Regexp(`/lib(64)?/(python|pypy)[0-9]`)
)

// moduleName returns the name that a file can be imported by, or "".
func moduleName(file string) string {
	switch filepath.Ext(file) {
	case ".py", ".pyc", ".so", ".pyd":
		name, _, _ := strings.Cut(file, ".")
		return name
	}
	return ""
}

func isPythonPackage(folder string) bool { return isFile(child(folder, "__init__.py")) }

// isSiteFolder reports whether packages are installed in a folder. Whoever lists one is looking for code.
func isSiteFolder(path string) bool {
	return strings.HasSuffix(path, "/site-packages") || strings.HasSuffix(path, "/dist-packages")
}

func isInstalled(path string) bool {
	return strings.Contains(path, "/site-packages/") || strings.Contains(path, "/dist-packages/") ||
		standardFolder().MatchString(path)
}

// isStandardLibrary reports whether a path is the standard library's folder, or the archive that may stand for it.
func isStandardLibrary(path string) bool {
	folder, name := filepath.Split(path)
	inLib := strings.HasSuffix(folder, "/lib/") || strings.HasSuffix(folder, "/lib64/")
	return inLib && standardFolder().MatchString("/lib/"+name)
}

func isStandardArchive(path string) bool {
	return strings.HasSuffix(path, ".zip") && isStandardLibrary(path)
}

func isPythonCode(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".pyc")
}

// follow takes note of an access, and counts it among the folder's listings if it is one.
// bytecode says that it stands for an access to the bytecode of that source.
func (p *python) follow(access driver.Access, used *use, bytecode bool) {
	if p.threads == nil && isPythonCode(used.path) {
		p.threads = map[int]*pythonThread{}
	}
	if access.Op == driver.OpList && p.threads == nil {
		used.listings++
	}
	if p.threads == nil || access.Thread == nil {
		return
	}
	if access.Op == driver.OpRead {
		p.scanSource(used.path)
	}
	id := access.Thread.ID()
	thread := p.threads[id]
	switch {
	case access.Op == driver.OpExec:
		thread.stop()
		p.threads[id] = p.newThread()
		return
	case thread == nil && p.latest != nil:
		thread = p.latest.fork()
	case thread == nil:
		thread = p.newThread()
	}
	p.threads[id] = thread
	thread.see(access, used, bytecode)
}

// followExcluded takes note of an access to a path that is no read.
func (p *python) followExcluded(access driver.Access) {
	if access.Thread == nil {
		return
	}
	thread := p.threads[access.Thread.ID()]
	if thread == nil {
		return
	}
	if strings.Contains(access.Path, bytecodeFolder) {
		thread.justStatted = "" // an import goes from the source straight to opening its bytecode
	}
	// Python stats a folder before it makes __pycache__ there, which is no part of the search that may follow.
	if access.Op == driver.OpMkdir && thread.current.folder == nil {
		thread.current = visit{}
	}
}

// stop judges the last calls of the threads, which have ended.
func (p *python) stop() {
	for _, thread := range p.threads {
		thread.stop()
	}
	p.threads = nil
	p.latest = nil
}

func (p *python) discover(folder string) {
	if p.searched[folder] == nil {
		parent := p.searched[filepath.Dir(folder)]
		inPackage := isPythonPackage(folder) || parent != nil && !parent.onPath
		setIn(&p.searched, folder, &searchedFolder{onPath: !inPackage || p.declared[folder]})
	}
}

// isOnPath reports whether a folder is known to be on sys.path.
func (p *python) isOnPath(path string) bool {
	return p.searched[path] != nil && p.searched[path].onPath
}

// declare notes a folder that is known to be on sys.path.
func (p *python) declare(folder string) {
	if filepath.IsAbs(folder) {
		setIn(&p.declared, realPath(folder), true)
	}
}

// setIn sets a key of a map that may be nil.
func setIn[V any](values *map[string]V, key string, value V) {
	if *values == nil {
		*values = map[string]V{}
	}
	(*values)[key] = value
}

// addSearches adds the questions about searched folders, with the entries that were found in them as seeds.
func (p *python) addSearches(asked map[question]string, r *Recorder) {
	packages := map[string]bool{}
	for folder, search := range p.searched {
		if r.uses[folder] == nil {
			continue
		}
		found := p.foundIn(folder, r)
		key := question{kindModules, folder}
		if !search.onPath {
			key.kind = kindPackage
		}
		asked[key] = listingState(append(entriesOf(asked[key]), found...))
		packages[filepath.Base(folder)] = true
		if parent := p.searched[filepath.Dir(folder)]; parent != nil && search.onPath && !p.declared[folder] {
			asked[question{kindImport, filepath.Base(folder)}] = "" // any real package goes before a namespace
		}
	}
	for name := range p.imports {
		parent, _, dotted := strings.Cut(name, ".")
		if len(packages) > 0 && (!dotted || packages[parent]) {
			asked[question{kindImport, name}] = ""
		}
	}
}

// foundIn returns the entries of a searched folder that imports led to.
func (p *python) foundIn(folder string, r *Recorder) []string {
	var found []string
	for _, name := range r.before.listing(folder) {
		path := child(folder, name)
		_, linked := r.given[question{kindLink, path}]
		isModule := moduleName(name) != "" && (linked || r.uses[path] != nil)
		isPackage := r.uses[child(path, "__init__.py")] != nil || linked && isPythonPackage(path)
		if isModule || isPackage || p.searched[path] != nil {
			found = append(found, name)
		}
	}
	return found
}
