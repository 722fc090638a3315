package reads

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/stages/driver"
)

// Options are what a Checker needs of the runner.
type Options struct {
	Project    string   // the absolute folder that the project's own files are recorded relative to
	SpecFolder string   // where the relative entries of `ignore` start
	Skip       []string // absolute folders in which nothing is a read: the cache
	Results    string   // the absolute results folder, which is left out of the folders that hold it
	Secrets    []string // the variables whose values must be in no state

	// HashFiles returns the hashes of files' contents. It may be called by several goroutines at once.
	HashFiles func(paths []string) ([][32]byte, error)
}

// Checker compares sets with the files of this machine. A run has one, which any goroutine may use.
type Checker struct {
	roots          roots
	rootSpellings  []string
	skip           []string
	landmarks      []string // the roots and xp's cache
	results        string
	specFolder     string
	rules          patterns // what is no read for any command
	settings       patterns // the system's settings, which are among them
	searchPath     []string // the folders on PATH
	realSearchPath map[string]string
	observing      bool
	secrets        []string

	contents      contents
	recent        recentWalks
	interpreters  memo[[]string]       // by a script's version: the words of its #! line
	libraries     memo[[]string]       // by an interpreter and its variables: where it finds code
	distributions memo[[]string]       // by a folder of metadata: the modules that it describes
	imports       memo[[]importedName] // by a Python source: what it imports
	cleaned       memo[bool]           // by an inferred path and its state: that its outdated bytecode has been removed
	accepted      memo[*Set]           // by a set and a stage
	narrowed      memo[*Set]           // by a set and a stage's `ignore`

	mutex   sync.Mutex
	survey  *survey
	checked map[*Set][]Change // what Changes has found in that survey
}

// NewChecker returns a Checker for one run.
func NewChecker(options Options) *Checker {
	c := &Checker{
		specFolder:     realPath(options.SpecFolder),
		realSearchPath: map[string]string{},
		observing:      os.Getenv("XP_OBSERVE") != "off",
		contents:       contents{hashFiles: options.HashFiles, known: map[stampedFile]content{}},
	}
	c.roots, c.rootSpellings = currentRoots(options.Project)
	c.settings = rulesOf(c.roots, systemSettings)
	c.rules = slices.Concat(c.settings, rulesOf(c.roots, credentials, derivedCaches))
	for _, name := range options.Secrets {
		if value := strings.TrimSpace(os.Getenv(name)); !driver.IsPlace(value) {
			c.secrets = append(c.secrets, value)
		}
	}
	for _, folder := range options.Skip {
		c.skip = append(c.skip, realPath(folder))
	}
	if options.Results != "" {
		c.results = realPath(options.Results)
	}
	c.landmarks = slices.Concat(c.skip, c.rootSpellings, slices.Collect(maps.Values(c.roots)))
	paths := newResolver()
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		folder = filepath.Clean(folder)
		// A relative one is in the command's own folder.
		if filepath.IsAbs(folder) && c.realSearchPath[folder] == "" {
			c.searchPath = append(c.searchPath, folder)
			c.realSearchPath[folder] = paths.resolve(folder, true).path
		}
	}
	c.forget()
	return c
}

// forget drops what has been checked so far, since a command has changed files.
func (c *Checker) forget() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.survey = c.newSurvey()
	c.checked = map[*Set][]Change{}
}

// leavesOut reports whether a folder's listing, or a tree, goes without a path. Unlike [exclusions.has], it needs no
// command, since a set is also checked without one. A file within the results or .git may still be a read.
func (c *Checker) leavesOut(path string, ignore patterns) bool {
	return path == c.results || filepath.Base(path) == gitFolder || withinAny(path, c.skip) ||
		c.rules.match(path) || ignore.match(path)
}

// rootsFor returns where a set's roots are here. One that this environment lacks is taken to be where it was.
func (c *Checker) rootsFor(set *Set) roots {
	where := roots{}
	for name, recorded := range set.roots {
		where[name] = cmp.Or(c.roots[name], recorded)
	}
	return where
}

// Changes returns how the reads differ here and now. The set holds if there are none.
func (c *Checker) Changes(set *Set) []Change {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clip(remembered(c.checked, set, func(set *Set) []Change { return c.changes(c.survey, set) }))
}

func (c *Checker) changes(now *survey, set *Set) []Change {
	here := c.rootsFor(set)
	var changes []Change
	for i, state := range now.answer(set.reads, here) {
		r := set.reads[i]
		if strings.HasPrefix(r.state, stampPrefix) {
			state = now.stamp(here.locate(r.subject)).state()
		}
		if state != r.state || state == stateUnstable {
			changes = append(changes, describe(r, state))
		}
	}
	if len(changes) == 0 {
		return slices.Concat(changesAtOrigin(now, set, here), changesBeside(now, set, here))
	}
	return withoutRepeats(changes)
}

// withoutRepeats keeps one change for each path, where both a file and the folder that lists it tell of it.
func withoutRepeats(changes []Change) []Change {
	first := map[string]int{}
	var kept []Change
	for _, change := range changes {
		if i, repeated := first[change.Path]; repeated {
			kept[i].subjects = append(kept[i].subjects, change.subjects...)
			continue
		}
		first[change.Path] = len(kept)
		kept = append(kept, change)
	}
	return kept
}

// Paths returns the absolute paths that a set's reads have here, in order.
func (c *Checker) Paths(set *Set) []string {
	here := c.rootsFor(set)
	var paths []string
	for _, r := range set.reads {
		if r.kind.hasPath() && !r.kind.isPattern() {
			paths = append(paths, here.locate(r.subject))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// memo finds the value of each key once. Any goroutine may use it.
type memo[V any] struct{ finders sync.Map }

func (m *memo[V]) get(key any, find func() V) V {
	finder, known := m.finders.Load(key)
	if !known {
		finder, _ = m.finders.LoadOrStore(key, sync.OnceValue(find))
	}
	return finder.(func() V)()
}
