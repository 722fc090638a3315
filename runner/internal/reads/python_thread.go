package reads

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// pythonThread turns the calls of one thread into visits, and those into walks.
type pythonThread struct {
	python *python

	justStatted string // the path of its last call, as it wrote that, if the call was a stat
	current     visit
	walk        walk
	deadEnd     []*visit // the steps of the last walk, if that found nothing and never reached the standard library
	archive     string   // the entry of sys.path that it has just tried, if that is no folder
	hasRun      bool     // it has read its script, or any other source of the user's
	sawBareFile bool     // it has opened a file without an extension
	sysPath     searchOrder

	// These are by folder. Python lists one again only if its time of modification is not the one that it has seen.
	firstSearches map[string]*visit // the listing that looked like an import's first
	seenByImport  map[string]int64  // that time, as an import last listed the folder
	seenByScan    map[string]int64  // and as a scan for metadata did

	// These listings count for now, and a later walk may yet explain them.
	maybeScans   map[string]*visit // a scan's, if it went on that far
	maybeImports map[string]*visit // an import's, if the folder is at the front of sys.path
}

// visit is a thread's calls in a row about one path. A listing ends it.
type visit struct {
	path     string
	stats    int
	bytecode bool // the path is a source, and its bytecode was looked for

	folder      *use // nil unless the path was listed
	counted     bool // the listing counts as the program's own
	firstSearch bool // the listing looks like an import's first search of the folder

	// The folder's time of modification, just before the last stat and as it was listed.
	modifiedAtStat, modifiedAtListing int64
}

// Python stats a folder three times before it first searches it: for zipimport, the path hook and the finder.
// It stats a source twice before it loads it: in the finder and in the loader. An import stats the standard library's
// archive twice too, or remembers that there is none.
const (
	firstSearchStats = 3
	importStats      = 2
)

func (p *python) newThread() *pythonThread {
	return &pythonThread{
		python:        p,
		sysPath:       newSearchOrder(),
		firstSearches: map[string]*visit{},
		seenByImport:  map[string]int64{},
		seenByScan:    map[string]int64{},
		maybeScans:    map[string]*visit{},
		maybeImports:  map[string]*visit{},
	}
}

// fork returns the state of a thread or a process that this one has started.
func (t *pythonThread) fork() *pythonThread {
	forked := t.python.newThread()
	forked.hasRun = true
	forked.sysPath = t.sysPath.clone()
	maps.Copy(forked.firstSearches, t.firstSearches)
	maps.Copy(forked.seenByImport, t.seenByImport)
	maps.Copy(forked.seenByScan, t.seenByScan)
	return forked
}

// see takes note of a call. bytecode says that it is about the bytecode of that source.
func (t *pythonThread) see(access driver.Access, used *use, bytecode bool) {
	if t.absorbAside(access, used.path) {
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
		t.noteBareScript(used.path)
		t.noteScript(used.path)
		for _, folder := range foldersInPathFile(used.path) {
			t.extendPath(folder)
		}
	case access.Op == driver.OpStat:
		t.current.stats++
		if t.current.stats >= firstSearchStats || t.mayBeStep(used.path) {
			t.current.modifiedAtStat = stampOf(used.path, true).modified
		}
	}
}

// absorbAside deals with a call that a walk makes between its steps, and reports whether this was one.
func (t *pythonThread) absorbAside(access driver.Access, path string) bool {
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
	if isStandardArchive(path) || t.python.declared[path] && stampOf(path, true).form != formFolder {
		t.archive = path
		return !isStandardArchive(path) // which is a step, since it shows what kind of walk this is
	}
	return access.Op == driver.OpStat && access.NoFollow // pkg_resources looks for links along every path
}

// noteScript notes that Python puts its script's folder on sys.path. It never looks for that script's bytecode.
func (t *pythonThread) noteScript(path string) {
	if t.hasRun || t.current.bytecode || !strings.HasSuffix(path, ".py") || isInstalled(path) {
		return
	}
	t.hasRun = true
	folder := filepath.Dir(path)
	t.python.declare(folder)
	if t.sysPath.has(folder) {
		t.endWalk()
		t.sysPath.insert(0, folder)
	}
}

// noteBareScript scans the first file without an extension that Python opens before any script, since it may be one.
func (t *pythonThread) noteBareScript(path string) {
	hasStarted := len(t.firstSearches) > 0
	if hasStarted && !t.hasRun && !t.sawBareFile && filepath.Ext(path) == "" && !isInstalled(path) && isFile(path) {
		t.sawBareFile = true
		t.python.scanScript(path)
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
	now.firstSearch = now.stats >= firstSearchStats && t.firstSearches[folder.path] == nil
	if t.mayBeStep(folder.path) {
		now.modifiedAtListing = stampOf(folder.path, true).modified
	}
	if isSiteFolder(folder.path) {
		t.extendPath(folder.path)
	} else {
		now.count()
	}
	if now.firstSearch || isSiteFolder(folder.path) {
		t.python.noteSearched(folder.path)
	}
}

func (t *pythonThread) extendPath(folder string) {
	t.python.declare(folder)
	t.sysPath.extend(folder)
}

// mayBeStep reports whether a walk may come to a path.
func (t *pythonThread) mayBeStep(path string) bool {
	return t.firstSearches[path] != nil || t.sysPath.has(path) || isStandardArchive(path)
}

// count makes the visit's listing count as the program's own.
func (v *visit) count() {
	if !v.counted {
		v.counted = true
		v.folder.listings++
	}
}

// takeBack undoes count, for a listing that has turned out to be a search for code. The visit may be nil.
func (v *visit) takeBack() {
	if v != nil && v.counted {
		v.counted = false
		v.folder.listings--
	}
}

// stop ends the thread's last visit and walk.
func (t *pythonThread) stop() {
	t.endVisit()
	t.endWalk()
}

// endVisit makes the current visit a step of the walk, or ends the walk with it.
func (t *pythonThread) endVisit() {
	ended := t.current
	t.current = visit{}
	switch {
	case ended.path == "":
	case ended.firstSearch || t.mayBeStep(ended.path):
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
	if next.firstSearch {
		t.firstSearches[next.path] = next
		t.seenByImport[next.path] = next.modifiedAtStat
		t.python.latest = t
	}
	onPath := t.python.isOnPath(next.path) || t.sysPath.has(next.path) || isStandardArchive(next.path)
	if !onPath { // it is a package's folder
		t.endWalk()
		t.walk = walk{steps: []*visit{next}, inPackage: true}
		return
	}
	goesBack := t.sysPath.has(next.path) && t.sysPath.find(next.path, t.walk.nextPlace) < 0
	if t.walk.inPackage || goesBack {
		t.endWalk()
	}
	if !t.sysPath.has(next.path) { // a new one is taken to be where the walk has met it
		t.sysPath.insert(t.walk.nextPlace, next.path)
	}
	t.walk.nextPlace = t.sysPath.find(next.path, t.walk.nextPlace) + 1
	t.walk.steps = append(t.walk.steps, next)
}

// noteLoad looks at the visit that ends a walk, which is of a module if an import has found one.
func (t *pythonThread) noteLoad(module *visit) {
	folder := filepath.Dir(module.path)
	name := moduleName(filepath.Base(module.path))
	isSource := strings.HasSuffix(module.path, ".py")
	loadedAsImport := module.bytecode && module.stats >= importStats
	if name == "" || name == "__init__" || isSource && !loadedAsImport {
		return
	}
	if len(t.walk.steps) > 0 && t.walk.last().path == folder {
		t.walk.found = folder
		return
	}
	// The program loads modules from there by their paths, and so may have listed the folder to find them.
	search := t.firstSearches[folder]
	surelyOnPath := t.sysPath.certain[folder] || t.python.declared[folder]
	if search != nil && isSource && !surelyOnPath && !isInstalled(module.path) {
		search.count()
	}
}
