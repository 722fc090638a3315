package results

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/stages"
)

const draftPrefix = ".draft-"

// Draft is a version that is being written. While it is open, no other process writes to its series.
type Draft struct {
	Folder Version

	series Series
	lock   *flock.Flock

	mu      sync.Mutex
	files   Pairs[digest.Hash]
	folders map[string]bool
}

// Begin waits for the series to be free, clears away what killed processes left there, and starts a draft.
func (s Series) Begin(ctx context.Context) (*Draft, error) {
	d := &Draft{series: s, folders: map[string]bool{}, lock: flock.New(filepath.Join(string(s), plan.ResultsMarker), flock.SetPermissions(0o666))}
	if err := os.MkdirAll(string(s), 0o777); err != nil {
		return nil, d.unwritable(err)
	}
	// Without locks, drafts are still apart and numbers are still claimed by rename; only leftovers stay.
	if locked, _ := d.lock.TryLockContext(ctx, 5*time.Millisecond); locked {
		leftovers, _ := fs.Glob(os.DirFS(string(s)), draftPrefix+"*")
		for _, name := range leftovers {
			os.RemoveAll(filepath.Join(string(s), name))
		}
	}
	d.Folder = Version(s.hiddenName())
	if err := errors.Join(ctx.Err(), os.Mkdir(string(d.Folder), 0o777)); err != nil {
		d.Close()
		return nil, d.unwritable(err)
	}
	return d, nil
}

func (s Series) hiddenName() string { return filepath.Join(string(s), draftPrefix+rand.Text()[:10]) }

// Close removes the draft unless it was finished, and frees the series.
func (d *Draft) Close() {
	os.RemoveAll(string(d.Folder))
	d.lock.Close()
}

// ErrUnwritable means that the fault lies with the folder, as when the disk is full, and not with what was to be written.
var ErrUnwritable = errors.New("cannot write the results")

func (d *Draft) unwritable(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrExist) {
		err = failed.Err
	}
	return fmt.Errorf("%w in %s: %w", ErrUnwritable, d.series, err)
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// Add writes one file, whose name has forward slashes. Several goroutines may call it.
func (d *Draft) Add(name string, part stages.Part) error {
	if !filepath.IsLocal(filepath.FromSlash(name)) || !fs.ValidPath(name) {
		return fmt.Errorf("%q cannot name a file in a results folder", name)
	}
	path := d.Folder.Path(name)
	if err := d.makeFolder(filepath.Dir(path)); err != nil {
		return d.unwritable(err)
	}
	file, err := digest.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, part.Permissions())
	if err != nil {
		return d.unwritable(err)
	}
	var hash digest.Hasher
	buffer := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	buffer.Reset(io.MultiWriter(file, &hash))
	partErr := stages.Guard(func() error { return part.Write(buffer) })
	if err := errors.Join(buffer.Flush(), file.Close()); err != nil {
		return d.unwritable(err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files.Add(name, hash.Sum())
	return partErr
}

// makeFolder is os.MkdirAll that remembers, which saves a sweep most of its system calls.
func (d *Draft) makeFolder(folder string) error {
	d.mu.Lock()
	made := d.folders[folder] || folder == string(d.Folder)
	d.mu.Unlock()
	if made {
		return nil
	}
	if err := d.makeFolder(filepath.Dir(folder)); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.folders[folder] = true
	return nil
}

// Finish writes the manifest, with the files that were added, and makes the draft the next version, or else the scratch one.
func (d *Draft) Finish(m *Manifest, scratch bool) (Version, error) {
	m.Files = slices.SortedFunc(slices.Values(d.files), func(a, b stages.Entry[digest.Hash]) int { return strings.Compare(a.Label, b.Label) })
	if err := d.Add(ManifestFile, stages.Part{Write: m.write}); err != nil {
		return "", err
	}
	if err := d.flush(); err != nil {
		return "", d.unwritable(err)
	}
	place := d.number
	if scratch {
		place = d.replaceScratch
	}
	version, err := place()
	if err != nil {
		return "", d.unwritable(err)
	}
	syncFolder(string(d.series))
	return version, nil
}

func (d *Draft) number() (Version, error) {
	for {
		version := d.series.Version(1 + slices.Max(append(d.series.Numbers(), 0)))
		err := os.Rename(string(d.Folder), string(version))
		if err == nil {
			d.series.Link()
		}
		if _, statErr := os.Stat(string(version)); err == nil || statErr != nil {
			return version, err
		}
	}
}

func (d *Draft) replaceScratch() (Version, error) {
	old := d.series.hiddenName()
	if err := os.Rename(string(d.series.Scratch()), old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	defer os.RemoveAll(old)
	return d.series.Scratch(), os.Rename(string(d.Folder), string(d.series.Scratch()))
}

// Link points `latest` at the latest version, where the system allows links. It looks again afterwards,
// since another process may have added one meanwhile.
func (s Series) Link() {
	link, fresh := filepath.Join(string(s), "latest"), filepath.Join(string(s), draftPrefix+"latest")
	for latest := s.Latest(); latest != ""; latest = s.Latest() {
		target := filepath.Base(string(latest))
		if now, _ := os.Readlink(link); now == target {
			return
		}
		os.Remove(fresh) // a killed process may have left it
		if os.Symlink(target, fresh) != nil {
			return
		}
		if err := os.Rename(fresh, link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			os.Remove(fresh)
			return
		}
	}
}
