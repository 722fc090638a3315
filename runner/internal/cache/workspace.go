package cache

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages/driver"
)

// Workspace is the folder in which a command works. It is named after the recipe, so that each try finds the
// checkpoint of the one before, at the same path. Success removes it.
type Workspace struct {
	Dir string
	Purpose
	// Params has the point's parameters as text, by which a user picks its log.
	Params map[string]string
	// Claimed is when the last try began.
	Claimed time.Time
	// Lease names the process that is working there, or was when it was killed. It is empty once the workspace is kept.
	Lease string
	// Succeeded means that the command ran to its end, and only its outputs could not be collected.
	Succeeded bool
	// Resumed means that the checkpoint came from another recipe.
	Resumed bool
	// Seconds is how long the last try took.
	Seconds float64

	New  bool      `json:"-"` // there was no earlier try
	Used time.Time `json:"-"`

	cache    *Cache
	temp     string // "" until Prepare, and once the try is over
	prepared bool   // its folders are there, and empty
}

// Purpose says what a workspace is for, so that it can be found again after the recipe has changed.
type Purpose struct {
	Spec  string // the spec's file, absolute
	Stage string
	Point string // its label
	// Data is the hash of the parameters and inputs. No checkpoint is handed over to other data.
	Data digest.Hash
}

// The parts of a workspace.
func (w *Workspace) Folder() string     { return filepath.Join(w.Dir, folderName) }
func (w *Workspace) Inputs() string     { return filepath.Join(w.Dir, inputsName) }
func (w *Workspace) Checkpoint() string { return filepath.Join(w.Dir, checkpointName) }
func (w *Workspace) Log() string        { return filepath.Join(w.Dir, "log.txt") }
func (w *Workspace) Journal() string    { return filepath.Join(w.Dir, "reads.journal") }

// Temp returns the folder for the try's temporary files, which is outside the cache and is never kept.
func (w *Workspace) Temp() string { return w.temp }

const (
	aboutFile      = "about.json"
	folderName     = "folder"
	inputsName     = "inputs"
	checkpointName = "checkpoint"
)

var workspaceName = driver.LazyRegexp(`^[0-9a-f]{32}(-[A-Z2-7]+)?$`)

// ClaimWorkspace returns a recipe's workspace as earlier tries left it, or a new one. The error is ErrBusy if another
// process is working there. The caller holds the recipe's Lock, and must Remove or Keep the workspace.
func (c *Cache) ClaimWorkspace(recipe digest.Hash, purpose Purpose, params map[string]string) (*Workspace, error) {
	scratch, err := c.Scratch()
	if err != nil {
		return nil, err
	}
	claim := func(w *Workspace) {
		w.Purpose = purpose
		w.Params = params
		w.Claimed = time.Now()
		w.Lease = filepath.Base(scratch)
	}
	w := &Workspace{Dir: filepath.Join(c.Dir, workDir, recipe.String()[:32]), New: true, cache: c}
	claim(w)
	if w.takeSpare() {
		return w, nil
	}
	err = atomicfile.InFolder(w.Dir, func() error { return os.Mkdir(w.Dir, 0o777) })
	if errors.Is(err, fs.ErrExist) {
		w = c.readWorkspace(w.Dir)
		if w.InUse() {
			return nil, ErrBusy
		}
		claim(w)
	} else if err != nil {
		return nil, store.WriteError(c.Dir, err)
	}
	return w, w.Save()
}

// readWorkspace reads a workspace's aboutFile. If that is missing or damaged, the workspace has no owner, and has
// not Succeeded.
func (c *Cache) readWorkspace(dir string) *Workspace {
	w := &Workspace{cache: c}
	text, _ := os.ReadFile(filepath.Join(dir, aboutFile))
	if json.Unmarshal(text, w) != nil {
		w = &Workspace{cache: c}
	}
	w.Dir = dir
	// If xp was killed while the command ran, the checkpoint or the log is newer than the aboutFile.
	for _, path := range []string{dir, filepath.Join(dir, aboutFile), w.Checkpoint(), w.Log()} {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(w.Used) {
			w.Used = info.ModTime()
		}
	}
	return w
}

// Workspaces returns those that are in use or were kept, the most recently used first.
func (c *Cache) Workspaces() (all []*Workspace) {
	entries, _ := os.ReadDir(filepath.Join(c.Dir, workDir))
	for _, entry := range entries {
		if workspaceName().MatchString(entry.Name()) {
			all = append(all, c.readWorkspace(filepath.Join(c.Dir, workDir, entry.Name())))
		}
	}
	slices.SortFunc(all, func(a, b *Workspace) int { return b.Used.Compare(a.Used) })
	return all
}

// CheckpointPurposes returns those of the checkpoints that Resume could take over.
func (c *Cache) CheckpointPurposes() map[Purpose]bool {
	purposes := map[Purpose]bool{}
	for _, w := range c.Workspaces() {
		if !w.InUse() && w.HasCheckpoint() {
			purposes[w.Purpose] = true
		}
	}
	return purposes
}

// InUse reports whether a running process has claimed the workspace.
func (w *Workspace) InUse() bool { return w.Lease != "" && w.cache.leaseAlive(w.Lease) }

// StillInUse reports whether the try that had claimed the workspace, when it was read, is still going on.
func (w *Workspace) StillInUse() bool {
	now := w.cache.readWorkspace(w.Dir)
	return now.Claimed.Equal(w.Claimed) && now.InUse()
}

// ReadLog returns what the command has printed so far.
func (w *Workspace) ReadLog() ([]byte, error) {
	text, err := os.ReadFile(w.Log())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// HasCheckpoint reports whether a command has left anything in the checkpoint's folder.
func (w *Workspace) HasCheckpoint() bool { return holdsAnything(w.Checkpoint()) }

func holdsAnything(folder string) bool {
	opened, err := os.Open(folder)
	if err != nil {
		return false
	}
	defer opened.Close()
	names, _ := opened.Readdirnames(1)
	return len(names) > 0
}

// Save records the workspace's fields.
func (w *Workspace) Save() error {
	if err := w.saveIn(w.Dir); err != nil {
		return store.WriteError(w.cache.Dir, err)
	}
	return nil
}

// saveIn writes over the old record and then cuts off its rest. ext4 would flush a file that was emptied first.
func (w *Workspace) saveIn(dir string) error {
	text, _ := json.Marshal(w) // it holds only plain data
	file, err := digest.OpenFile(filepath.Join(dir, aboutFile), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Truncate(int64(len(text))), file.Close())
}

// Prepare makes the workspace ready for a try. The inputs are emptied, and so are the folder and the log, unless
// the last try Succeeded.
func (w *Workspace) Prepare() (err error) {
	if !w.prepared {
		err = w.makeFolders()
	}
	if err == nil && w.temp == "" {
		w.temp, err = driver.MakeTemp(tempOwner(w.Lease))
	}
	return err
}

func (w *Workspace) makeFolders() error {
	err := driver.MakeEmptyFolder(w.Inputs(), 0o777)
	if !w.Succeeded {
		os.Remove(w.Log())
		err = errors.Join(err, driver.MakeEmptyFolder(w.Folder(), 0o777))
	}
	if mkdirErr := os.Mkdir(w.Checkpoint(), 0o777); !errors.Is(mkdirErr, fs.ErrExist) {
		err = errors.Join(err, mkdirErr)
	}
	if err != nil {
		return store.WriteError(w.cache.Dir, err)
	}
	return nil
}

// StartAfresh forgets the earlier tries. Their checkpoint is set aside, where `--resume` can still find it.
func (w *Workspace) StartAfresh() error {
	os.Remove(w.Journal())
	if w.HasCheckpoint() {
		aside := &Workspace{Dir: w.Dir + "-" + rand.Text()[:8], Purpose: w.Purpose, cache: w.cache}
		if err := atomicfile.Rename(w.Checkpoint(), aside.Checkpoint()); err != nil {
			return store.WriteError(w.cache.Dir, err)
		}
		if err := aside.Save(); err != nil {
			return err
		}
	}
	if !w.Succeeded && !w.Resumed {
		return nil
	}
	w.Succeeded = false
	w.Resumed = false
	return w.Save()
}

// Resume takes over the newest checkpoint that was left for the same purpose. It reports whether there was one.
func (w *Workspace) Resume() (bool, error) {
	for _, other := range w.cache.Workspaces() {
		if other.Purpose != w.Purpose || other.Dir == w.Dir || other.InUse() || !other.HasCheckpoint() {
			continue
		}
		if err := w.StartAfresh(); err != nil {
			return false, err
		}
		os.Remove(w.Checkpoint())
		if err := os.Rename(other.Checkpoint(), w.Checkpoint()); err != nil {
			return false, store.WriteError(w.cache.Dir, err)
		}
		w.Resumed = true
		return true, w.Save()
	}
	return false, nil
}

// Keep leaves the workspace for the user to look at, and for the next try.
// It reports whether there was anything to keep.
func (w *Workspace) Keep() bool {
	w.removeTemp()
	_, err := os.Stat(w.Log())
	hasLog := err == nil
	if !hasLog && !holdsAnything(w.Folder()) && !w.HasCheckpoint() && !w.Succeeded {
		w.Remove()
		return false
	}
	_ = driver.RemoveAll(w.Inputs()) // they are copies, and the next try empties the folder anyway
	w.Lease = ""
	_ = w.Save() // or else it is free once this process has ended
	return true
}

// Remove deletes the workspace. What it cannot delete, gc will.
func (w *Workspace) Remove() {
	w.removeTemp()
	// The record goes first, so that half a workspace never says that it Succeeded.
	// The folders are mostly empty by now, and removing them by name is much quicker than a search.
	os.Remove(filepath.Join(w.Dir, aboutFile))
	os.Remove(w.Journal())
	for _, part := range []string{w.Checkpoint(), w.Inputs(), w.Folder(), w.Dir} {
		_ = driver.RemoveAll(part)
	}
}

// removeTemp does what it can, since a leftover is no reason to lose a result.
func (w *Workspace) removeTemp() {
	if w.temp != "" {
		_ = driver.RemoveAll(w.temp)
		w.temp = ""
	}
}
