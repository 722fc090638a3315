package stages

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// declaredField is a field of an In or an Out struct.
type declaredField struct {
	reflect.StructField
	tag fieldTag
}

// fieldTag is a field's tag, parsed once. [reflect.StructTag] cannot list its keys, and reads all of a long doc again
// for each one that is looked up, which would slow every start of xp.
type fieldTag struct {
	entries Labelled[string]

	// The parts of xp:"name,option,option".
	name    string
	options []string
}

func parseTag(written reflect.StructTag) (fieldTag, error) {
	var tag fieldTag
	rest := strings.TrimSpace(string(written))
	for rest != "" {
		key, after, _ := strings.Cut(rest, ":")
		quoted, err := strconv.QuotedPrefix(after)
		if err != nil {
			return tag, fmt.Errorf(`its tag must be a series of key:"value", which %s is not`, rest)
		}
		value, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		tag.entries = append(tag.entries, Entry[string]{Label: key, Value: value})
		rest = strings.TrimSpace(after[len(quoted):])
	}
	parts := strings.Split(tag.get("xp"), ",")
	tag.name = parts[0]
	tag.options = parts[1:]
	return tag, nil
}

// get returns "" for a key that the tag lacks.
func (t fieldTag) get(key string) string {
	value, _ := t.entries.Get(key)
	return value
}

func (t fieldTag) has(key string) bool {
	_, found := t.entries.Get(key)
	return found
}

func (t fieldTag) hasOption(option string) bool { return slices.Contains(t.options, option) }

// taggedFields returns the fields of a struct that have an xp tag, with those of embedded structs.
func taggedFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		_, tagged := f.Tag.Lookup("xp")
		return !tagged
	})
}

func tagName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("xp"), ",")
	return name
}
