package spec

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// override applies one --set to the tree. Its name is a parameter, a key within one (optimiser.rate), or a stage's setting (search.beam).
func override(root *Node, assignment string) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	place := diag.Place{Source: diag.NewSource("--set", here, assignment), Line: 1, Column: 1}
	name, text, found := strings.Cut(assignment, "=")
	if !found {
		return place.Errorf("--set takes name=value")
	}
	if !utf8.ValidString(assignment) {
		return place.Errorf("this is not UTF-8 text").WithHint("set the terminal to UTF-8, or rename the file that it names")
	}
	value, err := parseValue(text, diag.Place{Source: place.Source, Line: 1, Column: len(name) + 2})
	if err != nil {
		return err
	}
	path, swept := strings.Split(name, "."), sweptNames(root.Get("sweep"))
	if len(path) == 1 && (root.Get("params").Get(name) != nil || slices.Contains(swept, name)) {
		setParam(root, Entry{name, place, value}, slices.Contains(swept, name))
		return nil
	}
	owner := root.Get("params")
	isParam := owner.Get(path[0]) != nil
	for _, section := range []string{"stages", "summary"} {
		if !isParam && len(path) > 1 && root.Get(section).Get(path[0]) != nil {
			owner = root.Get(section)
		}
	}
	if owner.Get(path[0]) == nil {
		known := slices.Concat(root.Get("params").Keys(), swept)
		slices.Sort(known)
		return place.Errorf("the spec has no parameter %q", path[0]).WithHint("%s", stages.Suggest(path[0], slices.Compact(known)))
	}
	if slices.Contains(swept, path[0]) && isParam {
		return place.Errorf("%s is swept, so it can only be set as a whole", path[0])
	}
	for i, key := range path {
		last := i == len(path)-1
		if owner.Kind != Map || owner.Get(key) == nil && (isParam || !last) {
			return place.Errorf("%s has no key %q", strings.Join(path[:i], "."), key).WithHint("%s", stages.Suggest(key, owner.Keys()))
		}
		if last {
			owner.set(Entry{key, place, value})
		}
		owner = owner.Get(key)
	}
	return nil
}

var wholeRange = regexp.MustCompile(`^-?\d+\.\.-?\d+$`)

// parseValue reads the value of a --set. Only lists, maps and quoted text go through YAML, so that any other text arrives whole.
func parseValue(text string, place diag.Place) (*Node, error) {
	switch {
	case text == "":
		return FromData("", place), nil
	case LooksLikeRange(text):
		return FromData("${"+text+"}", place), nil
	case strings.ContainsAny(text[:1], `[{"'`):
		value, err := parseYAML(diag.NewSource(place.Source.Name, place.Source.Dir, text))
		if text[0] == '[' || text[0] == '{' || err == nil && value.Kind == Scalar && text[len(text)-1] == text[0] {
			return value, err
		}
	}
	return plainScalar(text, place), nil
}

// setParam replaces a parameter. A list in place of a single value sweeps it, and any other value pins it if it was swept.
func setParam(root *Node, entry Entry, swept bool) {
	old := root.Get("params").Get(entry.Key)
	if old == nil {
		old = sweptValue(root.Get("sweep"), entry.Key)
	}
	// 007 or 1.10 in place of text stays as it was typed.
	if _, wasText := old.Value.(string); wasText && !strings.Contains(old.Text, "${") && entry.Kind == Scalar && stages.FormatCell(entry.Value) != entry.Text {
		entry.Value = entry.Text
	}
	sweeps := isList(root, entry.Node) && !isList(root, old)
	if !sweeps && !swept {
		root.Get("params").set(entry)
		return
	}
	if !sweeps {
		entry.Node = &Node{Place: entry.Place, Kind: List, Items: []*Node{entry.Node}}
	}
	sweep := section(root, "sweep", entry.Place)
	random := sweep.Get("random")
	for _, owner := range slices.Concat(sweep.Get("points").AsList(), []*Node{sweep.Get("zip"), random, random.Get("params")}) {
		if owner != nil && (owner != random || !slices.Contains(randomSettings, entry.Key)) {
			owner.remove(entry.Key)
		}
	}
	section(sweep, "grid", entry.Place).set(entry)
}

// section returns the map at key, which it adds if need be.
func section(owner *Node, key string, place diag.Place) *Node {
	if !owner.Get(key).Given() {
		owner.set(Entry{key, place, &Node{Place: place, Kind: Map}})
	}
	return owner.Get(key)
}

// isList reports whether a parameter's node gives a list. Mistakes in it are left for the checks that follow.
func isList(root, node *Node) bool {
	known := map[string]any{}
	var evaluate func(node *Node) any
	evaluate = func(node *Node) any {
		node.Walk(func(scalar *Node) { _ = scalar.compileTemplate() })
		value, _ := node.Eval(func(name, _ string) (any, error) {
			param := root.Get("params").Get(name)
			if _, seen := known[name]; !seen && param != nil {
				known[name] = nil
				known[name] = evaluate(param)
			}
			return known[name], nil
		})
		return value
	}
	_, list := evaluate(node).([]any)
	return list || node.Kind == List
}

// sweptValue returns one of the values of a parameter that only the sweep declares.
func sweptValue(sweep *Node, name string) *Node {
	values := slices.Concat(sweep.Get("grid").Get(name).AsList(), sweep.Get("zip").Get(name).AsList())
	for _, point := range sweep.Get("points").AsList() {
		values = append(values, point.Get(name))
	}
	for _, value := range values {
		if value != nil && !strings.Contains(value.Text, "${") {
			return value
		}
	}
	return FromData(0, sweep.Place)
}

// compileTemplate compiles the ${…} in a scalar, if it has any.
func (n *Node) compileTemplate() (err error) {
	if n.Template == nil && strings.Contains(n.Text, "${") {
		n.Template, err = eval.ParseTemplate(n.Text)
	}
	return err
}

// LooksLikeRange reports whether text is a range of whole numbers, such as 1..5.
func LooksLikeRange(text string) bool { return wholeRange.MatchString(text) }
