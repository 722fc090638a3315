package reads

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/stages/driver"
)

// Recorder collects the reads of all the tries of one command. It is a driver.Observer.
//
// It notes what each path was like before the command first used it, and looks again at the end.
// A read that differs between the two has changed while the command ran.
type Recorder struct {
	checker *Checker

	mutex    sync.Mutex
	method   string // "" until a program has begun
	try      try
	excluded exclusions
	journal  journal
	upkeep   upkeep

	// What all tries have read so far.
	before *survey
	uses   map[string]*use
	probes map[string]driver.Access // by name, the misses that may have begun a search of PATH
	python python
	// given has the reads that no use stands for. The value for `modules` and `package` lists the entries that imports
	// found. Any other is empty, or is the state from an earlier try.
	given map[question]string
}

// try is what a Recorder knows of the current try alone.
type try struct {
	scope        driver.Scope
	checkpoint   string // with links followed
	inferred     bool   // infer has added its reads
	resolver     *resolver
	targets      map[target]*use // where the paths that exist have led; nil for those that are no reads
	tools        tools
	interpreters int // how many #! lines are being followed, one from another
}

// Record returns a Recorder that goes on from the journal, if that file exists. With "" it keeps none.
func (c *Checker) Record(journalPath string) *Recorder {
	before := c.newSurvey()
	return &Recorder{
		checker:  c,
		excluded: exclusions{checker: c},
		before:   before,
		python:   python{listing: before.listing},
		uses:     map[string]*use{},
		given:    map[question]string{},
		probes:   map[string]driver.Access{},
		journal:  journal{path: journalPath},
	}
}

// Begin is called before each try.
func (r *Recorder) Begin(scope driver.Scope) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.try = try{scope: scope, resolver: newResolver(), targets: map[target]*use{}}
	r.python.stop()
	r.excluded.secrets = scope.Secrets
	r.excluded.countsGit = r.namesGit()
	for _, path := range slices.Concat(scope.Own, scope.Declared) {
		r.addOwn(path)
	}
	r.try.checkpoint = r.addOwn(scope.Checkpoint)
	for _, text := range scope.Ignore {
		r.leaveOut(kindIgnore, r.checker.absolute(text))
	}
	for _, word := range scope.Words {
		r.python.noteImports(word, "")
	}
	for _, variable := range scope.Env {
		if folders, found := strings.CutPrefix(variable, "PYTHONPATH="); found {
			for _, folder := range filepath.SplitList(folders) {
				r.python.declare(folder)
			}
		}
	}
	if r.method == "" {
		r.method = observed
		r.resume()
	}
}

// addOwn makes a path the command's own, and returns where it leads. If it is a link, so is that.
func (r *Recorder) addOwn(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	found := r.try.resolver.resolve(path, true)
	r.excluded.own = append(r.excluded.own, found.path)
	if len(found.links) > 0 {
		r.excluded.own = append(r.excluded.own, r.try.resolver.resolve(path, false).path)
	}
	return found.path
}

// absolute returns the path of an entry of `ignore`.
func (c *Checker) absolute(text string) string {
	if text == "~" || strings.HasPrefix(text, "~/") {
		return filepath.Join(c.roots[rootHome], text[1:])
	}
	if filepath.IsAbs(text) {
		return filepath.Clean(text)
	}
	return filepath.Join(c.specFolder, text)
}

func (r *Recorder) leaveOut(why kind, text string) {
	r.excluded.ignore = append(r.excluded.ignore, patternsOf(text)...)
	r.given[question{why, text}] = ""
}

// starts reports whether `run` visibly starts one of the programs.
func (r *Recorder) starts(names ...string) bool {
	return slices.ContainsFunc(r.try.scope.Programs, func(program string) bool {
		return slices.Contains(names, programName(program))
	})
}

func programName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

// Watch is called just before the program starts.
func (r *Recorder) Watch(possible bool) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	watching := possible && r.checker.observing && !r.try.scope.Unwatch
	if !watching && !r.try.scope.Unwatch {
		r.given[unobserved] = ""
	}
	if !watching || r.starts(handOvers...) {
		r.infer()
	}
	return watching
}

// Saw is called before each access takes place. It hides the bytecode that Python must not run (bytecode.go).
func (r *Recorder) Saw(access driver.Access) (hide bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if access.Op == driver.OpUnseen {
		r.infer()
		return false
	}
	if access.Op == driver.OpExec {
		r.try.tools.starting(access)
		if slices.Contains(handOvers, filepath.Base(access.Path)) && isFile(access.Path) {
			r.infer()
		}
	}
	role := r.try.tools.roleOf(access)
	if role == roleGit && !r.countsForGit(access.Path) && !writes(access.Op) {
		return false
	}
	if r.searchesPath(access) {
		return false
	}
	if access.Op == driver.OpStat && role.goesByTime(access.Path) {
		access.Op = driver.OpRead
	}
	return r.note(access)
}

func writes(op driver.Op) bool {
	return op == driver.OpUpdate || op == driver.OpAppend || op == driver.OpReplace || op == driver.OpMkdir
}
