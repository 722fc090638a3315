package results

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
)

// NewestFirst returns every version in a results folder: of each spec, the highest number first, and scratch last.
func NewestFirst(folder string) (all []Version) {
	for _, name := range Names(folder) {
		series := Series(filepath.Join(folder, name))
		for _, number := range slices.Backward(series.Numbers()) {
			all = append(all, series.Version(number))
		}
		if series.Scratch().exists() {
			all = append(all, series.Scratch())
		}
	}
	return all
}

// Saved is a step of a version.
type Saved struct {
	Version Version
	Step    *Step
}

// Library finds the results that a results folder holds for a recipe. It reads each index when that is first needed,
// or at ReadAhead, and a manifest only when that has the recipe.
type Library struct {
	folder string

	// latest could be derived from holders. But a run that finds everything cached needs only latest, and holders
	// takes far more memory.
	timing sync.Once
	latest map[recipePrefix]int64

	listing      sync.Once
	holders      map[recipePrefix][]holder // the one with the latest result first
	acceptances  map[digest.Hash][]*Acceptance
	unreadable   []unreadableAcceptance
	lastVersions map[Series]Version
}

// holder is a version that has a result of some recipe.
type holder struct {
	*lazyVersion
	computedAt int64
}

// lazyVersion is a version whose manifest is read when it is first asked for a recipe.
type lazyVersion struct {
	version Version

	loading  sync.Once
	manifest *Manifest
	points   map[digest.Short][]int32 // by recipe, the points that have it; a repeated step counts once
}

// NewLibrary returns the library of a results folder, which need not exist.
func NewLibrary(folder string) *Library { return &Library{folder: folder} }

// LatestComputed returns the greatest [Computation.ComputedAt] that any version has for the recipe, or 0.
func (l *Library) LatestComputed(recipe digest.Hash) int64 {
	l.timing.Do(l.readTimes)
	return l.latest[recipePrefix(recipe[:])]
}

// ReadAhead starts to read, in the background, what LatestComputed needs.
func (l *Library) ReadAhead() { go l.timing.Do(l.readTimes) }

func (l *Library) readTimes() {
	l.latest = map[recipePrefix]int64{}
	for _, version := range NewestFirst(l.folder) {
		for prefix, computedAt := range version.recipes() {
			if computedAt > l.latest[prefix] {
				l.latest[prefix] = computedAt
			}
		}
	}
}

// Find yields the steps that have the recipe and a result, the one that was computed last first. Versions' numbers
// do not tell that, since a merge may have brought them together.
func (l *Library) Find(recipe digest.Hash) iter.Seq[Saved] {
	l.listing.Do(l.list)
	return func(yield func(Saved) bool) {
		for _, holder := range l.holders[recipePrefix(recipe[:])] {
			for _, step := range holder.steps(recipe) {
				if !yield(Saved{holder.version, step}) {
					return
				}
			}
		}
	}
}

// Acceptances returns what the user has accepted for a recipe of the named spec, the oldest first. Another spec's
// acceptance serves too, where it cannot take the place of a different result: if this spec has no version, or its
// latest has the accepted result.
func (l *Library) Acceptances(name string, recipe digest.Hash) []*Acceptance {
	l.listing.Do(l.list)
	own := Series(filepath.Join(l.folder, name))
	latest := l.lastVersions[own]
	var serving []*Acceptance
	for _, a := range l.acceptances[recipe] {
		if a.series == own || latest == "" || l.has(latest, a.Original, a.Ended) || l.has(latest, a.Recipe, a.Ended) {
			serving = append(serving, a)
		}
	}
	return serving
}

// CheckAcceptances returns an error if an acceptance cannot be read that may be for a recipe of the named spec:
// any spec's whose file is named for that recipe, and its own whose recipe is not known.
func (l *Library) CheckAcceptances(name string, recipe digest.Hash) error {
	l.listing.Do(l.list)
	for _, broken := range l.unreadable {
		isOwn := broken.series == Series(filepath.Join(l.folder, name))
		if broken.prefix == filePrefix(recipe) || (broken.prefix == "" && isOwn) {
			return broken.err
		}
	}
	return nil
}

// allAcceptances returns those of all specs, and an error if there are others that cannot be read.
func (l *Library) allAcceptances() (all []*Acceptance, err error) {
	l.listing.Do(l.list)
	for _, ofRecipe := range l.acceptances {
		all = append(all, ofRecipe...)
	}
	if len(l.unreadable) > 0 {
		err = l.unreadable[0].err
	}
	return all, err
}

// has reports whether a version has the result of a recipe that ended at that time.
func (l *Library) has(version Version, recipe digest.Hash, ended int64) bool {
	for saved := range l.Find(recipe) {
		if saved.Version == version && saved.Step.Computation.Ended == ended {
			return true
		}
	}
	return false
}

func (l *Library) list() {
	l.listHolders()
	l.listAcceptances()
}

func (l *Library) listHolders() {
	l.holders = map[recipePrefix][]holder{}
	for _, version := range NewestFirst(l.folder) {
		lazy := &lazyVersion{version: version}
		for prefix, computedAt := range version.recipes() {
			l.holders[prefix] = append(l.holders[prefix], holder{lazy, computedAt})
		}
	}
	for _, holders := range l.holders {
		slices.SortStableFunc(holders, func(a, b holder) int { return cmp.Compare(b.computedAt, a.computedAt) })
	}
}

func (l *Library) listAcceptances() {
	l.acceptances = map[digest.Hash][]*Acceptance{}
	l.lastVersions = map[Series]Version{}
	folders, _ := os.ReadDir(l.folder) // a spec may have acceptances before it has a version
	for _, folder := range folders {
		series := Series(filepath.Join(l.folder, folder.Name()))
		l.lastVersions[series] = series.Latest()
		all, unreadable := series.readAcceptances()
		for _, acceptance := range all {
			l.acceptances[acceptance.Recipe] = append(l.acceptances[acceptance.Recipe], acceptance)
		}
		l.unreadable = append(l.unreadable, unreadable...)
	}
	for _, acceptances := range l.acceptances {
		slices.SortStableFunc(acceptances, func(a, b *Acceptance) int { return a.Created.Compare(b.Created) })
	}
}

func (s *lazyVersion) steps(recipe digest.Hash) (steps []*Step) {
	s.loading.Do(s.load)
	for _, index := range s.points[recipe.Short()] {
		point := s.manifest.Point(int(index))
		for i, step := range point.Steps {
			if step.Computation != nil && step.Computation.Recipe == recipe && step.Computation.canSupply() {
				steps = append(steps, &point.Steps[i])
			}
		}
	}
	return steps
}

// load finds no recipes if the manifest is not as it was written.
func (s *lazyVersion) load() {
	manifest, err := s.version.Manifest()
	if err != nil || !s.version.ManifestIntact() {
		return
	}
	s.manifest = manifest
	s.points = map[digest.Short][]int32{}
	type savedRun struct {
		key   digest.Short
		files int
	}
	listed := map[savedRun]bool{}
	for point := range manifest.AllPoints() {
		for _, step := range point.Steps {
			saved := savedRun{step.Key.Short(), len(step.Files)}
			if step.Computation != nil && step.Computation.canSupply() && !listed[saved] {
				listed[saved] = true
				recipe := step.Computation.Recipe.Short()
				s.points[recipe] = append(s.points[recipe], int32(point.Index))
			}
		}
	}
}
