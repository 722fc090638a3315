package reads

import (
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// python tells Python's searches for code from a program's own listings of folders.
//
// Python finds modules by listing folders, so most of its misses are never seen. If those listings counted in full,
// any install and any new file in a project would run everything again. So they count only by the entries that could
// have answered an import: those named like a module that was found, or that the user's own code asks for.
//
// A program's own listing of the same folder must count in full. So a listing of any folder but site-packages counts,
// until the calls around it show that it was a search. A thread's calls are grouped in two steps (python_thread.go).
// Those in a row about one path are a visit, and the visits in a row along sys.path are a walk. For example,
// `import numpy` may make this walk:
//
//	stat, stat, stat and list  the script's folder   its first search, so it is listed
//	stat                       lib/python3.12        searched before, and unchanged
//	stat                       site-packages
//	stat                       site-packages/numpy/__init__.so, and then __init__.py: found
//
// Once a walk has ended, the listings that it explains are taken back (python_walk.go).
type python struct {
	listing  func(folder string) []string // its entries when the command first listed it
	threads  map[int]*pythonThread        // by ID; nil until the try has touched Python code
	latest   *pythonThread                // the last to search a new folder, which new threads are taken to come from
	searched map[string]*searchedFolder
	declared map[string]bool // the site folders, those that PYTHONPATH and .pth files name, and those of scripts
	imports  map[string]bool // the names that the user's own code imports, as in imports.named
	sources  map[string]bool // the files that have been scanned for those
}

type searchedFolder struct {
	onPath bool // top-level modules are looked for there, rather than those of one package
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
	if access.Op == driver.OpExec { // another program begins, which knows nothing yet
		if thread := p.threads[id]; thread != nil {
			thread.stop()
		}
		p.threads[id] = p.newThread()
		return
	}
	p.threadOf(id).see(access, used, bytecode)
}

// threadOf returns the state of a thread, which may be a new one.
func (p *python) threadOf(id int) *pythonThread {
	thread := p.threads[id]
	switch {
	case thread != nil:
		return thread
	case p.latest != nil:
		thread = p.latest.fork()
	default:
		thread = p.newThread()
	}
	p.threads[id] = thread
	return thread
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

// stop ends the last walks of the threads, which have all exited.
func (p *python) stop() {
	for _, thread := range p.threads {
		thread.stop()
	}
	p.threads = nil
	p.latest = nil
}

// noteSearched notes that Python looks for modules in a folder.
func (p *python) noteSearched(folder string) {
	if p.searched[folder] == nil {
		parent := p.searched[filepath.Dir(folder)]
		belowPackage := parent != nil && !parent.onPath
		inPackage := belowPackage || isPythonPackage(folder)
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
		isNamespace := p.searched[filepath.Dir(folder)] != nil && search.onPath && !p.declared[folder]
		if isNamespace {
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
