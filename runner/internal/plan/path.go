package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// ResultsMarker is a file in each spec's results folder.
const ResultsMarker = ".xp-results"

// listingKey is a path as written, where it leads, and the glob that goes on from there.
type listingKey struct {
	written, name, location, glob string
	keep                          bool
}

func (r *resolver) path(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	if node.Text == "" {
		return nil, node.Errorf("%s is empty; it must name a file or a folder", from.label)
	}
	dir, _ := r.point.writtenIn(from.template, node.Text, map[string]bool{})
	locate := func(root string) string {
		if location, moved := r.options.Moved[[2]string{r.step.Stage.Name, node.Text}]; moved {
			return location
		}
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(root+"/", "~/") {
			return filepath.Join(home, root[1:])
		}
		if filepath.IsAbs(root) {
			return filepath.Clean(root)
		}
		return filepath.Join(cmp.Or(r.options.Home, dir, node.Source.Dir), root)
	}
	root, glob := path.Clean(filepath.ToSlash(node.Text)), ""
	if magic := strings.IndexAny(root, "*?["); magic >= 0 {
		// A name with brackets in it is a glob only if nothing has that very name.
		if _, err := os.Stat(locate(root)); err != nil || strings.ContainsAny(root, "*?") || filepath.Base(locate(root)) != path.Base(root) {
			cut := strings.LastIndexByte(root[:magic], '/') + 1
			root, glob = path.Clean(root[:cut]), root[cut:]
		}
	}
	key := listingKey{node.Text, root, locate(root), glob, syntax.Keep}
	if !filepath.IsLocal(root) || root[0] == '~' {
		if key.name = path.Base(root); !filepath.IsLocal(key.name) {
			key.name = "."
		}
	}
	found, err := r.find(key)
	if err != nil {
		return nil, node.Wrap(err)
	}
	use := &Path{Path: found, Label: from.label, Keep: syntax.Keep, listing: key}
	r.step.Paths = append(r.step.Paths, use)
	return &setting{use, found.Name}, nil
}

// writtenIn returns the folder of the file in which a computed path was written, or the current one for --set. That is
// where the longest beginning of the path stands, in node or in the parameters that it reads; length is that beginning's.
func (p *Point) writtenIn(node *spec.Node, path string, seen map[string]bool) (dir string, length int) {
	consider := func(otherDir string, otherLength int) {
		if otherLength > length {
			dir, length = otherDir, otherLength
		}
	}
	node.Walk(func(scalar *spec.Node) {
		text, _ := scalar.Value.(string)
		if scalar.Template != nil {
			text, _, _ = strings.Cut(text, "${")
		}
		if strings.HasPrefix(path, text) {
			consider(scalar.Source.Dir, len(text))
		}
		if text != "" || scalar.Template == nil {
			return
		}
		before, first := length, scalar.Template.Holes[0]
		for _, ref := range first.Refs {
			if param := p.param(ref.Name); param != nil && !seen[ref.Name] {
				seen[ref.Name] = true
				consider(p.writtenIn(cmp.Or(param.node.Get(ref.Member), param.node), path, seen))
			}
		}
		if value, err := first.Eval(p.Scope); err == nil && length == before { // the text may stand in the expression itself
			consider(p.writtenIn(spec.FromData(value, scalar.Place), path, seen))
		}
	})
	return dir, length
}

// find lists a path's files, once for all points.
func (p *Plan) find(key listingKey) (stages.Path, error) {
	if known, ok := p.listings.Load(key); ok {
		return known.(stages.Path), nil
	}
	found, err := p.list(key)
	if err == nil {
		p.listings.Store(key, found)
	}
	return found, err
}

// SameFiles reports whether a folder or glob still has the files that it had when it was listed.
func (p *Plan) SameFiles(path *Path) bool {
	if !path.Folder {
		return true
	}
	now, err := p.list(path.listing)
	return err == nil && slices.Equal(now.Files, path.Files)
}

func (p *Plan) list(key listingKey) (stages.Path, error) {
	found := stages.Path{Written: key.written, Name: key.name, Location: key.location}
	info, err := os.Stat(key.location)
	if errors.Is(err, fs.ErrNotExist) {
		return found, &MissingError{key.location, spec.Missing(shorten(key.location), err).Error()}
	}
	if err != nil {
		return found, err
	}
	if found.Folder = info.IsDir(); !found.Folder && !info.Mode().IsRegular() {
		return found, fmt.Errorf("%s is neither a file nor a folder, so its content cannot be hashed", key.written)
	}
	if found.Folder {
		w := walker{plan: p, keep: key.keep}
		patterns := []string{"**"}
		if key.glob != "" {
			patterns = strings.Split(key.glob, "/")
		}
		if err := w.walk(key.location, "", patterns, []fs.FileInfo{info}); err != nil {
			return found, err
		}
		slices.Sort(w.files)
		found.Files = slices.Compact(w.files)
	}
	if key.glob != "" && len(found.Files) == 0 {
		return found, &MissingError{key.location, fmt.Sprintf("no file matches %s in %s", key.glob, shorten(key.location))}
	}
	return found, nil
}

// shorten writes a path from the current folder, if it lies below that.
func shorten(location string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, location); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return location
}

// walker lists the files that a glob matches, and all those in the folders that it matches. It follows links.
type walker struct {
	plan  *Plan
	keep  bool
	files []string
}

func (w *walker) walk(folder, prefix string, patterns []string, parents []fs.FileInfo) error {
	if patterns[0] == "**" && len(patterns) > 1 {
		if err := w.walk(folder, prefix, patterns[1:], parents); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	below := patterns
	if patterns[0] != "**" {
		if below = patterns[1:]; len(below) == 0 {
			below = []string{"**"}
		}
	}
	for _, entry := range entries {
		if matches, err := path.Match(patterns[0], entry.Name()); err != nil {
			return fmt.Errorf("%s is not a valid glob", patterns[0])
		} else if !matches {
			continue
		}
		location, isFile := filepath.Join(folder, entry.Name()), entry.Type().IsRegular()
		if !isFile {
			info, err := os.Stat(location)
			if err != nil {
				continue // a link that leads nowhere
			}
			isFile = info.Mode().IsRegular()
			loops := slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) })
			if info.IsDir() && !loops && !w.skips(location) {
				if err := w.walk(location, prefix+entry.Name()+"/", below, append(parents, info)); err != nil {
					return err
				}
			}
		}
		if isFile && len(patterns) == 1 {
			w.files = append(w.files, prefix+entry.Name())
		}
	}
	return nil
}

// skips reports whether a folder is no part of the one that holds it. Data leaves out only what this very run changes.
// What is copied also leaves out version control, and any results or cache.
func (w *walker) skips(folder string) bool {
	name, options := filepath.Base(folder), w.plan.options
	if name == "__pycache__" || folder == options.Cache || folder == filepath.Join(options.Results, w.plan.Spec.Name) {
		return true
	}
	holds := func(file string) bool {
		_, err := os.Stat(filepath.Join(folder, file))
		return err == nil
	}
	return w.keep && (name == ".git" || folder == options.Results || holds(ResultsMarker) || holds("CACHEDIR.TAG"))
}
