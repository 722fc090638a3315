package engine

import (
	"crypto/rand"
	"io"
	"path"
	"path/filepath"
	"sync"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// snapshot is a copy of a kept path, in the process's scratch folder.
type snapshot struct {
	mu      sync.Mutex
	scratch string // empty until it is made
	path    stages.Path
	err     error
}

// snapshotAll copies every stage's files before the first one runs, so that edits during the run cannot change it.
// An error stays with the path, for the stages that read it.
func (p *paths) snapshotAll() {
	p.snapshotting.Do(func() {
		for _, use := range p.plan.Paths() {
			_, _ = p.forStage(use.Stage, use.Path)
		}
	})
}

// forStage returns the path that a stage is to read: data where it is, and kept files in their snapshot.
func (p *paths) forStage(stage string, path *plan.Path) (stages.Path, error) {
	state := p.hash(stage, path)
	if state.err != nil || !path.Keep {
		return path.Path, state.err
	}
	scratch, err := p.cache.Scratch()
	if err != nil {
		return path.Path, err
	}
	copied := &state.snapshot
	copied.mu.Lock()
	defer copied.mu.Unlock()
	if copied.scratch != scratch { // it is the first time, or the cache has been deleted since
		copied.scratch = scratch
		copied.path, copied.err = state.copyInto(filepath.Join(scratch, rand.Text()))
	}
	return copied.path, copied.err
}

func (s *pathState) copyInto(folder string) (stages.Path, error) {
	copied := s.Path.Path
	copied.Location = filepath.Join(folder, filepath.Base(copied.Location))
	targets := filesOf(copied)
	for i, source := range filesOf(s.Path.Path) {
		content, err := s.content(source, i)
		if err == nil {
			err = atomicfile.InFolder(targets[i], func() error { return content.Create(targets[i]) })
		}
		if err != nil {
			return copied, err
		}
	}
	return copied, nil
}

// content returns file i, read from source. Writing it fails unless it is what was hashed.
func (s *pathState) content(source string, i int) (results.Content, error) {
	file, err := stages.FileAt(source)
	if err != nil || file.Folder {
		return results.Content{}, errChanged(s.Written)
	}
	entry := file.Entries[0]
	write := func(w io.Writer) error {
		var hash digest.Hasher
		if err := entry.CopyTo(io.MultiWriter(w, &hash)); err != nil {
			return err
		}
		if hash.Sum() != s.contents.Hashes[i] {
			return errChanged(s.Written)
		}
		return nil
	}
	part := stages.Part{Executable: entry.Executable, Write: write}
	return results.Content{Part: part, Hash: s.contents.Hashes[i], Size: entry.Size}, nil
}

// SaveKept copies the commands' files into a draft.
func (e *Engine) SaveKept(draft *results.Draft) error {
	e.paths.hashAll()
	saved := map[string]bool{}
	for state, name := range e.paths.copyNames() {
		copied := &state.snapshot
		fromSnapshot := copied.scratch != "" && copied.err == nil && !cache.Lost(copied.scratch)
		source := state.Path.Path
		if fromSnapshot {
			source = copied.path // the original may have been edited since
		}
		err := state.save(draft, source, name, saved)
		if err != nil && fromSnapshot && cache.Lost(copied.scratch) {
			return store.ErrDamaged
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// save skips the files that are saved already, as paths may overlap.
func (s *pathState) save(draft *results.Draft, source stages.Path, folder string, saved map[string]bool) error {
	for i, file := range filesOf(source) {
		name := folder
		if source.Folder {
			name = path.Join(folder, source.Files[i])
		}
		if saved[name] {
			continue
		}
		saved[name] = true
		content, err := s.content(file, i)
		if err == nil {
			err = draft.AddOwn(name, content)
		}
		if err != nil {
			return err
		}
	}
	for _, empty := range source.Folders {
		listed := &results.File{Path: path.Join(folder, empty), EmptyFolder: true}
		if err := draft.Add(listed, results.Content{}); err != nil {
			return err
		}
	}
	return nil
}
