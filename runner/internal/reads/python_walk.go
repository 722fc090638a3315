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
	next      int // the place on sys.path after that of its last step
	inPackage bool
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
	cutOff := t.cutOff
	t.cutOff = nil
	standard := slices.IndexFunc(ended.steps, func(step *visit) bool { return isStandardLibrary(step.path) })
	switch {
	case len(ended.steps) == 0:
	case standard < 0 && ended.found == "":
		t.cutOff = ended.steps
	case standard >= 0 && isStandardArchive(ended.steps[standard].path) && ended.steps[standard].stats < 2:
		t.judgeScan(&ended, standard) // an import stats the archive twice, or remembers that there is none
	default:
		t.judgeImport(&ended, standard >= 0)
		if standard >= 0 {
			t.learnOrder(cutOff, ended.steps, standard)
		}
	}
}

// learnOrder corrects sys.path by the steps of an import through the standard library, and by those just before it.
func (t *pythonThread) learnOrder(cutOff, steps []*visit, standard int) {
	var strays, front []string
	for _, step := range cutOff {
		switch {
		case step.folder == nil && step.stats == 1, step.first:
			strays = append(strays, step.path)
		case step.folder != nil && step.isRelisting(t.imported[step.path]):
			t.held[step.path] = step // the program may have listed it, so the next imports must tell
		}
	}
	for _, step := range steps[:standard] {
		front = append(front, step.path)
	}
	start := max(0, t.path.find(steps[0].path, 0))
	for _, folder := range t.path.learn(strays, front, start) {
		if held := t.held[folder]; held != nil {
			held.acquit()
			t.imported[folder] = held.statted
		}
	}
}

// judgeImport judges the listings of an import. It lists a folder at first, and again whenever that has changed.
func (t *pythonThread) judgeImport(w *walk, throughStandard bool) {
	for i, step := range w.steps {
		switch {
		case step.folder == nil:
			if throughStandard {
				t.path.certain[step.path] = true
			}
		case step.first:
			// A program can stat a folder three times too. If this one is not known, a module must be found there.
			if t.declared[step.path] || isInstalled(step.path+"/") && throughStandard {
				step.acquit()
			}
		case w.listsAfresh(i) || t.searches[step.path] != nil && step.isRelisting(t.imported[step.path]):
			step.acquit()
			if step.stats > 0 {
				t.imported[step.path] = step.statted
			}
		}
	}
	t.searches[w.found].acquit()
}

// listsAfresh reports whether a step is due to list its folder, changed or not. The standard library does not change,
// so a walk that lists it remembers nothing: it scans for plugins, or follows invalidate_caches.
func (w *walk) listsAfresh(i int) bool {
	isRepeat := slices.ContainsFunc(w.steps[:i], func(step *visit) bool { return step.path == w.steps[i].path })
	if isRepeat && w.steps[i].stats > 0 { // it has just listed that folder, and stats it to see if it need again
		return false
	}
	return slices.ContainsFunc(w.steps, func(step *visit) bool {
		return step.folder != nil && !step.first && isStandardLibrary(step.path)
	})
}

// isRelisting reports whether a listing follows a stat which has shown that the folder was modified after that time.
func (v *visit) isRelisting(then int64) bool {
	return v.stats > 0 && v.stats < firstSearchStats && v.listed != then
}

// judgeScan judges the listings of importlib.metadata, which lists a folder as an import does.
//
// A query for one distribution stops where it finds that, and the program may then list the very folder that the scan
// would have come to next. So a listing beyond the installed packages counts, unless the scan went through them all.
func (t *pythonThread) judgeScan(w *walk, standard int) {
	certain := standard // the last step that the scan is known to have made
	for i, step := range w.steps {
		if isInstalled(step.path + "/") {
			certain = i
		}
	}
	wentOn := true
	readNone := true
	for i, step := range w.steps {
		if i > certain {
			all, some := t.describedIn(w, w.steps[i-1].path)
			wentOn = wentOn && all
			readNone = readNone && !some
		}
		then, listedBefore := t.scanned[step.path]
		due := w.listsAfresh(i) || !listedBefore || step.isRelisting(then)
		switch {
		case step.folder == nil:
			// A query that finds nothing comes this far too. It remembers the folder, so it did list it before.
			if wentOn || readNone {
				t.doubted[step.path].acquit()
			}
		case !due || step.first || i > certain && step.stats < w.steps[standard].stats:
		case wentOn:
			step.acquit()
			t.scanned[step.path] = step.statted
		case readNone:
			t.doubted[step.path] = step
		}
	}
}

// describedIn reports whether a scan has gone through all the distributions in a folder, and whether it read any.
func (t *pythonThread) describedIn(w *walk, folder string) (all, some bool) {
	described := 0
	passedOver := 0
	for _, entry := range t.listing(folder) {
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
