package plan

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

func (r *resolver) path(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	if node.Text == "" {
		return nil, node.Errorf("%s is empty; it must name a file or a folder", from.label)
	}
	dir, _ := r.point.writtenIn(from.template, node.Text, map[string]bool{})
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

// writtenIn returns the folder of the file in which a computed path was written, or the current one for --set.
// It looks in node, and in the parameters that node reads, for the longest text with which the path begins,
// and also returns the length of that.
func (p *Point) writtenIn(node *spec.Node, path string, seen map[string]bool) (dir string, length int) {
	consider := func(otherDir string, otherLength int) {
		if otherLength > length {
			dir = otherDir
			length = otherLength
		}
	}
	node.Walk(func(scalar *spec.Node) {
		text, _ := scalar.Value.(string)
		if scalar.Template != nil {
			text, _, _ = strings.Cut(text, "${")
		}
		if scalar.Template != nil && scalar.Template.Whole() { // an import keeps the text that it was written with
			text = ""
		}
		if strings.HasPrefix(path, text) {
			consider(scalar.Source.Dir, len(text))
		}
		if text != "" || scalar.Template == nil {
			return
		}
		// The path begins with an expression.
		first := scalar.Template.Holes[0]
		lengthBefore := length
		for _, ref := range first.Refs {
			if param := p.param(ref.Name); param != nil && !seen[ref.Name] {
				seen[ref.Name] = true
				consider(p.paramWrittenIn(ref, path, seen))
			}
		}
		if length > lengthBefore {
			return
		}
		// No parameter has the text, so it may stand in the expression itself.
		if value, err := first.Eval(p.Scope); err == nil {
			consider(p.writtenIn(spec.FromData(value, scalar.Place), path, seen))
		}
	})
	return dir, length
}

// paramWrittenIn is writtenIn for a parameter. A value that an earlier sweep's table hands on was written wherever
// that sweep had it from.
func (p *Point) paramWrittenIn(ref eval.Ref, path string, seen map[string]bool) (dir string, length int) {
	param := p.param(ref.Name)
	name := ref.Name
	if key := p.params[ref.Name+"."+ref.Member]; key != nil { // a key that is swept on its own
		param = key
		name += "." + ref.Member
	}
	if earlier := param.round.pointWith(name, param.value); earlier != nil {
		return earlier.paramWrittenIn(ref, path, map[string]bool{ref.Name: true})
	}
	if name != ref.Name {
		return p.writtenIn(param.node, path, seen)
	}
	return p.writtenIn(cmp.Or(param.node.Get(ref.Member), param.node), path, seen)
}
