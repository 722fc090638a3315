package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// values moves stages' values into the store and out of it.
type values struct {
	cache    *cache.Cache
	outcomes *outcomes // which are told of damage
	// note is told what reading a program's file has found worth saying.
	note func(output, text string)

	// A record cannot hold the functions that load an output, so it has a number in this table.
	mu           sync.Mutex
	readers      []*stages.Output
	readerNumber map[readerID]int
}

// readerID is the same for outputs that are loaded in the same way.
type readerID struct {
	use, name, path, views string
	seenAs                 *stages.Type
}

func newValues(c *cache.Cache, o *outcomes, note func(output, text string)) *values {
	return &values{cache: c, outcomes: o, note: note, readerNumber: map[readerID]int{}}
}

func (v *values) numberOf(use string, declared *stages.Output) int {
	id := readerID{use: use, name: declared.Name, path: path.Ext(declared.Path), seenAs: declared.Type}
	for _, view := range declared.Views {
		id.views += view.Settings + "\x00"
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	number, known := v.readerNumber[id]
	if !known {
		number = len(v.readers)
		v.readers = append(v.readers, declared)
		v.readerNumber[id] = number
	}
	return number
}

// describe returns the record of a stored output.
func (v *values) describe(
	computation *results.Computation, declared *stages.Output, ref store.Ref,
) (results.Output, error) {
	record := results.Output{
		Name:   declared.Name,
		Type:   declared.Type.Name,
		Hash:   typedHash(ref.Hash, declared.Stored()),
		Path:   declared.Path,
		Stored: ref,
		Reader: v.numberOf(computation.Use, declared),
	}
	if !declared.Type.Single() {
		return record, nil
	}
	value, err := v.loadStored(v.outputOf(computation, &record))
	if err == nil {
		record.Value.Value, err = viewOf(value)
	}
	return record, err
}

// typedHash returns a value's hash, which covers its type too: the number 1 and the text 1 are the same bytes.
func typedHash(content digest.Hash, t *stages.Type) digest.Hash {
	return digest.SumFacts(func(facts *digest.Key) {
		*facts = append(*facts, content[:]...)
		*facts = append(*facts, t.Name...)
	})
}

// outputOf returns the output that a record describes.
func (v *values) outputOf(computation *results.Computation, record *results.Output) *output {
	v.mu.Lock()
	defer v.mu.Unlock()
	return &output{
		name:     record.Name,
		hash:     record.Hash,
		declared: v.readers[record.Reader],
		ref:      record.Stored,
		key:      computation.Key,
		recipe:   computation.Recipe,
	}
}

// put stores a value. Files are taken without a copy if they lie below one of the stage's own folders.
func (v *values) put(value stages.Value, ownFolders []string) (ref store.Ref, err error) {
	err = stages.Guard(func() error {
		if file, isFile := value.(*stages.File); isFile {
			ref, err = putFile(v.cache.Store, file, ownFolders)
		} else {
			ref, err = v.cache.Store.Put(value.Encode)
		}
		return err
	})
	return ref, err
}

// isSmall reports whether loading an output is quicker than waiting for a thread to do it on.
func (v *values) isSmall(source *output) bool {
	const smallValue = 64 << 10
	if source.gather != nil {
		return source.small
	}
	if source.ref.Size > smallValue {
		return false
	}
	if source.declared.Stored() != stages.FileType {
		return true
	}
	tree, err := v.cache.Store.ReadTree(source.ref)
	if err != nil {
		return true // loading it finds the damage
	}
	var size int64
	for _, entry := range tree.Entries {
		size += entry.Content.Size
	}
	return size <= smallValue
}

// load returns an output as a type, or one member of it.
func (v *values) load(
	ctx context.Context, w *stages.Work, source *output, as *stages.Type, member string,
) (stages.Value, error) {
	if source.gather != nil {
		return source.gather(ctx, w, as, member)
	}
	value, err := v.loadStored(source)
	if err == nil && value.Type() != as {
		value, err = v.readAs(ctx, w, source, value, as)
	}
	if err != nil || member == "" {
		return value, err
	}
	return value.(*stages.Figure).Member(member)
}

func (v *values) loadStored(source *output) (value stages.Value, err error) {
	stored := source.declared.Stored()
	if stored == stages.FileType {
		return v.openFile(source)
	}
	data, err := v.cache.Store.Read(source.ref)
	if err != nil {
		return nil, v.noteDamage(source, err)
	}
	err = stages.Guard(func() error {
		value, err = stored.Decode(data)
		return err
	})
	return value, err
}

// readAs makes a view of a program's file.
func (v *values) readAs(
	ctx context.Context, w *stages.Work, source *output, file stages.Value, as *stages.Type,
) (stages.Value, error) {
	view := source.declared.View(as)
	if view == nil {
		const message = "%s has the type %s here, where %s is wanted"
		return nil, fmt.Errorf(message, source.name, source.declared.Type.Name, as.Name)
	}
	scratch := scratchFolders{cache: v.cache}
	defer scratch.remove()
	w = stages.WorkFor(&driver.Provisions{Grant: w.Provisions().Grant, TempDir: scratch.make})
	var value stages.Value
	err := v.blamingDamage(func() (err error) {
		value, err = view.Read(ctx, w, file.(*stages.File))
		return err
	})
	for _, text := range w.Notes() {
		v.note(source.name, text)
	}
	return value, err
}

// noteDamage revokes an output's key if err says that its bytes are lost. It returns err.
func (v *values) noteDamage(source *output, err error) error {
	if errors.Is(err, store.ErrDamaged) {
		v.cache.Drop(source.recipe, source.ref.Hash)
		v.outcomes.markDamaged(source.key)
	}
	return err
}

// blamingDamage calls code that opens files, and returns its panic as an error. If it fails while damage is found,
// the error is store.ErrDamaged, whatever the code has made of that.
func (v *values) blamingDamage(use func() error) error {
	before := v.outcomes.damageCount.Load()
	err := stages.Guard(use)
	if err != nil && v.outcomes.damageCount.Load() != before {
		return store.ErrDamaged
	}
	return err
}

// viewOf returns a value as expressions see it.
func viewOf(value stages.Value) (view any, err error) {
	err = stages.Guard(func() error {
		view, err = value.View()
		return err
	})
	return view, err
}

// scratchFolders makes folders for one piece of work, and removes them afterwards.
type scratchFolders struct {
	cache *cache.Cache

	mu   sync.Mutex
	made []string
}

func (s *scratchFolders) make() (string, error) {
	scratch, err := s.cache.Scratch()
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(scratch, "stage-")
	if err != nil {
		return "", store.WriteError(s.cache.Dir, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.made = append(s.made, folder)
	return folder, nil
}

func (s *scratchFolders) remove() {
	for _, folder := range s.made {
		_ = driver.RemoveAll(folder) // what is left goes with the lease
	}
}
