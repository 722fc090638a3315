package spec

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
)

// globs answers glob(). It lists each pattern once. The complete spec has the lists in a section of their own, so that
// a version, or a task on a cluster, has the same points after the folder has changed.
type globs struct {
	mu      sync.Mutex
	lists   map[string][]any // by the stage of an inner spec, if any, and the pattern
	folders []string         // that were searched
}

// globber is glob() for the expressions of one spec.
type globber struct {
	*globs
	prefix string
}

func (r reader) readGlobs(section *Node) {
	for _, entry := range r.entries(section, "globs") {
		names := []any{}
		for _, item := range entry.AsList() {
			names = append(names, item.Text)
		}
		r.glob.lists[entry.Key] = names
	}
}

// scope adds glob() to a scope. Patterns start at dir.
func (g *globber) scope(scope eval.Scope, dir string) eval.Scope {
	return func(name, member string) (any, error) {
		if name == eval.GlobName {
			return g.list(member, dir)
		}
		return scope(name, member)
	}
}

func (g *globber) list(pattern, dir string) ([]any, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if known, listed := g.lists[g.prefix+pattern]; listed {
		return known, nil
	}
	base, rest := doublestar.SplitPattern(path.Clean(filepath.ToSlash(pattern)))
	folder := filepath.FromSlash(base)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(base+"/", "~/") {
		folder = filepath.Join(home, base[1:])
	} else if !filepath.IsAbs(folder) {
		folder = filepath.Join(dir, folder)
	}
	g.folders = append(g.folders, folder)
	matches, err := doublestar.Glob(os.DirFS(folder), rest, doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden())
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, fmt.Errorf("%s is not a valid glob", pattern)
	case err != nil:
		return nil, err
	case len(matches) == 0:
		return nil, fmt.Errorf("no file matches %s in %s", pattern, Shorten(dir))
	}
	slices.Sort(matches)
	var names []any
	for _, match := range matches {
		names = append(names, path.Join(base, match))
	}
	g.lists[g.prefix+pattern] = names
	return names, nil
}

// section returns the lists as a section of the complete spec, or nil if there are none.
func (g *globs) section(place diag.Place) *Node {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.lists) == 0 {
		return nil
	}
	lists := map[string]any{}
	for key, names := range g.lists {
		lists[key] = names
	}
	return FromData(lists, place)
}

// GlobFolders returns the absolute paths of the folders where glob() has begun to look.
func (s *Spec) GlobFolders() []string {
	s.globs.mu.Lock()
	defer s.globs.mu.Unlock()
	return slices.Clone(s.globs.folders)
}

// Globs returns what glob() has listed so far, or what a version's spec has recorded, by pattern.
func (s *Spec) Globs() map[string][]string {
	s.globs.mu.Lock()
	defer s.globs.mu.Unlock()
	lists := map[string][]string{}
	for pattern, names := range s.globs.lists {
		for _, name := range names {
			lists[pattern] = append(lists[pattern], name.(string))
		}
	}
	return lists
}
