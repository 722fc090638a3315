package results

import (
	"bufio"
	"encoding/hex"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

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

// recipePrefix is the start of a recipe. It is enough to tell which manifests are worth reading.
type recipePrefix [8]byte

// WriteRecipes writes the RecipesFile: the start of each recipe whose result the version can supply, a line each.
func (m *Manifest) WriteRecipes(w io.Writer) error {
	for computation := range m.Computations() {
		if computation.canSupply() {
			prefix := recipePrefix(computation.Recipe[:])
			if _, err := io.WriteString(w, hex.EncodeToString(prefix[:])+"\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

// canSupply reports whether a version holds enough of it to stand in for the cache: only a command's files
// are saved byte for byte.
func (c *Computation) canSupply() bool {
	return c.Reads != nil && c.Error == ""
}

// CanSupply reports whether the version has the result of any command.
func (v Version) CanSupply() bool {
	info, err := os.Stat(v.Path(RecipesFile))
	return err == nil && info.Size() > 0
}

// Saved is a step of a version.
type Saved struct {
	Version Version
	Step    *Step
}

// Library finds the results that a results folder holds for a recipe. It reads nothing until it is first asked,
// and a manifest only when that has the recipe.
type Library struct {
	folder string

	listing     sync.Once
	holders     map[recipePrefix][]*lazyVersion
	acceptances map[digest.Hash][]*Acceptance
}

// lazyVersion is a version whose manifest is read when it is first asked for a recipe.
type lazyVersion struct {
	version Version
	created func() time.Time

	loading  sync.Once
	manifest *Manifest
	points   map[digest.Short][]int32 // by recipe, the points that have it; a repeated step counts once
}

// NewLibrary returns the library of a results folder, which need not exist.
func NewLibrary(folder string) *Library { return &Library{folder: folder} }

// Find yields the steps that have the recipe and a result, those of the newest versions first.
func (l *Library) Find(recipe digest.Hash) iter.Seq[Saved] {
	l.listing.Do(l.list)
	return func(yield func(Saved) bool) {
		for _, holder := range newestFirst(l.holders[recipePrefix(recipe[:])]) {
			for _, step := range holder.steps(recipe) {
				if !yield(Saved{holder.version, step}) {
					return
				}
			}
		}
	}
}

// newestFirst orders versions by their times, unless their numbers already have.
func newestFirst(holders []*lazyVersion) []*lazyVersion {
	if len(holders) < 2 {
		return holders
	}
	series := holders[0].version.Series()
	if last := holders[len(holders)-1].version; last.Series() == series && last != series.Scratch() {
		return holders
	}
	return slices.SortedStableFunc(slices.Values(holders), func(a, b *lazyVersion) int {
		return b.created().Compare(a.created())
	})
}

// created returns the zero time if the version cannot be read.
func (v Version) created() time.Time {
	header, err := v.Header()
	if err != nil {
		return time.Time{}
	}
	return header.Created
}

// Acceptances returns what the user has accepted for a recipe, the oldest first.
func (l *Library) Acceptances(recipe digest.Hash) []*Acceptance {
	l.listing.Do(l.list)
	return l.acceptances[recipe]
}

func (l *Library) list() {
	l.holders = map[recipePrefix][]*lazyVersion{}
	for _, version := range NewestFirst(l.folder) {
		l.listRecipes(&lazyVersion{version: version, created: sync.OnceValue(version.created)})
	}
	l.acceptances = map[digest.Hash][]*Acceptance{}
	folders, _ := os.ReadDir(l.folder) // a spec may have acceptances before it has a version
	for _, folder := range folders {
		for _, acceptance := range Series(filepath.Join(l.folder, folder.Name())).acceptances() {
			l.acceptances[acceptance.Recipe] = append(l.acceptances[acceptance.Recipe], acceptance)
		}
	}
	for _, acceptances := range l.acceptances {
		slices.SortStableFunc(acceptances, func(a, b *Acceptance) int { return a.Created.Compare(b.Created) })
	}
}

func (l *Library) listRecipes(holder *lazyVersion) {
	file, err := os.Open(holder.version.Path(RecipesFile))
	if err != nil {
		return
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		start, err := hex.DecodeString(lines.Text())
		if err != nil || len(start) != len(recipePrefix{}) {
			continue
		}
		prefix := recipePrefix(start)
		if !slices.Contains(l.holders[prefix], holder) {
			l.holders[prefix] = append(l.holders[prefix], holder)
		}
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
