package plan

import (
	"bytes"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

// This file finds the folder in which a relative path starts: that of the file in which its text was written.

// startOf returns the folder in which a path that node has computed starts, or "" if nothing tells. fromRounds has the
// folders of the texts that node may have taken from earlier sweeps. The longest text that begins the path decides.
func (p *Point) startOf(path string, node *spec.Node, fromRounds map[string]string) string {
	dir, length := p.writtenIn(node, path, map[string]bool{})
	for end := len(path); end > length; end-- {
		if earlier := fromRounds[path[:end]]; earlier != "" && !splitsWord(path, end) {
			return earlier
		}
	}
	return dir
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
		// What glob has listed starts where the glob is written, even if a parameter gave the pattern.
		if listed := scalar.Listed(path); listed > 0 {
			consider(scalar.Source.Dir, listed)
			return
		}
		consider(p.computedIn(scalar, path, seen))
	})
	return dir, length
}

// computedIn is writtenIn for a scalar that begins with an expression. seen has the parameters that are being
// followed, or that have been searched in vain.
func (p *Point) computedIn(scalar *spec.Node, path string, seen map[string]bool) (dir string, length int) {
	start := scalar.Template.Start(scalar.WithGlob(p.Scope))
	if dir, isPicked := p.pickedIn(start, seen); isPicked {
		if strings.HasPrefix(path, start.Text) {
			return dir, len(start.Text)
		}
		return dir, longestStart(p.valuesFrom(scalar), path) // a function may have edited the text
	}
	if dir, length := p.searchParams(start.Refs, path, seen); length > 0 {
		return dir, length
	}
	// No parameter has the text, so it may stand in the expression itself.
	return scalar.Source.Dir, longestStart(p.valuesFrom(scalar), path)
}

// pickedIn returns where the text was written that an expression picks from a parameter, if it does just that.
func (p *Point) pickedIn(start eval.Start, seen map[string]bool) (dir string, isPicked bool) {
	if start.Text == "" {
		return "", false
	}
	name := start.Refs[0].Name
	if p.param(name) == nil || seen[name] {
		return "", false
	}
	seen[name] = true
	defer delete(seen, name) // another scalar may pick another text from it
	dir, _ = p.paramWrittenIn(name, start.Keys, start.Text, seen)
	return dir, true
}

// searchParams is writtenIn for all that some parameters hold.
func (p *Point) searchParams(refs []eval.Ref, path string, seen map[string]bool) (dir string, length int) {
	for _, ref := range refs {
		if p.param(ref.Name) == nil || seen[ref.Name] {
			continue
		}
		seen[ref.Name] = true
		var keys []string
		if ref.Member != "" {
			keys = []string{ref.Member}
		}
		if otherDir, otherLength := p.paramWrittenIn(ref.Name, keys, path, seen); otherLength > length {
			dir = otherDir
			length = otherLength
		}
	}
	return dir, length
}

// valuesFrom returns what a scalar's first expression gives. If parameters have their values from it, those stand for
// it, since evaluating a sweep's whole list at each of its points would be slow.
func (p *Point) valuesFrom(scalar *spec.Node) (values []any) {
	for _, params := range []map[string]*param{p.params, p.plan.fixedParams} {
		for _, param := range params {
			if param.node == scalar && scalar.Template.Whole() {
				values = append(values, param.value)
			}
		}
	}
	if values == nil {
		value, _ := scalar.Template.Holes[0].Eval(scalar.WithGlob(p.Scope)) // a mistake is reported where it is used
		values = append(values, value)
	}
	return values
}

// longestStart returns the length of the longest text in a value with which a path begins.
func longestStart(value any, path string) (length int) {
	if text, isText := value.(string); isText && strings.HasPrefix(path, text) {
		return len(text)
	}
	items, _ := value.([]any)
	for _, item := range items {
		length = max(length, longestStart(item, path))
	}
	entries, _ := eval.AsMap(value)
	for _, item := range entries.All() {
		length = max(length, longestStart(item, path))
	}
	return length
}

// paramWrittenIn is writtenIn for a parameter, or for what some keys pick from it. A value that an earlier sweep's
// table hands on was written wherever that sweep had it from.
func (p *Point) paramWrittenIn(name string, keys []string, path string, seen map[string]bool) (dir string, length int) {
	holder := name
	within := keys
	for i := range keys { // a key may be swept on its own
		if dotted := name + "." + strings.Join(keys[:i+1], "."); p.params[dotted] != nil {
			holder = dotted
			within = keys[i+1:]
		}
	}
	param := p.param(holder)
	if earlier := param.round.pointWith(holder, param.value); earlier != nil {
		return earlier.paramWrittenIn(name, keys, path, map[string]bool{name: true})
	}
	if dir := param.round.foldersOfTexts()[path]; dir != "" { // a column has been renamed on the way
		return dir, len(path)
	}
	node := p.outerFormulaIfSame(holder, param.node)
	for _, key := range within {
		if node.Get(key) == nil {
			break
		}
		node = node.Get(key)
	}
	return p.writtenIn(node, path, seen)
}

// outerFormulaIfSame returns where a parameter's formula counts as written. Say the outer spec repeats
// `file: data/${name}.json` to use its own data, and the point is a row of its sweep. Then file is derived again, and
// must still be the one that the sweep has read.
func (p *Point) outerFormulaIfSame(name string, formula *spec.Node) *spec.Node {
	for _, swept := range p.plan.Swept {
		from := p.param(swept).round
		if !from.isOuter || !p.plan.derivesAgain(name, from) {
			continue
		}
		if own := from.plan.defaultOf(name); own != nil && bytes.Equal(own.Canonical(), formula.Canonical()) {
			return own
		}
	}
	return formula
}

// placedAsWritten returns the value of an import as a node. Any text in it may be a path, so each has the folder where
// it was written, which may be that of another file, the current one, or one that an earlier sweep had it from.
func (r *resolver) placedAsWritten(imported *spec.Node, value any) *spec.Node {
	node := spec.FromData(value, imported.Place)
	fromRounds := r.foldersFromRounds(imported)
	if len(fromRounds) == 0 && !r.point.readsOutside(imported, imported.Source.Dir, map[string]bool{}) {
		return node
	}
	node.Walk(func(scalar *spec.Node) {
		text, isText := scalar.Value.(string)
		if !isText {
			return
		}
		if dir := r.point.startOf(text, imported, fromRounds); dir != "" {
			source := *scalar.Source
			source.Dir = dir
			scalar.Source = &source
		}
	})
	return node
}

// readsOutside reports whether any of a node's text may have been written outside a folder.
func (p *Point) readsOutside(node *spec.Node, dir string, seen map[string]bool) (outside bool) {
	node.Walk(func(scalar *spec.Node) {
		outside = outside || scalar.Source.Dir != dir
		for _, ref := range scalar.Refs() {
			if param := p.param(ref.Name); param != nil && !seen[ref.Name] {
				seen[ref.Name] = true
				hasSweptKeys := len(p.plan.sweptKeys[ref.Name]) > 0
				outside = outside || hasSweptKeys || param.round.plan != nil || p.readsOutside(param.node, dir, seen)
			}
		}
	})
	return outside
}
