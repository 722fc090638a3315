package reads

import (
	"path/filepath"
	"slices"
	"strings"
)

// walk is a thread's visits in a row to folders on sys.path, each once and in their order, or to that of one package.
//
// An import is such a walk, and so is a scan for metadata or plugins. It shows itself by passing through the standard
// library, or by finding a module. A program's own listing may stand directly before or after it, but then that folder
// comes out of order, or twice, and so belongs to no walk that shows itself.
type walk struct {
	steps     []*visit
	nextPlace int    // the place on sys.path after that of its last step
	inPackage bool   // its one step is a package's folder
	found     string // the folder in which it found a module or a package

	described   map[string]bool // the distributions whose metadata it read
	entryPoints bool            // it asked one of them for its entry points
}

func (w *walk) last() *visit { return w.steps[len(w.steps)-1] }

// looksForPackage reports whether a path is one by which an import asks if an entry of the last folder is a package.
func (w *walk) looksForPackage(path string) bool {
	if len(w.steps) == 0 {
		return false
	}
	folder := filepath.Dir(path)
	name := filepath.Base(path)
	if moduleName(name) != "__init__" {
		return w.found == folder && identifier().MatchString(name) // the entry itself, as part of a namespace
	}
	// It asks for an extension module first, as no other program does.
	begun := w.found == w.last().path || strings.HasSuffix(name, ".so")
	return begun && filepath.Dir(folder) == w.last().path
}

func (w *walk) noteMetadata(folder, path string) {
	if len(w.steps) > 0 {
		setIn(&w.described, distributionName(folder), true)
		w.entryPoints = w.entryPoints || filepath.Base(path) == "entry_points.txt"
	}
}

// endWalk takes back the listings that the walk shows to be searches for code.
func (t *pythonThread) endWalk() {
	ended := t.walk
	t.walk = walk{}
	deadEnd := t.deadEnd
	t.deadEnd = nil
	standard := slices.IndexFunc(ended.steps, func(step *visit) bool { return isStandardLibrary(step.path) })
	switch {
	case len(ended.steps) == 0:
	case standard < 0 && ended.found == "":
		t.deadEnd = ended.steps
	case standard >= 0 && ended.steps[standard].isScanOfArchive():
		t.explainScan(&ended, standard)
	default:
		t.explainImport(&ended, standard >= 0)
		if standard >= 0 {
			t.learnOrder(deadEnd, ended.steps, standard)
		}
	}
}

// isScanOfArchive reports whether a visit to the standard library shows its walk to be a scan, and no import.
func (v *visit) isScanOfArchive() bool { return isStandardArchive(v.path) && v.stats < importStats }

// learnOrder corrects sys.path by the steps of an import through the standard library, and by those just before it.
func (t *pythonThread) learnOrder(deadEnd, steps []*visit, standard int) {
	var strays, front []string
	for _, step := range deadEnd {
		switch {
		case step.folder == nil && step.stats == 1, step.firstSearch:
			strays = append(strays, step.path)
		case step.folder != nil && step.isRelisting(t.seenByImport[step.path]):
			t.maybeImports[step.path] = step // the program may have listed it, so the next imports must tell
		}
	}
	for _, step := range steps[:standard] {
		front = append(front, step.path)
	}
	start := max(0, t.sysPath.find(steps[0].path, 0))
	for _, folder := range t.sysPath.learn(strays, front, start) {
		if listing := t.maybeImports[folder]; listing != nil {
			listing.takeBack()
			t.seenByImport[folder] = listing.modifiedAtStat
		}
	}
}

// explainImport takes back the listings that an import was due to make.
// It lists a folder at first, and again whenever that has changed.
func (t *pythonThread) explainImport(w *walk, throughStandard bool) {
	for i, step := range w.steps {
		switch {
		case step.folder == nil:
			if throughStandard {
				t.sysPath.certain[step.path] = true
			}
		case step.firstSearch:
			// A program can stat a folder three times too. If this one is not known, a module must be found there.
			if t.python.declared[step.path] || isInstalledFolder(step.path) && throughStandard {
				step.takeBack()
			}
		case w.listsAfresh(i),
			t.firstSearches[step.path] != nil && step.isRelisting(t.seenByImport[step.path]):
			step.takeBack()
			if step.stats > 0 {
				t.seenByImport[step.path] = step.modifiedAtStat
			}
		}
	}
	t.firstSearches[w.found].takeBack()
}

// listsAfresh reports whether a step is due to list its folder, changed or not. The standard library does not change,
// so a walk that lists it remembers nothing: it scans for plugins, or follows invalidate_caches.
func (w *walk) listsAfresh(i int) bool {
	isRepeat := slices.ContainsFunc(w.steps[:i], func(step *visit) bool { return step.path == w.steps[i].path })
	if isRepeat && w.steps[i].stats > 0 { // it has just listed that folder, and stats it to see if it has changed
		return false
	}
	return slices.ContainsFunc(w.steps, func(step *visit) bool {
		return step.folder != nil && !step.firstSearch && isStandardLibrary(step.path)
	})
}

// isRelisting reports whether a listing follows a stat, and the folder's time of modification is no longer that one.
func (v *visit) isRelisting(then int64) bool {
	return v.stats > 0 && v.stats < firstSearchStats && v.modifiedAtListing != then
}

// explainScan takes back the listings that importlib.metadata was due to make, by the same rule as an import.
// standard is the first step in the standard library.
//
// A query for one distribution stops where it finds that, and the program may then list the very folder that the scan
// would have come to next. So a listing beyond the installed packages counts, unless the scan went through them all.
func (t *pythonThread) explainScan(w *walk, standard int) {
	lastKnown := standard // the last step that the scan is known to have made
	for i, step := range w.steps {
		if isInstalledFolder(step.path) {
			lastKnown = i
		}
	}
	// Of the folders from lastKnown up to the current step:
	wentOn := true   // it went through all their distributions
	readNone := true // it read no distribution's metadata
	for i, step := range w.steps {
		if i > lastKnown {
			all, some := t.describedIn(w, w.steps[i-1].path)
			wentOn = wentOn && all
			readNone = readNone && !some
		}
		then, listedBefore := t.seenByScan[step.path]
		due := w.listsAfresh(i) || !listedBefore || step.isRelisting(then)
		switch {
		case step.folder == nil:
			// A query that finds nothing comes this far too. It remembers the folder, so it did list it before.
			if wentOn || readNone {
				t.maybeScans[step.path].takeBack()
			}
		case !due || step.firstSearch: // the listing is not the scan's
		case i > lastKnown && step.stats < w.steps[standard].stats: // nor is one with fewer stats than the scan makes
		case wentOn:
			step.takeBack()
			t.seenByScan[step.path] = step.modifiedAtStat
		case readNone:
			t.maybeScans[step.path] = step
		}
	}
}

// describedIn reports whether a scan has gone through all the distributions in a folder, and whether it read any.
func (t *pythonThread) describedIn(w *walk, folder string) (all, some bool) {
	described := 0
	passedOver := 0
	for _, entry := range t.python.listing(folder) {
		switch {
		case metadataFolder(entry) == "":
		case w.described[distributionName(entry)]:
			described++
		default:
			passedOver++
		}
	}
	mayBeQuery := described == 1 && len(w.described) == 1 && !w.entryPoints
	return passedOver == 0 && !mayBeQuery, described > 0
}
