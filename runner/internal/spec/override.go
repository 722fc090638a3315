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

// SetParam is a --set of a parameter, or of a key within one.
type SetParam struct {
	Name  string
	Key   string // in optimiser.rate, rate; otherwise empty
	Place diag.Place
}

// override applies one --set. Its name is a parameter, a key within one (optimiser.rate),
// or a stage's setting (search.beam).
func (s *Spec) override(assignment string) error {
	entry, err := parseAssignment(assignment)
	if err != nil {
		return err
	}
	params := s.root.Get("params")
	swept := sweptNames(s.root.Get("sweep"))
	path := strings.Split(entry.Key, ".")
	name, place := path[0], entry.KeyPlace
	isDeclared, isSwept := params.Get(name) != nil, slices.Contains(swept, name)
	switch {
	case len(path) == 1 && (isDeclared || isSwept):
		s.SetParams = append(s.SetParams, SetParam{Name: name, Place: place})
		rememberBranches(s.root, name, func() { setParam(s.root, entry, isSwept) })
		return nil
	case isDeclared && isSwept:
		return place.Errorf("%s is swept, so it can only be set as a whole", name)
	case isDeclared:
		s.SetParams = append(s.SetParams, SetParam{Name: name, Key: path[1], Place: place})
		rememberBranches(s.root, name, func() { err = setWithin(params, path, entry, false) })
		return err
	}
	for _, section := range []*Node{s.root.Get("stages"), s.root.Get("summary")} {
		if len(path) > 1 && section.Get(name) != nil {
			return setWithin(section, path, entry, true)
		}
	}
	known := slices.Concat(params.Keys(), swept)
	slices.Sort(known)
	return place.Errorf("the spec has no parameter %q", name).
		WithHint("%s", stages.Suggest(name, slices.Compact(known)))
}

// parseAssignment reads name=value.
func parseAssignment(assignment string) (Entry, error) {
	here, err := os.Getwd()
	if err != nil {
		return Entry{}, err
	}
	place := diag.Place{Source: diag.NewSource("--set", here, assignment), Line: 1, Column: 1}
	name, text, found := strings.Cut(assignment, "=")
	if !found {
		return Entry{}, place.Errorf("--set takes name=value")
	}
	if !utf8.ValidString(assignment) {
		return Entry{}, place.Errorf("this is not UTF-8 text").
			WithHint("set the terminal to UTF-8, or rename the file that it names")
	}
	value, err := parseValue(text, diag.Place{Source: place.Source, Line: 1, Column: len(name) + 2})
	return Entry{name, place, value}, err
}

// setWithin puts a value at the end of a path of keys. Only the last key may be new, and only if mayAdd.
func setWithin(owner *Node, path []string, value Entry, mayAdd bool) error {
	for i, key := range path {
		last := i == len(path)-1
		if owner.Kind != Map || owner.Get(key) == nil && !(last && mayAdd) {
			return value.KeyPlace.Errorf("%s has no key %q", strings.Join(path[:i], "."), key).
				WithHint("%s", stages.Suggest(key, owner.Keys()))
		}
		if last {
			owner.set(Entry{key, value.KeyPlace, value.Node})
		}
		owner = owner.Get(key)
	}
	return nil
}

// needsYAML reports whether a value is a list, a map or quoted text.
func needsYAML(text string) bool { return strings.ContainsAny(text[:1], `[{"'`) }

var wholeRange = regexp.MustCompile(`^-?\d+\.\.-?\d+$`)

// parseValue reads the value of a --set.
// Only lists, maps and quoted text go through YAML, so that any other text arrives whole.
func parseValue(text string, place diag.Place) (*Node, error) {
	switch {
	case text == "":
		return FromData("", place), nil
	case LooksLikeRange(text):
		return FromData("${"+text+"}", place), nil
	case needsYAML(text):
		value, err := parseYAML(diag.NewSource(place.Source.Name, place.Source.Dir, text))
		isQuoted := err == nil && value.Kind == Scalar && text[len(text)-1] == text[0]
		if text[0] == '[' || text[0] == '{' || isQuoted {
			return value, err
		}
	}
	return plainScalar(text, place), nil
}

// setParam replaces a parameter.
// A list in place of a single value sweeps it, and any other value pins it if it was swept.
func setParam(root *Node, entry Entry, swept bool) {
	old := root.Get("params").Get(entry.Key)
	if old == nil {
		old = sweptValue(root.Get("sweep"), entry.Key)
	}
	// 007 or 1.10 in place of text stays as it was typed.
	_, wasText := old.Value.(string)
	wasText = wasText && !strings.Contains(old.Text, "${")
	if wasText && entry.Kind == Scalar && stages.FormatCell(entry.Value) != entry.Text {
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
	owners := slices.Concat(sweep.Get("points").AsList(), []*Node{sweep.Get("zip"), random, random.Get("params")})
	for _, owner := range owners {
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
				known[name] = nil // ends a cycle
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
