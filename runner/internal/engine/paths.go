package engine

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// paths hashes each of a spec's paths once a run, and makes sure that a stage reads the content that was hashed.
//
// Kept paths, which are commands' `files`, are copied to a snapshot, so they may be edited during a long sweep
// (paths_kept.go). All others are data, which is checked again after a stage has read it (paths_data.go).
type paths struct {
	plan  *plan.Plan
	cache *cache.Cache

	snapshotting sync.Once

	mu     sync.Mutex
	states map[pathID]*pathState
}

type pathID struct {
	written, location string
	keep              bool
}

// pathState is one file, folder or glob.
type pathState struct {
	*plan.Path
	stages []string // that read it; guarded by paths.mu

	hashing  sync.Once
	contents *cache.Contents
	hash     digest.Hash // of the files' names and contents
	layout   digest.Hash // of the empty folders and, for kept files, the executable bits; zero if there are none
	err      error

	copying  sync.Mutex
	snapshot atomic.Pointer[snapshot] // of a kept path: the latest, or nil
	watch    dataWatch                // of data
}

func newPaths(p *plan.Plan, c *cache.Cache) *paths {
	return &paths{plan: p, cache: c, states: map[pathID]*pathState{}}
}

// filesOf returns the absolute path of each file.
func filesOf(path stages.Path) []string {
	if !path.Folder {
		return []string{path.Location}
	}
	all := make([]string, len(path.Files))
	for i, file := range path.Files {
		all[i] = path.Locate(file)
	}
	return all
}

// hash returns the state of a path that a stage reads. It is hashed at the first call.
func (p *paths) hash(stage string, path *plan.Path) *pathState {
	id := pathID{path.Written, path.Location, path.Keep}
	p.mu.Lock()
	state := p.states[id]
	if state == nil {
		state = &pathState{Path: path}
		p.states[id] = state
	}
	if position, known := slices.BinarySearch(state.stages, stage); !known {
		state.stages = slices.Insert(state.stages, position, stage)
	}
	p.mu.Unlock()
	state.hashing.Do(func() {
		state.contents, state.err = p.cache.HashFiles(filesOf(path.Path), nil)
		if state.err == nil {
			state.hash = hashOfPath(path.Path, state.contents)
			state.layout = layoutOf(path)
		}
	})
	return state
}

// hashAll hashes every path that the plan knows of. An error stays with the path, for the stages that read it.
func (p *paths) hashAll() {
	for _, use := range p.plan.Paths() {
		p.hash(use.Stage, use.Path)
	}
}

func hashOfPath(path stages.Path, contents *cache.Contents) digest.Hash {
	if !path.Folder {
		return contents.Hashes[0]
	}
	var facts digest.Key
	facts.Add("folder")
	for i, file := range path.Files {
		facts.AddHash(file, contents.Hashes[i])
	}
	return facts.Sum()
}

func layoutOf(path *plan.Path) digest.Hash {
	var facts digest.Key
	for _, folder := range path.Folders {
		facts.Add("empty", folder)
	}
	if path.Keep {
		for i, file := range filesOf(path.Path) {
			if info, err := os.Stat(file); err == nil && info.Mode()&0o100 != 0 {
				facts.Add("executable", strconv.Itoa(i))
			}
		}
	}
	if facts == nil {
		return digest.Hash{}
	}
	return facts.Sum()
}

// all returns the paths that have been hashed, in a fixed order.
func (p *paths) all() (states []*pathState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, state := range p.states {
		if state.err == nil {
			states = append(states, state)
		}
	}
	slices.SortFunc(states, func(a, b *pathState) int {
		return cmp.Or(
			cmp.Compare(a.Written, b.Written),
			slices.Compare(a.stages, b.stages),
			cmp.Compare(a.Label, b.Label),
		)
	})
	return states
}

// copyNames says where in a version each kept path goes. Those that start from the same folder keep their places
// in it, and those from another folder get one of their own, where no names can clash.
func (p *paths) copyNames() map[*pathState]string {
	names := map[*pathState]string{}
	var roots []string
	for _, state := range p.all() {
		if !state.Keep {
			continue
		}
		root := strings.TrimSuffix(state.Location, string(filepath.Separator)+filepath.FromSlash(state.Name))
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
		folder := "files"
		if i := slices.Index(roots, root); i > 0 {
			folder += "." + strconv.Itoa(i+1)
		}
		names[state] = path.Join(folder, state.Name)
	}
	return names
}

// Paths hashes the paths that the plan knows of, and returns all that have been hashed, with absolute locations.
func (e *Engine) Paths() (all []results.Path) {
	e.paths.hashAll()
	copies := e.paths.copyNames()
	for _, state := range e.paths.all() {
		for _, stage := range state.stages {
			all = append(all, results.Path{
				Stage:    stage,
				Written:  state.Written,
				Location: state.Location,
				Copy:     copies[state],
				Hash:     state.hash,
			})
		}
	}
	return all
}

// ChangedPaths says which of the plan's paths no longer have the hashes that were recorded.
func (e *Engine) ChangedPaths(recorded []results.Path) (changed []string) {
	hashes := map[[2]string]digest.Hash{}
	for _, was := range recorded {
		hashes[[2]string{was.Stage, was.Written}] = was.Hash
	}
	for _, now := range e.Paths() {
		if was, known := hashes[[2]string{now.Stage, now.Written}]; known && was != now.Hash {
			changed = append(changed, now.Written+" has changed")
		}
	}
	return slices.Compact(changed)
}
