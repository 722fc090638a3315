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
// A program's own listing of the same folder must count in full. The two differ in the calls around them:
//   - Python stats a folder three times before it first searches it (for zipimport, the path hook and the finder).
//     A program may do that too, so a module must have been found there, or the folder be known to be on sys.path;
//   - a scan for metadata lists one folder of sys.path after another;
//   - an import lists a folder again if that has changed, on its way along sys.path.
//
// Any other listing is taken to be the program's own, which at worst runs it again.
type python struct {
	threads  map[int]*pythonThread
	searched map[string]*searchedFolder
	declared map[string]bool // the folders that PYTHONPATH and .pth files name
	imports  map[string]bool // as in imports.named
	scanned  map[string]bool // the sources whose imports are known
}

type searchedFolder struct {
	onPath bool // top-level modules are looked for there, rather than those of one package
}

// pythonThread is the last calls of one thread.
type pythonThread struct {
	last           visit
	previous       visit
	beforeOutdated *visit           // the one before the last listing, if that may be a step of a scan or an import
	named          string           // the last path, as the thread wrote it
	searched       map[string]int64 // when each folder had last been modified as it listed it
}

// visit is a thread's calls in a row about one path.
type visit struct {
	path     string
	private  bool // it is the command's own
	stats    int
	modified int64 // the folder's time, just before the last of them
	listed   bool
	scanned  bool // it may be a step of a scan along sys.path
	outdated bool // the folder had changed since the thread last listed it
	counted  *use // the folder, while the listing counts as the program's own
}

const (
	firstSearchStats = 3
	pathFileSuffix   = ".pth"
	longestSource    = 1 << 20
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

// sourceOf returns the source that an access to cached bytecode stands for, or "".
// With valid bytecode, Python only stats the source, just before.
func (p *python) sourceOf(access driver.Access) string {
	if access.Op != driver.OpRead || !strings.HasSuffix(access.Path, ".pyc") {
		return ""
	}
	folder, file := filepath.Split(access.Path)
	if strings.Count(file, ".") < 2 { // it has no tag, and so no source
		return ""
	}
	source := moduleName(file) + ".py"
	if thread := p.threads[access.Thread.ID()]; thread != nil && filepath.Base(thread.named) == source {
		return thread.named
	}
	if parent, cached := strings.CutSuffix(folder, "__pycache__/"); cached {
		return parent + source
	}
	return ""
}

// follow takes note of an access, and counts it among the folder's listings if it is one and is no search.
func (p *python) follow(access driver.Access, used *use) {
	if p.threads == nil && isPythonCode(used.path) {
		p.threads = map[int]*pythonThread{}
	}
	if access.Op == driver.OpList && p.threads == nil { // no Python has started
		used.listings++
	}
	if p.threads == nil || access.Thread == nil {
		return
	}
	if access.Op == driver.OpRead {
		p.scanSource(used.path)
		p.scanPathFile(used.path)
	}
	thread := remembered(p.threads, access.Thread.ID(), func(int) *pythonThread { return &pythonThread{} })
	switch {
	case metadataFolder(used.path) != "":
		thread.last.scanned = true
	case access.Op == driver.OpStat && access.NoFollow, isStandardArchive(used.path): // a scan meets these on its way
	case access.Op == driver.OpExec:
		*thread = pythonThread{}
	case access.Op != driver.OpList:
		p.moveOn(thread, access, used)
	case thread.last.path != used.path:
		used.listings++
	case !thread.last.listed: // one listing takes several calls
		p.judgeListing(thread, used)
		thread.last.listed = true
	}
}

// pass takes note of an access that is no read. Python stats a folder before it makes __pycache__ there,
// which is no part of the search that may follow.
func (p *python) pass(access driver.Access) {
	if access.Op != driver.OpMkdir {
		return
	}
	if thread := p.threads[access.Thread.ID()]; thread != nil {
		thread.last = visit{}
	}
}

func isStandardArchive(path string) bool {
	return strings.HasSuffix(path, ".zip") && standardFolder().MatchString(path)
}

func isPythonCode(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".pyc")
}

// moveOn takes note of a call that is no listing.
func (p *python) moveOn(thread *pythonThread, access driver.Access, used *use) {
	if thread.last.listed && thread.last.outdated && thread.last.counted != nil && p.continuesImport(thread, used) {
		thread.last.acquit()
	}
	if thread.last.listed || thread.last.path != used.path {
		thread.previous = thread.last
		thread.last = visit{path: used.path, private: used.private}
	}
	thread.named = access.Path
	if access.Op == driver.OpStat {
		thread.last.stats++
		if thread.last.stats >= firstSearchStats || p.isOnPath(used.path) {
			thread.last.modified = stampOf(used.path, true).modified
		}
	}
}

// continuesImport reports whether the call after a listing is about the next folder, or about a module in that one.
func (p *python) continuesImport(thread *pythonThread, next *use) bool {
	listed := thread.last.path
	folder := filepath.Dir(next.path)
	switch moduleName(filepath.Base(next.path)) {
	case "":
		return next.path != listed && !next.private && p.isOnPath(next.path)
	case "__init__":
		return filepath.Dir(folder) == listed
	}
	return folder == listed
}

// judgeListing counts a listing as the program's own, unless the calls before it show it to be a search.
// Those after it may still do so.
func (p *python) judgeListing(thread *pythonThread, folder *use) {
	last := &thread.last
	previous := &thread.previous
	held := thread.beforeOutdated
	thread.beforeOutdated = nil
	then, seen := thread.searched[folder.path]
	if last.stats >= firstSearchStats && !seen || isSiteFolder(folder.path) && p.searched[folder.path] == nil {
		setIn(&thread.searched, folder.path, last.modified)
		p.discover(folder.path)
		return
	}
	if !isSiteFolder(folder.path) {
		folder.listings++
		last.counted = folder
	}
	if !p.isOnPath(folder.path) || last.stats > 1 && !isSiteFolder(folder.path) {
		return
	}

	last.outdated = seen && last.stats == 1 && then != stampOf(folder.path, true).modified
	last.scanned = !last.outdated || previous.scanned
	if !last.scanned { // a scan leaves the import's own listing as old as it was
		setIn(&thread.searched, folder.path, last.modified)
	}
	if previous.path == folder.path || !p.isOnPath(previous.path) {
		return
	}
	scanning := previous.scanned && (previous.listed || last.stats == 1)
	if scanning && !last.private {
		// An import that follows the program's own listing may list one changed folder too, but a scan goes on.
		if held != nil {
			held.acquit()
		}
		if last.outdated {
			thread.beforeOutdated = new(*previous)
		} else {
			previous.acquit()
		}
	}
	if !previous.private && (scanning || last.outdated) {
		last.acquit()
	}
}

// acquit takes back the visit's listing, which has turned out to be a search.
func (v *visit) acquit() {
	if v.counted != nil {
		v.counted.listings--
		v.counted = nil
	}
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

// declare notes a folder that PYTHONPATH or a .pth file puts on sys.path.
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
		switch {
		case len(found) == 0 && !p.declared[folder] && !isInstalled(folder+"/"):
			key.kind = kindFolder // a program can stat a folder three times too
		case !search.onPath:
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
