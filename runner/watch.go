package runner

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// debounce is how long files must stay unchanged before a run starts, since an editor's save is several events.
const debounce = 100 * time.Millisecond

// Watcher waits for a change to what specs' results depend on.
//
// It watches the folders that hold the files, since editors save by renaming, which a watch on a file does not outlive.
type Watcher struct {
	events  *fsnotify.Watcher
	changed chan string
	began   time.Time
	results string // the results folder, whose own appearance is no change

	mu      sync.Mutex
	files   map[string]bool // all paths are absolute
	folders map[string]bool // in which any change counts
	awaited map[string]bool // folders in which only a new file counts
}

// NewWatcher returns a watcher of nothing. results is the results folder.
func NewWatcher(results string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &Watcher{
		events:  events,
		changed: make(chan string, 1),
		began:   time.Now(),
		files:   map[string]bool{},
		folders: map[string]bool{},
		awaited: map[string]bool{},
	}
	if w.results, err = filepath.Abs(results); err != nil {
		return nil, errors.Join(err, events.Close())
	}
	go w.awaitChange()
	return w, nil
}

// Changed gives one path that has changed, once the files have come to rest.
func (w *Watcher) Changed() <-chan string { return w.changed }

// Close ends the watch.
func (w *Watcher) Close() { w.events.Close() }

// AddSpecs watches the paths that a user gave, and all that LoadAll returned for them: the experiments with their
// bases, files and data, and the specs that had mistakes.
func (w *Watcher) AddSpecs(paths []string, experiments []*Experiment, mistakes error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range paths {
		w.addFile(path)
	}
	w.addInvalidSpecs(mistakes)
	for _, x := range experiments {
		w.addExperiment(x)
	}
	folders := maps.Clone(w.folders)
	for path := range w.files {
		folders[filepath.Dir(path)] = true
	}
	for folder := range folders {
		if err := w.events.Add(folder); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("cannot watch %s: %w", folder, err)
		}
	}
	return nil
}

// AddReads watches the files among an Outcome's ReadPaths. One that was edited during that run counts as changed.
func (w *Watcher) AddReads(paths []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	folders := map[string]bool{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		w.files[path] = true
		folders[filepath.Dir(path)] = true
		if info.ModTime().After(w.began) && info.ModTime().Before(time.Now()) {
			w.report(path)
		}
	}
	for folder := range folders {
		_ = w.events.Add(folder) // the system's folders may be closed to this user, who will not edit them either
	}
}

// addFile includes a file, which need not exist.
func (w *Watcher) addFile(path string) {
	absolute, _ := filepath.Abs(path) // NewWatcher has seen it work
	w.files[absolute] = true
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		w.files[target] = true
	}
}

func (w *Watcher) addExperiment(x *Experiment) {
	for _, file := range x.plan.Spec.Files {
		w.addFile(file)
	}
	for _, folder := range x.plan.Spec.GlobFolders() {
		w.awaited[folder] = true
	}
	for _, path := range x.plan.Paths() {
		w.addFile(path.Location)
		if path.Folder {
			w.folders[path.Location] = true
		}
		for _, file := range path.Files {
			w.addFoldersBetween(path.Location, path.Locate(file))
		}
	}
}

func (w *Watcher) addFoldersBetween(top, file string) {
	for folder := filepath.Dir(file); len(folder) > len(top) && !w.folders[folder]; folder = filepath.Dir(folder) {
		w.folders[folder] = true
	}
}

// addInvalidSpecs includes what was read of specs that have mistakes. Any new file beside them may be the one that
// was missing.
func (w *Watcher) addInvalidSpecs(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			w.addInvalidSpecs(each)
		}
		return
	}
	if mistaken, ok := errors.AsType[*SpecError](err); ok {
		for _, file := range mistaken.Files {
			w.addFile(file)
			w.awaited[filepath.Dir(file)] = true
		}
	}
}

func (w *Watcher) awaitChange() {
	var name string
	var rested <-chan time.Time
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if w.concerns(event) {
				name = event.Name
				rested = time.After(debounce)
			}
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			name = "something" // events were lost, so anything may have changed
			rested = time.After(debounce)
		case <-rested:
			w.report(name)
			return
		}
	}
}

// report keeps the first path that it is given.
func (w *Watcher) report(path string) {
	select {
	case w.changed <- path:
	default:
	}
}

func (w *Watcher) concerns(event fsnotify.Event) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if event.Op == fsnotify.Chmod || event.Name == w.results {
		return false
	}
	if w.files[event.Name] {
		return true
	}
	name := filepath.Base(event.Name)
	if name == "__pycache__" || name[0] == '.' || strings.HasSuffix(name, "~") {
		return false
	}
	folder := filepath.Dir(event.Name)
	return w.folders[folder] || w.awaited[folder] && event.Has(fsnotify.Create)
}
