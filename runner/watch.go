package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet is how long files must rest before a run starts: an editor's save is several events.
const quiet = 100 * time.Millisecond

// Sources is what a spec's results depend on, for watching.
type Sources struct {
	files   map[string]bool // absolute
	folders map[string]bool // in which any change counts
	awaited map[string]bool // folders in which only a new file counts
}

// Add includes a file, which need not exist.
func (s *Sources) Add(path string) {
	if s.files == nil {
		s.files, s.folders, s.awaited = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	absolute, _ := filepath.Abs(path)
	s.files[absolute] = true
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		s.files[target] = true
	}
}

// AddExperiment includes a spec, those that it extends, and its files and data.
func (s *Sources) AddExperiment(x *Experiment) {
	for _, file := range x.plan.Spec.Files {
		s.Add(file)
	}
	for _, path := range x.plan.Paths() {
		s.Add(path.Location)
		if path.Folder {
			s.folders[path.Location] = true
		}
		for _, file := range path.Files {
			for folder := filepath.Dir(path.Locate(file)); !s.folders[folder] && len(folder) > len(path.Location); folder = filepath.Dir(folder) {
				s.folders[folder] = true
			}
		}
	}
}

// AddMistaken includes what was read of specs that have mistakes. Any new file beside them may be the one that was missing.
func (s *Sources) AddMistaken(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			s.AddMistaken(each)
		}
	} else if mistaken, ok := errors.AsType[*SpecError](err); ok {
		for _, file := range mistaken.Files {
			s.Add(file)
			s.awaited[filepath.Dir(file)] = true
		}
	}
}

// Watch starts to watch the sources. The channel gives the first that changes, once they have come to rest. stop ends the watch.
func (s *Sources) Watch(ctx context.Context, ignored ...string) (changed <-chan string, stop func(), err error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot watch files: %w", err)
	}
	// Editors save by renaming, which only a watch on the folder outlives.
	folders := map[string]bool{}
	for path := range s.files {
		folders[filepath.Dir(path)] = true
	}
	for folder := range s.folders {
		folders[folder] = true
	}
	for folder := range folders {
		if err := watcher.Add(folder); err != nil && !errors.Is(err, os.ErrNotExist) {
			watcher.Close()
			return nil, nil, fmt.Errorf("cannot watch %s: %w", folder, err)
		}
	}
	first := make(chan string, 1)
	go func() {
		var name string
		var rested <-chan time.Time
		for {
			select {
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				if s.concerns(event, ignored) {
					name, rested = event.Name, time.After(quiet)
				}
			case _, open := <-watcher.Errors: // events were lost, so anything may have changed
				if !open {
					return
				}
				name, rested = "something", time.After(quiet)
			case <-rested:
				first <- name
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return first, func() { watcher.Close() }, nil
}

func (s *Sources) concerns(event fsnotify.Event, ignored []string) bool {
	for _, folder := range ignored {
		if absolute, _ := filepath.Abs(folder); event.Name == absolute {
			return false
		}
	}
	name := filepath.Base(event.Name)
	incidental := name == "__pycache__" || name[0] == '.' || strings.HasSuffix(name, "~")
	folder := filepath.Dir(event.Name)
	inFolder := s.folders[folder] || s.awaited[folder] && event.Has(fsnotify.Create)
	return event.Op != fsnotify.Chmod && (s.files[event.Name] || inFolder && !incidental)
}
