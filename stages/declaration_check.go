package stages

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/parser"
	"gopkg.in/yaml.v3"

	"github.com/xp/xp/stages/driver"
)

// This file refuses a declaration with a mistake in its tags. A misspelt limit would otherwise be ignored,
// and a bad default would be blamed on the first spec that relies on it.

var (
	inputTags    = []string{"xp", "doc", "default", "min", "max", "above", "oneof", "accepts"}
	inputOptions = []string{"optional", "unkeyed", "column", "keep", "single", "bytes", "first", "mixed"}
	outputTags   = []string{"xp", "doc"}

	// foreignTags belong to other libraries, with which a stage may share a struct.
	foreignTags = []string{"json", "yaml", "toml", "xml", "expr"}
)

func refuseField(owner reflect.Type, f reflect.StructField, err error) {
	panic(fmt.Sprintf("stages: %v.%s: %v", owner, f.Name, err))
}

// checkedFields returns the fields of a struct that have an xp tag.
// It panics if one has a key or an option other than those given, or repeats a name.
func checkedFields(owner reflect.Type, keys, options []string) []declaredField {
	visible := reflect.VisibleFields(owner)
	fields := make([]declaredField, 0, len(visible))
	for _, f := range visible {
		tag, err := parseTag(f.Tag)
		if err != nil {
			refuseField(owner, f, err)
		}
		field := declaredField{StructField: f, tag: tag}
		if err := checkFieldTag(field, keys, options); err != nil {
			refuseField(owner, f, err)
		}
		sameName := func(other declaredField) bool { return other.tag.name == tag.name }
		if tag.name != "" && slices.ContainsFunc(fields, sameName) {
			refuseField(owner, f, fmt.Errorf("another field is called %q too", tag.name))
		}
		if tag.has("xp") {
			fields = append(fields, field)
		}
	}
	return fields
}

func checkFieldTag(f declaredField, keys, options []string) error {
	tagged := f.tag.has("xp")
	for _, entry := range f.tag.entries {
		key := entry.Label
		switch {
		case slices.Contains(foreignTags, key):
		case !slices.Contains(keys, key):
			return fmt.Errorf("there is no tag %q; %s", key, Suggest(key, keys))
		case !tagged:
			return fmt.Errorf(`it has the tag %q, but no xp:"name"`, key)
		}
	}
	if !tagged {
		return nil
	}
	for _, option := range f.tag.options {
		if !slices.Contains(options, option) {
			return fmt.Errorf("there is no option %q; %s", option, Suggest(option, options))
		}
	}
	if !f.IsExported() {
		return errors.New("it must be exported")
	}
	if f.tag.name == "" && f.Type != reflect.TypeFor[map[string]Value]() {
		return errors.New("its xp tag must begin with a name")
	}
	return nil
}

// checkTagsApply refuses a limit that means nothing for the field's type.
func checkTagsApply(tag fieldTag, syntax *driver.Syntax) error {
	leaf := syntax.Leaf()
	has := func(key string) bool { return tag.get(key) != "" }
	isNumber := leaf.Form == driver.IntForm || leaf.Form == driver.FloatForm
	switch {
	case !isNumber && (has("min") || has("max") || has("above")):
		return errors.New("min, max and above apply only to numbers")
	case has("oneof") && leaf.Form != driver.TextForm:
		return errors.New("oneof applies only to strings")
	case has("accepts") && !slices.Equal(leaf.Accepts, words(tag.get("accepts"))):
		return errors.New("accepts applies only to a stages.Value")
	case tag.hasOption("first") && !has("accepts"):
		return errors.New("first needs accepts")
	case tag.hasOption("keep") && leaf.Form != driver.PathForm:
		return errors.New("keep applies only to a stages.Path")
	}
	return nil
}

// checkDefault refuses a default that a spec would not be allowed to give.
func checkDefault(text string, syntax *driver.Syntax) error {
	// Only a spec can give a value to ${…}.
	if text == "" || strings.Contains(text, "${") {
		return nil
	}
	var err error
	if syntax.Form != driver.ExprForm && strings.ContainsAny(text[:1], `[{"'`) {
		var document yaml.Node
		err = yaml.Unmarshal([]byte(text), &document)
		if err == nil {
			err = checkNode(document.Content[0], syntax)
		}
	} else {
		err = checkNode(&yaml.Node{Kind: yaml.ScalarNode, Value: text}, syntax)
	}
	if err != nil {
		return fmt.Errorf("its default %q is wrong: %w", text, err)
	}
	return nil
}

func checkNode(node *yaml.Node, syntax *driver.Syntax) error {
	isMap := syntax.Form == driver.MapForm || syntax.Form == driver.LabelledForm
	var items []*yaml.Node
	switch {
	case syntax.Form == driver.DataForm:
	case syntax.Form == driver.ListForm && node.Kind == yaml.SequenceNode:
		items = node.Content
	case isMap && node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			items = append(items, pair[1])
		}
	case syntax.Form == driver.ListForm || syntax.Single:
		items = append(items, node)
	case isMap:
		return errors.New("it must be a map")
	case node.Kind != yaml.ScalarNode:
		return errors.New("it must be one value")
	default:
		return checkScalar(node.Value, syntax)
	}
	for _, item := range items {
		if err := checkNode(item, syntax.Item); err != nil {
			return err
		}
	}
	return nil
}

func checkScalar(text string, syntax *driver.Syntax) error {
	switch syntax.Form {
	case driver.IntForm, driver.FloatForm:
		return checkNumber(text, syntax)
	case driver.BoolForm:
		if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return errors.New("it must be true or false")
		}
	case driver.TextForm:
		if len(syntax.Choices) > 0 && !slices.Contains(syntax.Choices, text) {
			return fmt.Errorf("it must be one of %s", strings.Join(syntax.Choices, ", "))
		}
	case driver.ExprForm:
		_, err := parser.Parse(text)
		return err
	}
	return nil
}

func checkNumber(text string, syntax *driver.Syntax) error {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return errors.New("it must be a number")
	case syntax.Form == driver.IntForm && number != math.Trunc(number):
		return errors.New("it must be a whole number")
	case syntax.Min != nil && number < *syntax.Min:
		return fmt.Errorf("it must be at least %v", *syntax.Min)
	case syntax.Above != nil && number <= *syntax.Above:
		return fmt.Errorf("it must be above %v", *syntax.Above)
	case syntax.Max != nil && number > *syntax.Max:
		return fmt.Errorf("it must be at most %v", *syntax.Max)
	}
	return nil
}

// checkMethods panics if a pointer to an In struct has a method that xp would call, were its signature right.
func checkMethods(pointer reflect.Type) {
	// Each name is a constant, since otherwise the linker must keep every method of the program.
	checkMethod[Checker](pointer, func() (reflect.Method, bool) { return pointer.MethodByName("Check") })
	checkMethod[Declarer](pointer, func() (reflect.Method, bool) { return pointer.MethodByName("Declare") })
	checkMethod[Reshaper](pointer, func() (reflect.Method, bool) { return pointer.MethodByName("Reshape") })
	checkMethod[Identifier](pointer, func() (reflect.Method, bool) { return pointer.MethodByName("Identity") })
	checkMethod[Graceful](pointer, func() (reflect.Method, bool) { return pointer.MethodByName("GracePeriod") })
}

// checkMethod calls findByName last, since that is slow where it finds something.
func checkMethod[Interface any](pointer reflect.Type, findByName func() (reflect.Method, bool)) {
	wanted := reflect.TypeFor[Interface]()
	if pointer.Implements(wanted) {
		return
	}
	if _, found := findByName(); found {
		panic(fmt.Sprintf("stages: %v has the method of a %v, but with another signature", pointer.Elem(), wanted))
	}
}
