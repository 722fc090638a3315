package spec

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// SetParam is a --set of a parameter, or of a key within one.
type SetParam struct {
	Name  string
	Key   string // in optimiser.rate, rate; otherwise empty
	Place diag.Place
}

// override applies one --set.
func (s *Spec) override(assignment string) error {
	entry, err := parseAssignment(assignment)
	if err != nil {
		return err
	}
	return s.assign(entry, isList(s.root, entry.clone()))
}

// assign gives a value to a parameter, a key within one (optimiser.rate), or a stage's setting (search.beam).
// givesList is whether the value is a list.
func (s *Spec) assign(entry Entry, givesList bool) error {
	params := s.root.Get("params")
	swept := sweptNames(s.root.Get("sweep"))
	path := strings.Split(entry.Key, ".")
	name := path[0]
	place := entry.KeyPlace
	isDeclared := params.Get(name) != nil
	set := SetParam{Name: name, Place: place}
	if len(path) > 1 {
		set.Key = path[1]
	}
	// A list in place of a key's single value sweeps that key, as it would a parameter.
	old := declarationOf(s.root, entry.Key)
	sweepsKey := givesList && old.Given() && old.Kind == Scalar && !isList(s.root, old) && !slices.Contains(swept, name)
	switch {
	case slices.Contains(swept, entry.Key) || len(path) == 1 && isDeclared || sweepsKey:
		s.SetParams = append(s.SetParams, set)
		before := stagesNamedBy(s.root, name)
		err := setParam(s.root, entry, givesList)
		rememberBranches(s.root, name, before)
		return err
	case isDeclared && slices.Contains(swept, name):
		return place.Errorf("%s is swept, so it can only be set as a whole", name)
	case isDeclared:
		s.SetParams = append(s.SetParams, set)
		isOpen := params.Get(name).Kind == Map && len(params.Get(name).Entries) == 0 // {} takes any key
		before := stagesNamedBy(s.root, name)
		err := setWithin(params, path, entry, isOpen)
		rememberBranches(s.root, name, before)
		return err
	}
	for _, section := range []*Node{s.root.Get("stages"), s.root.Get("summary")} {
		if len(path) > 1 && section.Get(name) != nil {
			return setInStage(section, path, entry)
		}
	}
	known := slices.Concat(params.Keys(), swept)
	slices.Sort(known)
	whose := "the spec"
	if s.isInner {
		whose += " of " + s.Name
	}
	return place.Errorf("%s has no parameter %q", whose, name).
		WithHint("%s", stages.Suggest(name, slices.Compact(known)))
}

// setInStage changes a stage's setting. For a stage that is a spec, any other name is handed on to that spec.
func setInStage(stageMap *Node, path []string, entry Entry) error {
	stage := stageMap.Get(path[0])
	if !isNested(stage) {
		return setWithin(stageMap, path, entry, true)
	}
	inner := path[1:]
	switch {
	case len(inner) > 1 && inner[0] == "set":
		inner = inner[1:]
	case stage.embedded && inner[0] == "path":
		return entry.KeyPlace.Errorf("the file of a spec within another spec's stage cannot be set").
			WithHint("to choose among specs, give each a stage, and let a parameter pick one")
	case stage.embedded && len(inner) > 1 && slices.Contains(InnerSections, inner[0]):
		return setWithin(stage.Get("spec"), inner, entry, true)
	case slices.Contains(NestedKeys(), inner[0]):
		return setWithin(stageMap, path, entry, true)
	}
	entry.Key = strings.Join(inner, ".")
	set := stage.ensureMap("set", entry.KeyPlace)
	set.remove(entry.Key) // so that it comes last, and wins over a key of which it is a part
	set.set(entry)
	return nil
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
		if owner.Kind == Scalar && strings.Contains(owner.Text, "${") {
			const message = "%s is computed by %s, so it can only be set as a whole"
			return value.KeyPlace.Errorf(message, strings.Join(path[:i], "."), owner.Text).
				WithHint("or set the key in what that reads")
		}
		if owner.Kind != Map || owner.Get(key) == nil && !(last && mayAdd) {
			ownerName := strings.Join(path[:i], ".")
			hint := stages.Suggest(key, owner.Keys())
			if last && owner.Kind == Map && driver.Closest(key, owner.Keys()) == "" {
				hint += fmt.Sprintf("; to add a key, declare it under params, or set %s as a whole", ownerName)
			}
			return value.KeyPlace.Errorf("%s has no key %q", ownerName, key).WithHint("%s", hint)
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

var wholeRange = driver.LazyRegexp(`^-?\d+\.\.-?\d+$`)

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

// LooksLikeRange reports whether text is a range of whole numbers, such as 1..5.
func LooksLikeRange(text string) bool { return wholeRange().MatchString(text) }
