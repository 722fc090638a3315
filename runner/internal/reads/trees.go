package reads

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// largeCount is the number of files from which a tree is known by sizes and times of modification.
const largeCount = 50_000

// treeKey is a question that takes a walk to answer.
type treeKey struct {
	kind    kind
	path    string
	ignored string
}

// walkTrees answers those of the reads that need a walk, in parallel.
func (s *survey) walkTrees(reads []read, paths []string, f frame) {
	var trees, libraries []treeKey
	for i, r := range reads {
		key := treeKey{r.kind, paths[i], f.ignored}
		if _, known := s.trees[key]; known {
			continue
		}
		switch r.kind {
		case kindTree:
			trees = append(trees, key)
		case kindLibrary, kindInstall:
			libraries = append(libraries, key)
		}
	}
	s.checker.walkAll(trees, f.ignore, s.trees)
	if len(libraries) > 0 {
		s.checker.recentLibraries(libraries, f.ignore, s.trees)
	}
}

func (c *Checker) walkAll(keys []treeKey, ignore patterns, into map[treeKey]string) {
	states := make([]string, len(keys))
	var walkers errgroup.Group
	walkers.SetLimit(runtime.GOMAXPROCS(0))
	for i, key := range keys {
		walkers.Go(func() error {
			if key.kind == kindInstall {
				states[i] = c.installState(key.path, ignore)
			} else {
				states[i] = c.treeState(key.path, ignore)
			}
			return nil
		})
	}
	_ = walkers.Wait() // none fails
	for i, key := range keys {
		into[key] = states[i]
	}
}

// recentWalks spares a sweep of short commands two walks of every library for each of them. A state that is a
// little old is safe to record: if the library has changed, the next run finds that the set does not hold.
type recentWalks struct {
	mutex   sync.Mutex
	states  map[treeKey]string
	expires time.Time
}

// walkShare keeps the walks to about a tenth of a run's time.
const walkShare = 10

func (c *Checker) recentLibraries(keys []treeKey, ignore patterns, into map[treeKey]string) {
	recent := &c.recent
	recent.mutex.Lock()
	defer recent.mutex.Unlock()
	start := time.Now()
	if start.After(recent.expires) {
		recent.states = map[treeKey]string{}
		recent.expires = start
	}
	unknown := slices.DeleteFunc(slices.Clone(keys), func(key treeKey) bool { return recent.states[key] != "" })
	if len(unknown) > 0 {
		c.walkAll(unknown, ignore, recent.states)
		recent.expires = recent.expires.Add(walkShare * time.Since(start))
	}
	for _, key := range keys {
		into[key] = recent.states[key]
	}
}

// treeState stands for a file, or for the names and contents of all the files below a folder.
func (c *Checker) treeState(top string, ignore patterns) string {
	found := stampOf(top, true)
	if found.form != formFolder {
		return c.contents.states([]stampedFile{{top, found}})[0]
	}
	files := c.filesBelow(top, ignore, []uint64{found.inode})
	var size int64
	for _, file := range files {
		size += file.stamp.size
	}
	var states []string
	if size < largeSize && len(files) < largeCount {
		states = c.contents.states(files)
	}
	var text strings.Builder
	for i, file := range files {
		text.WriteString(filepath.ToSlash(file.path[len(top):]) + "\x00")
		if states == nil {
			text.WriteString(metadataState(file.stamp) + "\x00")
		} else {
			text.WriteString(states[i] + "\x00")
		}
	}
	return textState(text.String())
}

// filesBelow follows links, but not round a loop: above has the inodes of the folders that lead here.
func (c *Checker) filesBelow(folder string, ignore patterns, above []uint64) []stampedFile {
	var files []stampedFile
	for _, name := range namesIn(folder) {
		path := child(folder, name)
		if c.leavesOut(path, ignore) {
			continue
		}
		found := stampOf(path, true)
		looped := found.inode != 0 && slices.Contains(above, found.inode)
		switch {
		case found.form == formFile:
			files = append(files, stampedFile{path, found})
		case found.form == formFolder && !looped:
			files = append(files, c.filesBelow(path, ignore, append(above, found.inode))...)
		}
	}
	return files
}

func (c *Checker) installState(folder string, ignore patterns) string {
	if found := stampOf(folder, true); found.form != formFolder {
		return formState(found)
	}
	var text strings.Builder
	for _, path := range c.installedIn(folder, ignore, namespaceDepth) {
		text.WriteString(filepath.ToSlash(path[len(folder):]) + "\x00")
	}
	return textState(text.String())
}

// namespaceDepth is how far modules are looked for in folders that are no packages, which may well hold data.
const namespaceDepth = 3

// installedIn returns the modules and packages of a library folder. An editable install may make a whole project
// one, and its notes and data are then no part of any library.
func (c *Checker) installedIn(folder string, ignore patterns, depth int) []string {
	var found []string
	for _, name := range namesIn(folder) {
		path := child(folder, name)
		switch {
		case strings.HasPrefix(name, ".") || c.leavesOut(path, ignore):
		case moduleName(name) != "" || strings.HasSuffix(name, pathFileSuffix):
			found = append(found, path)
		case stampOf(path, true).form != formFolder:
		case isPythonPackage(path) || isRPackage(path):
			found = append(found, path)
		case depth > 0 && identifier().MatchString(name) && !isEnvironment(path):
			found = append(found, c.installedIn(path, ignore, depth-1)...)
		}
	}
	return found
}

func isRPackage(folder string) bool { return isFile(child(folder, "DESCRIPTION")) }

func isEnvironment(folder string) bool { return isFile(child(folder, virtualenvFile)) }
