package engine

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/stages"
)

// paths hashes each of a spec's paths once a run, and sees to it that a stage gets the content that its key stands for:
// kept files are copied aside, so they may be edited during a long sweep, and data is checked after the stage has read it.
type paths struct {
	cache *cache.Cache

	mu     sync.Mutex
	states map[pathID]*pathState
}

type pathID struct {
	written, location string
	keep              bool
}

type pathState struct {
	*plan.Path
	users []string // stages; guarded by paths.mu

	hashOnce sync.Once
	contents *cache.Contents
	hash     digest.Hash
	err      error

	copying  sync.Mutex
	copiedIn string // the scratch folder
	copied   stages.Path
	copyErr  error
}

// files returns the absolute path of each file.
func files(path stages.Path) []string {
	if !path.Folder {
		return []string{path.Location}
	}
	all := make([]string, len(path.Files))
	for i, file := range path.Files {
		all[i] = path.Locate(file)
	}
	return all
}

func (p *paths) hash(stage string, path *plan.Path) (*pathState, error) {
	id := pathID{path.Written, path.Location, path.Keep}
	p.mu.Lock()
	state := p.states[id]
	if state == nil {
		if state = (&pathState{Path: path}); p.states == nil {
			p.states = map[pathID]*pathState{}
		}
		p.states[id] = state
	}
	if !slices.Contains(state.users, stage) {
		state.users = append(state.users, stage)
	}
	p.mu.Unlock()
	state.hashOnce.Do(func() { state.hash, state.contents, state.err = HashPath(p.cache, path.Path) })
	return state, state.err
}

// HashPath returns the hash of a file's content, or of the names and contents of a folder's files.
func HashPath(c *cache.Cache, path stages.Path) (digest.Hash, *cache.Contents, error) {
	contents, err := c.HashFiles(files(path), nil)
	if err != nil {
		return digest.Hash{}, nil, err
	}
	if !path.Folder {
		return contents.Hashes[0], contents, nil
	}
	var folder digest.Key
	folder.Add("folder")
	for i, file := range path.Files {
		folder.Add(file, string(contents.Hashes[i][:]))
	}
	return folder.Sum(), contents, nil
}

func changed(path string) error {
	return fmt.Errorf("%s changed during the run, so this result would not match it; run again", path)
}

// steady returns the path that a stage is to read.
func (p *paths) steady(stage string, path *plan.Path) (stages.Path, error) {
	state, err := p.hash(stage, path)
	if err != nil || !path.Keep {
		return path.Path, err
	}
	state.copying.Lock()
	defer state.copying.Unlock()
	scratch, err := p.cache.Scratch()
	if err != nil {
		return path.Path, err
	}
	if state.copiedIn != scratch {
		state.copiedIn = scratch
		state.copied, state.copyErr = copyAside(state, scratch)
	}
	return state.copied, state.copyErr
}

func copyAside(state *pathState, scratch string) (stages.Path, error) {
	aside := state.Path.Path
	aside.Location = filepath.Join(scratch, rand.Text(), filepath.Base(aside.Location))
	targets := files(aside)
	for i, source := range files(state.Path.Path) {
		if err := copyChecked(targets[i], source, state, i); err != nil {
			return aside, err
		}
	}
	return aside, nil
}

func copyChecked(target, source string, state *pathState, i int) error {
	part, err := state.part(source, i)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE, part.Permissions())
	if err != nil {
		return err
	}
	err = part.Write(file)
	return cmp.Or(err, file.Close())
}

// part returns file i, read from source, as something to write that fails unless it has the content that was hashed.
func (s *pathState) part(source string, i int) (stages.Part, error) {
	file, err := stages.FileAt(source)
	if err != nil {
		return stages.Part{}, changed(s.Written)
	}
	part := file.Export()[0]
	write := part.Write
	part.Write = func(w io.Writer) error {
		var hash digest.Hasher
		if err := write(io.MultiWriter(w, &hash)); err != nil || hash.Sum() == s.contents.Hashes[i] {
			return err
		}
		return changed(s.Written)
	}
	return part, nil
}

// unkept ends the note on a result that may not match its key, and so serves only the run that made it.
const unkept = " changed during the run, so this result is not kept in the cache"

// Unkept reports whether the notes are those of a result that the cache must not keep.
func Unkept(notes []string) bool {
	return slices.ContainsFunc(notes, func(note string) bool { return strings.HasSuffix(note, unkept) })
}

// checkData checks that data is still as it was hashed. Changes that may well be the stage's own do not fail it:
// a file that is added to a folder, or any change to a path that a parameter happens to name.
func (t *task) checkData(w *stages.Work, path *plan.Path) error {
	state, err := t.paths.hash(t.step.Stage.Name, path)
	if err != nil || path.Keep {
		return err
	}
	same := t.cache.Unchanged(files(path.Path), state.contents)
	if !same && !path.Implicit {
		return changed(path.Written)
	}
	if !same || !t.plan.SameFiles(path) {
		w.Note("%s", path.Written+unkept)
	}
	return nil
}

// all returns the paths that were hashed, in a fixed order.
func (p *paths) all() []*pathState {
	var states []*pathState
	for _, state := range p.states {
		if slices.Sort(state.users); state.err == nil {
			states = append(states, state)
		}
	}
	slices.SortFunc(states, func(a, b *pathState) int {
		return cmp.Or(cmp.Compare(a.Written, b.Written), slices.Compare(a.users, b.users), cmp.Compare(a.Label, b.Label))
	})
	return states
}

// PinPaths hashes every path that the plan knows of, and copies the kept ones aside, so that the run goes by their present content.
func (e *Engine) PinPaths() (first error) {
	for _, use := range e.plan.Paths() {
		_, err := e.paths.steady(use.Stage, use.Path)
		first = cmp.Or(first, err)
	}
	return first
}
