package engine

import (
	"crypto/rand"
	"io"
	"path"
	"path/filepath"
	"slices"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// snapshot is a copy of a kept path, in the process's scratch folder. Like all in the cache it may be damaged at any
// time, so it is checked before and after each use, and another is made if need be. A snapshot itself never changes.
type snapshot struct {
	original *pathState
	scratch  string
	path     stages.Path
	stamp    digest.Hash // of its files, when they had just been copied
	err      error       // why it could not be made
}

// snapshotAll copies every stage's files before the first one runs, so that edits during the run cannot change it.
// An error stays with the path, for the stages that read it.
func (p *paths) snapshotAll() {
	p.snapshotting.Do(func() {
		for _, use := range p.plan.Paths() {
			if use.Keep {
				_, _ = p.snapshotOf(p.hash(use.Stage, use.Path))
			}
		}
	})
}

// snapshotOf returns an intact snapshot of a kept path.
func (p *paths) snapshotOf(state *pathState) (*snapshot, error) {
	if state.err != nil {
		return nil, state.err
	}
	scratch, err := p.cache.Scratch()
	if err != nil {
		return nil, err
	}
	last := state.snapshot.Load()
	// The scratch folder is another if the cache has been deleted since.
	if last != nil && last.scratch == scratch && (last.err != nil || p.isIntact(last)) {
		return last, last.err
	}
	state.copying.Lock()
	defer state.copying.Unlock()
	if state.snapshot.Load() == last { // or else another stage has just replaced it
		state.snapshot.Store(state.newSnapshot(scratch))
	}
	made := state.snapshot.Load()
	return made, made.err
}

func (s *pathState) newSnapshot(scratch string) *snapshot {
	made := &snapshot{original: s, scratch: scratch}
	made.path, made.err = s.copyInto(filepath.Join(scratch, rand.Text()))
	if made.err == nil {
		made.stamp, _ = cache.StampFiles(filesOf(made.path)) // without one, isIntact reads the files
	}
	return made
}

// isIntact reports whether a snapshot still has what was hashed. It reads the files only if they have been touched.
func (p *paths) isIntact(copied *snapshot) bool {
	files := filesOf(copied.path)
	stamp, err := cache.StampFiles(files)
	if err != nil {
		return false
	}
	if stamp == copied.stamp {
		return true
	}
	now, err := p.cache.HashFiles(files, nil)
	if err != nil || !slices.Equal(now.Hashes, copied.original.contents.Hashes) {
		return false
	}
	return layoutOf(&plan.Path{Path: copied.path, Keep: true}) == copied.original.layout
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
		copied := state.snapshot.Load()
		fromSnapshot := copied != nil && copied.err == nil && e.paths.isIntact(copied)
		source := state.Path.Path
		if fromSnapshot {
			source = copied.path // the original may have been edited since
		}
		err := state.save(draft, source, name, saved)
		if err != nil && fromSnapshot && !e.paths.isIntact(copied) {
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
