package reads

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// Python finds modules by listing folders, so most of its misses are never seen. If those listings counted in full,
// any install and any new file in a project would run everything again. So they count only by the entries that could
// have answered an import: those named like a module that was found, or that the user's own code asks for.
//
// A program's own listing of the same folder must count in full. The two differ in the calls around them:
//   - Python stats a folder three times before it first searches it (for zipimport, the path hook and the finder);
//   - when it lists one again, as it does in a scan for metadata, it is going from one folder of sys.path to the next.
//
// Any other listing is taken to be the program's own, which at worst runs it again.
type python struct {
	threads  map[int]*pythonThread
	searched map[string]*searchedFolder
	imports  map[string]bool // as in imports.named
	scanned  map[string]bool // the sources whose imports are known
}

type searchedFolder struct {
	isPackage bool
	follows   bool // Python came to it from another folder on its path
	precedes  bool // or went from it to another
}

// isOnPath reports whether top-level modules are looked for in the folder, rather than only those of one package.
func (f *searchedFolder) isOnPath() bool { return !f.isPackage || f.follows || f.precedes }

// pythonThread is the last calls of one thread.
type pythonThread struct {
	last     visit
	previous visit
	named    string // the last path, as the thread wrote it
	doubtful *use   // a listing that the next call may show to be a search
	searched map[string]bool
}

// visit is a thread's calls in a row about one path.
type visit struct {
	path    string
	private bool // it is the command's own
	stats   int
	listed  bool
}

const (
	firstSearchStats = 3
	pathFileSuffix   = ".pth"
	longestSource    = 1 << 20
)

var (
	identifier     = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	standardFolder = regexp.MustCompile(`/lib(64)?/(python|pypy)[0-9]`)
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
		standardFolder.MatchString(path)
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
	// A scan for metadata looks into distributions, and follows links, between one folder and the next.
	scanning := metadataFolder(used.path) != "" || access.Op == driver.OpStat && access.NoFollow
	if p.threads == nil || access.Thread == nil || scanning {
		return
	}
	if access.Op == driver.OpRead {
		p.scanSource(used.path)
	}
	thread := remembered(p.threads, access.Thread.ID(), func(int) *pythonThread { return &pythonThread{} })
	switch {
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

func isPythonCode(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".pyc")
}

// moveOn takes note of a call that is no listing.
func (p *python) moveOn(thread *pythonThread, access driver.Access, used *use) {
	if thread.last.listed {
		p.judgeByNext(thread, access.Op, used.path)
	}
	if thread.last.listed || thread.last.path != used.path {
		thread.previous = thread.last
		thread.last = visit{path: used.path, private: used.private}
	}
	thread.named = access.Path
	if access.Op == driver.OpStat {
		thread.last.stats++
	}
}

func (p *python) judgeListing(thread *pythonThread, folder *use) {
	previous := thread.previous
	alongPath := previous.path != folder.path && p.isOnPath(previous.path)
	known := p.searched[folder.path]
	switch {
	case isSiteFolder(folder.path), thread.last.stats >= firstSearchStats && !thread.searched[folder.path]:
		if known == nil {
			parent := p.searched[filepath.Dir(folder.path)]
			known = &searchedFolder{isPackage: isPythonPackage(folder.path) || parent != nil && !parent.isOnPath()}
		}
		known.follows = known.follows || alongPath
		setIn(&p.searched, folder.path, known)
		setIn(&thread.searched, folder.path, true)
	case known == nil || !known.isOnPath():
		folder.listings++
	case alongPath && !previous.private && (thread.last.stats > 0 || previous.listed):
	case alongPath || !known.follows: // it may be the first on the path outside the command's own folder
		folder.listings++
		thread.doubtful = folder
	default:
		folder.listings++
	}
}

// judgeByNext looks at the call that follows a listing. A search goes on to the next folder, or to what it has found.
func (p *python) judgeByNext(thread *pythonThread, op driver.Op, next string) {
	listed := thread.last.path
	goesOn := next != listed && p.isOnPath(next)
	module := moduleName(filepath.Base(next))
	folder := filepath.Dir(next)
	found := folder == listed && module != "" || filepath.Dir(folder) == listed && module == "__init__"
	if known := p.searched[listed]; known != nil && goesOn {
		known.precedes = true
	}
	if thread.doubtful != nil && (goesOn || found && op == driver.OpStat && thread.last.stats > 0) {
		thread.doubtful.listings--
	}
	thread.doubtful = nil
}

// isOnPath reports whether a path is known to be on sys.path.
func (p *python) isOnPath(path string) bool {
	if known := p.searched[path]; known != nil {
		return known.isOnPath()
	}
	return strings.HasSuffix(path, ".zip") && standardFolder.MatchString(path)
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
		case len(found) == 0 && !search.follows && !search.precedes && !isSiteFolder(folder):
			key.kind = kindFolder // a program can stat a folder three times too
		case !search.isOnPath():
			key.kind = kindPackage
		}
		asked[key] = listingState(append(entriesOf(asked[key]), found...))
		packages[filepath.Base(folder)] = true
		if parent := p.searched[filepath.Dir(folder)]; parent != nil && !search.isPackage && !search.follows {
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
		isModule := moduleName(name) != "" && r.uses[path] != nil
		if linked || isModule || r.uses[child(path, "__init__.py")] != nil || p.searched[path] != nil {
			found = append(found, name)
		}
	}
	return found
}
