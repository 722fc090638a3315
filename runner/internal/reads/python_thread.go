package reads

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// pythonThread turns the calls of one thread into visits, and those into walks, which python_walk.go judges.
type pythonThread struct {
	*python

	justStatted string // the path of its last call, as it wrote that, if the call was a stat
	current     visit
	walk        walk
	cutOff      []*visit // the last walk, if that led nowhere
	archive     string   // the entry of sys.path that it has just tried, if that is no folder
	hasRun      bool     // it has read its script, or any other source of the user's

	path     searchOrder
	searches map[string]*visit // the first listing of each folder, which may be that of an import
	imported map[string]int64  // when each folder had last been modified as an import listed it
	scanned  map[string]int64  // the same, for scans of metadata
	doubted  map[string]*visit // the listings that may have been part of such a scan
	held     map[string]*visit // those that were an import's, if their folder is at the front of sys.path
}

// visit is a thread's calls in a row about one path. A listing ends it.
type visit struct {
	path     string
	folder   *use // once it has been listed
	counted  bool // the listing counts as the program's own
	first    bool // the listing looks like an import's first search of the folder
	stats    int
	bytecode bool // the path is a source, and its bytecode was looked for

	// When the folder had last been modified: just before the last stat, and as it was listed.
	statted, listed int64
}

// Python stats a folder three times before it first searches it: for zipimport, the path hook and the finder.
// It stats a source twice before it loads it: in the finder and in the loader.
const (
	firstSearchStats = 3
	importStats      = 2
)

func (p *python) newThread() *pythonThread {
	return &pythonThread{
		python:   p,
		path:     newSearchOrder(),
		searches: map[string]*visit{},
		imported: map[string]int64{},
		scanned:  map[string]int64{},
		doubted:  map[string]*visit{},
		held:     map[string]*visit{},
	}
}

// fork returns the state of a thread or a process that this one has started.
func (t *pythonThread) fork() *pythonThread {
	child := t.newThread()
	child.hasRun = true
	child.path = t.path.clone()
	maps.Copy(child.searches, t.searches)
	maps.Copy(child.imported, t.imported)
	maps.Copy(child.scanned, t.scanned)
	return child
}

// see takes note of a call. bytecode says that it is about the bytecode of that source.
func (t *pythonThread) see(access driver.Access, used *use, bytecode bool) {
	if t.isOnTheWay(access, used.path) {
		return
	}
	if access.Op == driver.OpList {
		t.list(used)
		return
	}
	if t.current.path != used.path || t.current.folder != nil {
		t.endVisit()
		t.current.path = used.path
	}
	if access.Op == driver.OpStat {
		t.justStatted = access.Path
	} else if !bytecode { // a signal may make an import open its bytecode again
		t.justStatted = ""
	}
	switch {
	case bytecode:
		t.current.bytecode = true
	case access.Op == driver.OpRead:
		t.noteScript(used.path)
		for _, folder := range foldersInPathFile(used.path) {
			t.extendPath(folder)
		}
	case access.Op == driver.OpStat:
		t.current.stats++
		if t.current.stats >= firstSearchStats || t.isSearched(used.path) {
			t.current.statted = stampOf(used.path, true).modified
		}
	}
}

// isOnTheWay reports whether a call is one that a walk makes between its steps.
func (t *pythonThread) isOnTheWay(access driver.Access, path string) bool {
	if folder := metadataFolder(path); folder != "" {
		t.endVisit()
		t.walk.noteMetadata(folder, path)
		return true
	}
	// Where an entry of sys.path is missing, zipimport looks for an archive above it.
	if access.Op == driver.OpStat && path != t.archive && within(t.archive, path) {
		if stampOf(path, true).form != formMissing {
			t.archive = ""
		}
		return true
	}
	t.archive = ""
	if isStandardArchive(path) || t.declared[path] && stampOf(path, true).form != formFolder {
		t.archive = path
		return !isStandardArchive(path) // which is a step, since it shows what kind of walk this is
	}
	return access.Op == driver.OpStat && access.NoFollow // pkg_resources looks for links along every path
}

// noteScript notes that Python puts its script's folder on sys.path. It never looks for that script's bytecode.
func (t *pythonThread) noteScript(path string) {
	if !t.hasRun && !t.current.bytecode && strings.HasSuffix(path, ".py") && !isInstalled(path) {
		t.hasRun = true
		folder := filepath.Dir(path)
		t.declare(folder)
		if t.path.has(folder) {
			t.endWalk()
			t.path.insert(0, folder)
		}
	}
}

// list counts a listing as the program's own, until a walk shows otherwise.
func (t *pythonThread) list(folder *use) {
	now := &t.current
	if now.path != folder.path { // it was opened earlier
		t.endVisit()
		now.path = folder.path
	}
	if now.folder != nil { // one listing takes several calls
		return
	}
	now.folder = folder
	now.first = now.stats >= firstSearchStats && t.searches[folder.path] == nil
	if t.isSearched(folder.path) {
		now.listed = stampOf(folder.path, true).modified
	}
	if isSiteFolder(folder.path) {
		t.extendPath(folder.path)
	} else {
		now.count()
	}
	if now.first || isSiteFolder(folder.path) {
		t.discover(folder.path)
	}
}

func (t *pythonThread) extendPath(folder string) {
	t.declare(folder)
	t.path.extend(folder)
}

// isSearched reports whether a walk may come to a path.
func (t *pythonThread) isSearched(path string) bool {
	return t.searches[path] != nil || t.path.has(path) || isStandardArchive(path)
}

func (v *visit) count() {
	if !v.counted {
		v.counted = true
		v.folder.listings++
	}
}

// acquit takes back the visit's listing, which has turned out to be a search for code.
func (v *visit) acquit() {
	if v != nil && v.counted {
		v.counted = false
		v.folder.listings--
	}
}

// stop judges the thread's last calls.
func (t *pythonThread) stop() {
	if t != nil {
		t.endVisit()
		t.endWalk()
	}
}

// endVisit makes the current visit a step of the walk, or ends the walk with it.
func (t *pythonThread) endVisit() {
	ended := t.current
	t.current = visit{}
	switch {
	case ended.path == "":
	case ended.first || t.isSearched(ended.path):
		t.step(new(ended))
	case t.walk.looksForPackage(ended.path) && !ended.bytecode:
		t.walk.found = t.walk.last().path // the walk goes on if that is no package
	default:
		t.noteLoad(&ended)
		t.endWalk()
	}
}

// step adds a visit to the walk, or begins another walk if it does not lead further along sys.path.
func (t *pythonThread) step(next *visit) {
	if next.first {
		t.searches[next.path] = next
		t.imported[next.path] = next.statted
		t.latest = t
	}
	if !t.isOnPath(next.path) && !t.path.has(next.path) && !isStandardArchive(next.path) { // it is a package's
		t.endWalk()
		t.walk = walk{steps: []*visit{next}, inPackage: true}
		return
	}
	if t.walk.inPackage || t.path.has(next.path) && t.path.find(next.path, t.walk.next) < 0 {
		t.endWalk()
	}
	if !t.path.has(next.path) { // a new one is taken to be where the walk has met it
		t.path.insert(t.walk.next, next.path)
	}
	t.walk.next = t.path.find(next.path, t.walk.next) + 1
	t.walk.steps = append(t.walk.steps, next)
}

// noteLoad looks at the visit that ends a walk, which is of a module if an import has found one.
func (t *pythonThread) noteLoad(module *visit) {
	folder := filepath.Dir(module.path)
	name := moduleName(filepath.Base(module.path))
	isSource := strings.HasSuffix(module.path, ".py")
	if name == "" || name == "__init__" || isSource && (!module.bytecode || module.stats < importStats) {
		return
	}
	if len(t.walk.steps) > 0 && t.walk.last().path == folder {
		t.walk.found = folder
		return
	}
	// The program loads modules from there by their paths, and so may have listed the folder to find them.
	search := t.searches[folder]
	if search != nil && isSource && !t.path.certain[folder] && !t.declared[folder] && !isInstalled(module.path) {
		search.count()
	}
}
