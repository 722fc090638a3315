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
	lists   map[string][]any  // by the stage of an inner spec, if any, and the pattern
	starts  map[string]string // likewise, the folder where each pattern starts
	folders []string          // that were searched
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

// WithGlob adds glob() to a scope, if the scalar calls it. Patterns start in the folder of the scalar's file.
func (n *Node) WithGlob(scope eval.Scope) eval.Scope {
	if n.glob == nil {
		return scope
	}
	return func(name, member string) (any, error) {
		if name == eval.GlobName {
			return n.glob.list(member, n.Source.Dir)
		}
		return scope(name, member)
	}
}

func (g *globber) list(pattern, dir string) ([]any, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if other, used := g.starts[g.prefix+pattern]; used && other != dir {
		const message = "%s is listed both in %s and in %s; spell it differently in one, such as ./%[1]s"
		return nil, fmt.Errorf(message, pattern, Shorten(other), Shorten(dir))
	}
	g.starts[g.prefix+pattern] = dir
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

// Listed returns the length of the longest start of a path that glob() may have listed for this scalar, or 0.
func (n *Node) Listed(name string) int {
	if n.glob == nil {
		return 0
	}
	n.glob.mu.Lock()
	defer n.glob.mu.Unlock()
	byName := func(listed any, name string) int { return strings.Compare(listed.(string), name) }
	for ; name != "." && name != "/"; name = path.Dir(name) {
		for key, names := range n.glob.lists {
			if _, found := slices.BinarySearchFunc(names, name, byName); found && n.glob.starts[key] == n.Source.Dir {
				return len(name)
			}
		}
	}
	return 0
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
