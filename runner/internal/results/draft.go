package results

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/stages"
)

const draftPrefix = ".draft-"

// Draft is a version that is being written. While it is open, no other process writes to its series.
// Several goroutines may add files to it.
type Draft struct {
	Folder Version

	series    Series
	lock      *flock.Flock
	fileCount atomic.Int64
	large     largeFiles

	mu       sync.Mutex
	ownFiles Pairs[digest.Hash] // those that belong to no step
}

// lock waits until no other process is changing the series. Where the file system has no locks, it goes on without one.
func (s Series) lock(ctx context.Context) *flock.Flock {
	lock := machine.NewLock(s.path(plan.ResultsMarker))
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	return lock
}

// Begin waits for the series to be free, clears away what killed processes left there, and starts a draft.
func (s Series) Begin(ctx context.Context) (*Draft, error) {
	d := &Draft{series: s, Folder: Version(s.hiddenName())}
	if err := os.MkdirAll(string(s), 0o777); err != nil {
		return nil, d.unwritable(err)
	}
	d.lock = s.lock(ctx)
	// Without locks, drafts are still apart and numbers are still claimed by rename. Only leftovers stay.
	if d.lock.Locked() {
		leftovers, _ := fs.Glob(os.DirFS(string(s)), draftPrefix+"*")
		for _, name := range leftovers {
			os.RemoveAll(s.path(name))
		}
	}
	if err := errors.Join(ctx.Err(), os.Mkdir(string(d.Folder), 0o777)); err != nil {
		d.Close()
		return nil, d.unwritable(err)
	}
	return d, nil
}

func (s Series) hiddenName() string { return s.path(draftPrefix + rand.Text()[:10]) }

// Close removes the draft unless it was finished, and frees the series.
func (d *Draft) Close() {
	os.RemoveAll(string(d.Folder))
	d.lock.Close()
}

// ErrUnwritable means that the fault lies with the folder, as when the disk is full, and not with the content.
var ErrUnwritable = errors.New("cannot write the results")

func (d *Draft) unwritable(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrExist) {
		err = failed.Err
	}
	return fmt.Errorf("%w in %s: %w", ErrUnwritable, d.series, err)
}

// AddOwn writes a file that belongs to no step, such as the report.
func (d *Draft) AddOwn(name string, content Content) error {
	file := File{Path: name}
	if err := d.Add(&file, content); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ownFiles.Add(name, file.Hash)
	return nil
}

// Written returns the Content that write produces.
func Written(write func(io.Writer) error) Content { return Content{Part: stages.Part{Write: write}} }

// Finish writes the manifest, and makes the draft the next version, or else the scratch one.
func (d *Draft) Finish(m *Manifest, scratch bool) (Version, error) {
	slices.SortFunc(d.ownFiles, func(a, b stages.Entry[digest.Hash]) int { return strings.Compare(a.Label, b.Label) })
	m.Large = d.large.list()
	write := func(w io.Writer) error { return m.write(w, d.ownFiles) }
	if err := d.Add(&File{Path: ManifestFile}, Written(write)); err != nil {
		return "", err
	}
	if err := d.flush(); err != nil {
		return "", d.unwritable(err)
	}
	rename := d.takeNextNumber
	if scratch {
		rename = d.replaceScratch
	}
	version, err := rename()
	if err != nil {
		return "", d.unwritable(err)
	}
	atomicfile.SyncFolder(string(d.series))
	return version, nil
}

func (d *Draft) takeNextNumber() (Version, error) {
	for {
		version := d.series.Version(d.series.highestNumber() + 1)
		err := os.Rename(string(d.Folder), string(version))
		if err == nil {
			d.series.NoteLatest()
			return version, nil
		}
		if _, statErr := os.Stat(string(version)); statErr != nil {
			return "", err
		}
		// Another process has taken that number, on a file system without locks.
	}
}

func (d *Draft) replaceScratch() (Version, error) {
	scratch := d.series.Scratch()
	old := d.series.hiddenName()
	if err := os.Rename(string(scratch), old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	defer os.RemoveAll(old)
	return scratch, os.Rename(string(d.Folder), string(scratch))
}
