package plan

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

func (r *resolver) path(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	if node.Text == "" {
		return nil, node.Errorf("%s is empty; it must name a file or a folder", from.label)
	}
	dir := r.point.startOf(node.Text, from.template, r.foldersFromRounds(from.template))
	locate := func(root string) string { return r.locate(root, node.Text, cmp.Or(dir, node.Source.Dir)) }
	root, glob := splitGlob(path.Clean(filepath.ToSlash(node.Text)), locate)
	key := listingKey{
		written:  node.Text,
		root:     root,
		name:     nameWithin(root),
		location: locate(root),
		glob:     glob,
		keep:     syntax.Keep,
		excluded: from.excluded,
	}
	if err := r.checkOneLocation(node, key.location); err != nil {
		return nil, err
	}
	found, err := r.plan.find(key)
	if err != nil && r.plan.family.options.MayLackData && !syntax.Keep {
		found = stages.Path{Written: key.written, Name: key.name, Location: key.location}
	} else if err != nil {
		return nil, node.Wrap(err)
	}
	use := &Path{Path: found, Label: from.label, Keep: syntax.Keep, listing: key}
	r.step.Paths = append(r.step.Paths, use)
	return &setting{use, found.Name}, nil
}

// checkOneLocation refuses a path whose text stands for another place elsewhere in the same stage. A version knows a
// path by its stage and its text, and so could not run again.
func (r *resolver) checkOneLocation(node *spec.Node, location string) error {
	name := [2]string{r.plan.NameOf(r.step.Stage.Name), node.Text}
	other, _ := r.plan.family.locations.LoadOrStore(name, location)
	if other == location {
		return nil
	}
	first, second := min(other.(string), location), max(other.(string), location)
	const message = "in this stage, %s stands both for %s and for %s"
	return node.Errorf(message, node.Text, spec.Shorten(first), spec.Shorten(second)).
		WithHint("write one of them differently, such as ./%s", node.Text)
}

// locate returns the absolute location of root, which is a path as written, up to any glob. It starts at dir.
func (r *resolver) locate(root, written, dir string) string {
	options := r.plan.family.options
	if location, moved := options.Moved[[2]string{r.plan.NameOf(r.step.Stage.Name), written}]; moved {
		return location
	}
	if root == "~" || strings.HasPrefix(root, "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, root[1:])
		}
	}
	if filepath.IsAbs(root) {
		return filepath.Clean(root)
	}
	return filepath.Join(cmp.Or(options.Home, dir), root)
}

// splitGlob cuts a path before the first element that has a wildcard.
func splitGlob(written string, locate func(root string) string) (root, glob string) {
	wildcard := strings.IndexAny(written, "*?[")
	if wildcard < 0 {
		return written, ""
	}
	// A name with brackets in it is a glob only if nothing has that very name.
	if !strings.ContainsAny(written, "*?") {
		location := locate(written)
		if _, err := os.Stat(location); err == nil && filepath.Base(location) == path.Base(written) {
			return written, ""
		}
	}
	cut := strings.LastIndexByte(written[:wildcard], '/') + 1
	return path.Clean(written[:cut]), written[cut:]
}

// nameWithin returns root if that stays below the folder where it starts, and otherwise its last element.
func nameWithin(root string) string {
	if filepath.IsLocal(root) && root[0] != '~' {
		return root
	}
	if last := path.Base(root); filepath.IsLocal(last) {
		return last
	}
	return "."
}

// splitExclusions takes the "!pattern"s out of a list of paths, and returns them each on a line.
func (r *resolver) splitExclusions(items []*spec.Node) (paths []*spec.Node, excluded string) {
	for _, item := range items {
		if !strings.HasPrefix(item.Text, "!") {
			paths = append(paths, item)
			continue
		}
		pattern := filepath.ToSlash(strings.TrimPrefix(r.evaluated(item).Text, "!"))
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			r.fail(item.Errorf("%q is not a valid pattern", item.Text).WithHint(`write one such as "!*.log"`))
			continue
		}
		excluded += pattern + "\n"
	}
	return paths, excluded
}
