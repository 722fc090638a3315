package cache

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/xp/xp/stages/driver"
)

// spare is the folders of a workspace that has been emptied. To make and remove them takes longer than a short command
// does, so the next workspace gets them by a rename. Their paths change, as if they were new.
type spare struct {
	dir  string // in the process's scratch folder
	temp string
}

// remove does what it can. The rest goes with the process's lease.
func (s spare) remove() {
	_ = driver.RemoveAll(s.temp)
	_ = driver.RemoveAll(s.dir)
}

// spares holds at most one for each command that has run at the same time as the others.
type spares struct {
	mutex sync.Mutex
	idle  []spare
}

func (s *spares) put(folders spare) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, folders)
}

func (s *spares) take() (folders spare, found bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.idle) == 0 {
		return spare{}, false
	}
	last := len(s.idle) - 1
	folders = s.idle[last]
	s.idle = s.idle[:last]
	return folders, true
}

func (s *spares) removeAll() {
	for {
		folders, found := s.take()
		if !found {
			return
		}
		folders.remove()
	}
}

// takeSpare makes a new workspace out of a spare. It reports false if there is none, or if the workspace exists.
func (w *Workspace) takeSpare() bool {
	folders, found := w.cache.spares.take()
	if !found {
		return false
	}
	// The record is written first, so that the workspace never appears with that of another.
	if w.saveIn(folders.dir) != nil || os.Rename(folders.dir, w.Dir) != nil {
		folders.remove()
		return false
	}
	w.prepared = true
	temp := filepath.Join(filepath.Dir(folders.temp), driver.TempName(tempOwner(w.Lease)))
	if os.Rename(folders.temp, temp) == nil { // or else a cleaner of temporary files has taken it
		w.temp = temp
	}
	now := time.Now()
	for _, folder := range []string{w.Folder(), w.Inputs(), w.Checkpoint(), temp} {
		_ = os.Chtimes(folder, now, now) // as new ones would have
	}
	return true
}

// Recycle is Remove for a workspace in which no process can still be at work. It keeps the folders for another.
func (w *Workspace) Recycle() {
	scratch, err := w.cache.Scratch()
	// It leaves its place at once, so that half a workspace never says that it Succeeded.
	folders := spare{dir: filepath.Join(scratch, "spare-"+rand.Text()), temp: w.temp}
	if err != nil || w.temp == "" || os.Rename(w.Dir, folders.dir) != nil {
		w.Remove()
		return
	}
	w.temp = ""
	if folders.clearForReuse(scratch) {
		w.cache.spares.put(folders)
	} else {
		folders.remove()
	}
}

// clearForReuse reports whether it has left the folders as Prepare would make new ones.
func (s spare) clearForReuse(scratch string) bool {
	// The scratch folder shows which permissions a new folder of the cache gets.
	model, err := os.Lstat(scratch)
	if err != nil || !emptyFolder(s.dir, model.Mode(), aboutFile, folderName, inputsName, checkpointName) {
		return false
	}
	for _, name := range []string{folderName, inputsName, checkpointName} {
		if !emptyFolder(filepath.Join(s.dir, name), model.Mode()) {
			return false
		}
	}
	return emptyFolder(s.temp, fs.ModeDir|driver.TempPermissions)
}

// emptyFolder removes all but some of a folder's entries, and reports whether it could. A command may have changed
// the folder's mode or attributes, or put a link in its place. Then nothing is removed.
func emptyFolder(path string, mode fs.FileMode, except ...string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode() != mode || hasAttributes(path) {
		return false
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return false
	}
	for _, entry := range entries {
		if !slices.Contains(except, entry.Name()) && driver.RemoveAll(filepath.Join(path, entry.Name())) != nil {
			return false
		}
	}
	return true
}
