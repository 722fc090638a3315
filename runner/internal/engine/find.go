package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages/driver"
)

// finder finds the results that still hold for a recipe: in the cache, or in the results folder.
type finder struct {
	cache    *cache.Cache
	library  *results.Library
	checker  func() *reads.Checker // made on first use, since it looks at every folder on PATH
	onNode   bool
	checkout digest.Hash

	sets      sync.Map // a func() *reads.Set for each hash, so that each set is decoded and checked once
	used      sync.Map // the usedSet of each set that a step's result has, by its hash
	described sync.Map // the *results.Reads for the hashes of a result's Reads and SharedReads
	imported  sync.Map // the store.Ref of each set that has been taken from a version, by its hash
}

func newFinder(c *cache.Cache, options Options, secretNames []string) *finder {
	hashFiles := func(paths []string) ([][32]byte, error) {
		contents, err := c.HashFiles(paths, nil)
		if err != nil {
			return nil, err
		}
		hashes := make([][32]byte, len(paths))
		for i, hash := range contents.Hashes {
			hashes[i] = hash
		}
		return hashes, nil
	}
	project := projectOf(options.Source)
	checkerOptions := reads.Options{
		Project:    project,
		SpecFolder: filepath.Dir(options.Source),
		Skip:       []string{c.Dir},
		Results:    options.Results,
		HashFiles:  hashFiles,
		Secrets:    secretNames,
	}
	library := results.NewLibrary(options.Results)
	newChecker := func() *reads.Checker {
		library.ReadAhead() // a cached command asks LatestComputed as soon as its reads are checked
		return reads.NewChecker(checkerOptions)
	}
	return &finder{
		cache:    c,
		library:  library,
		checker:  sync.OnceValue(newChecker),
		onNode:   options.OnNode,
		checkout: checkoutOf(project),
	}
}

// projectOf returns the top of the checkout that holds a spec, or else the spec's own folder.
func projectOf(source string) string {
	for folder := filepath.Dir(source); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return filepath.Dir(source)
}

// readSet returns nil if the set is damaged.
func (f *finder) readSet(ref store.Ref) *reads.Set {
	known, found := f.sets.Load(ref.Hash)
	if !found {
		known, _ = f.sets.LoadOrStore(ref.Hash, sync.OnceValue(func() *reads.Set { return f.decodeSet(ref) }))
	}
	set := known.(func() *reads.Set)()
	if set == nil {
		f.sets.Delete(ref.Hash) // it may be stored again
	}
	return set
}

func (f *finder) decodeSet(ref store.Ref) *reads.Set {
	data, err := f.cache.Store.Read(ref)
	if err != nil {
		return nil
	}
	set, _ := reads.Decode(data)
	return set
}

// usedSet is a set of reads, and the first stage whose result had it.
type usedSet struct {
	ref   store.Ref
	stage reads.Stage
}

// describeReads returns the record of a result's reads, which must not be changed: a sweep's steps mostly share one.
func (f *finder) describeReads(result *cache.Result, stage reads.Stage) *results.Reads {
	if !result.Reads.Given() {
		return nil
	}
	sets := [2]digest.Hash{result.Reads.Hash, result.SharedReads.Hash}
	if known, found := f.described.Load(sets); found {
		return known.(*results.Reads)
	}
	f.used.LoadOrStore(result.Reads.Hash, usedSet{result.Reads, stage})
	described := &results.Reads{
		Set:    result.Reads.Hash,
		Shared: result.SharedReads.Hash,
		Refs:   []store.Ref{result.Reads},
	}
	if result.SharedReads.Given() {
		described.Refs = append(described.Refs, result.SharedReads)
	}
	if set := f.readSet(result.Reads); set != nil { // if it is damaged, saving it finds that out
		described.Method = set.Method()
		f.described.Store(sets, described)
	}
	return described
}

// Lookup returns a result that holds for the job, or nil. A version's goes before the cache's if it was computed later.
func (j *Job) Lookup() *Outcome {
	if !j.Ready {
		return nil
	}
	j.Outdated = nil
	if !j.IsCommand() {
		return j.lookupInCache() // versions hold only commands' outputs byte for byte
	}
	if cached := j.lookupInCache(); cached != nil {
		return cmp.Or(j.lookupLaterThan(cached), cached)
	}
	// A result that was computed for these very reads goes before one that the user has only accepted.
	if saved := j.lookupInVersions(j.stillStands); saved != nil {
		return saved
	}
	return j.lookupInAcceptances()
}

// lookupLaterThan keeps a warm cache from undoing what arrives in the results folder. If a co-author has forced
// a command, their version has a later result than the cache does, for the same recipe and reads.
func (j *Job) lookupLaterThan(cached *Outcome) *Outcome {
	if j.finder().library.LatestComputed(j.Computation().Recipe) <= cached.Ended {
		return nil
	}
	return j.lookupInVersions(func(saved *results.Computation) bool { return saved.ComputedAt() > cached.Ended })
}

func (j *Job) lookupInCache() *Outcome {
	if j.Damaged {
		return nil
	}
	for _, result := range j.finder().cache.Results(j.Computation().Recipe) {
		if j.hasOutputs(&result) && j.readsHold(&result) && j.finder().hasBlobs(&result) {
			return &Outcome{Result: result, Cached: true}
		}
	}
	return nil
}

func (j *Job) finder() *finder { return j.step.engine().finder }

// hasOutputs reports whether a result has all the files that the spec asks of a program.
func (j *Job) hasOutputs(result *cache.Result) bool {
	for _, declared := range j.step.planned.Outputs {
		stored := result.Output(declared.Path)
		if declared.Path != "" && (stored == nil || !stored.Ref.Given() && !declared.Optional) {
			return false
		}
	}
	return true
}

// readsHold reports whether a result's reads are as they were. If not, it adds the result to j.Outdated.
func (j *Job) readsHold(result *cache.Result) bool {
	ref := result.Reads
	if result.SharedReads.Given() && !j.finder().onNode {
		ref = result.SharedReads
	}
	if !ref.Given() {
		return true
	}
	set := j.finder().readSet(ref)
	if set == nil {
		return false
	}
	changes := j.changesOf(set)
	if len(changes) > 0 {
		j.Outdated = append(j.Outdated, Outdated{Seconds: result.Seconds, Ended: result.Ended, Changes: changes})
	}
	return len(changes) == 0
}

func (j *Job) changesOf(set *reads.Set) []reads.Change {
	return j.finder().checker().ChangesFor(set, j.launcher())
}

// launcher returns the settings of a job that runs a program. Only such a job has reads.
func (j *Job) launcher() driver.Launcher { return j.step.planned.Pending.Launcher() }

// hasBlobs reports whether a result's values seem to be there. Reading them may yet find damage.
func (f *finder) hasBlobs(result *cache.Result) bool {
	isMissing := func(output cache.Output) bool { return !f.cache.Store.Has(output.Ref) }
	return !slices.ContainsFunc(result.Outputs, isMissing)
}

// TrustNode returns the cached result that has the given reads, which a cluster's node has just found to hold.
// Here they may differ only where isLocal says so. Those reads are then marked as local to the nodes.
func (j *Job) TrustNode(set digest.Hash, isLocal func(reads.Change) bool) *Outcome {
	f := j.finder()
	for _, result := range f.cache.Results(j.Computation().Recipe) {
		if result.Reads.Hash != set || !result.Reads.Given() || !j.hasOutputs(&result) {
			continue
		}
		all := f.readSet(result.Reads)
		if all == nil {
			return nil
		}
		changes := j.changesOf(all)
		if slices.ContainsFunc(changes, func(change reads.Change) bool { return !isLocal(change) }) {
			return nil
		}
		var err error
		result.SharedReads, err = f.cache.Store.PutBytes(all.Without(changes).Encode())
		if err != nil || f.cache.Add(j.Computation().Recipe, &result) != nil {
			return nil
		}
		return &Outcome{Result: result, Cached: true}
	}
	return nil
}

// ReadPaths returns the absolute paths of all that the run's commands have read, as far as it has come across them.
func (e *Engine) ReadPaths() (all []string) {
	for _, known := range e.finder.sets.Range {
		if set := known.(func() *reads.Set)(); set != nil {
			all = append(all, e.finder.checker().Paths(set)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
