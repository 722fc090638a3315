package eval

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Map is a map that keeps the order in which it was written, since a program may act on that order.
// The zero Map is empty. Once it is shared, it must not change.
type Map struct {
	keys   []string
	values map[string]any
}

// Set gives a key its value. A new key comes last.
func (m *Map) Set(key string, value any) {
	if m.values == nil {
		m.values = map[string]any{}
	}
	if _, known := m.values[key]; !known {
		m.keys = append(m.keys, key)
	}
	m.values[key] = value
}

// Get returns a key's value.
func (m Map) Get(key string) (value any, found bool) {
	value, found = m.values[key]
	return value, found
}

// All yields the entries in order.
func (m Map) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, key := range m.keys {
			if !yield(key, m.values[key]) {
				return
			}
		}
	}
}

// MarshalJSON writes the entries in order.
func (m Map) MarshalJSON() ([]byte, error) { return appendJSON(nil, m), nil }

// entriesOf lists any map: a [Map] in its own order, and a Go map, such as a table's row, sorted by key.
func entriesOf(value any) (keys, values []any, isMap bool) {
	if m, ok := value.(Map); ok {
		for key, item := range m.All() {
			keys = append(keys, key)
			values = append(values, item)
		}
		return keys, values, true
	}
	table := reflect.ValueOf(value)
	if table.Kind() != reflect.Map {
		return nil, nil, false
	}
	sorted := table.MapKeys()
	slices.SortFunc(sorted, func(a, b reflect.Value) int { return stages.CompareCells(a.Interface(), b.Interface()) })
	for _, key := range sorted {
		keys = append(keys, key.Interface())
		values = append(values, table.MapIndex(key).Interface())
	}
	return keys, values, true
}

// AsMap returns any map as a [Map], which must not be changed.
func AsMap(value any) (m Map, isMap bool) {
	if m, ok := value.(Map); ok {
		return m, true
	}
	if values, ok := value.(map[string]any); ok {
		return Map{keys: driver.SortedKeys(values), values: values}, true
	}
	keys, values, isMap := entriesOf(value)
	for i, key := range keys {
		m.Set(stages.FormatCell(key), values[i])
	}
	return m, isMap
}

// unordered gives a [Map] to those of expr's operations that only look into a map.
func unordered(value any) any {
	if m, ok := value.(Map); ok {
		return m.values
	}
	return value
}

// makeMap takes keys and values by turns, and stands for {key: value, …}.
func makeMap(arguments ...any) (any, error) {
	var m Map
	for pair := range slices.Chunk(arguments, 2) {
		if !Single(pair[0]) {
			return nil, fmt.Errorf("%s cannot be a key", Describe(pair[0]))
		}
		m.Set(stages.FormatCell(pair[0]), pair[1])
	}
	return m, nil
}

func fromPairs(arguments ...any) (any, error) {
	pairs, err := oneList(arguments)
	if err != nil {
		return nil, err
	}
	var flat []any
	for _, item := range pairs {
		pair, _ := asList(item)
		if len(pair) != 2 {
			return nil, errors.New("each pair must be a list of a key and a value")
		}
		flat = append(flat, pair...)
	}
	return makeMap(flat...)
}

func merge(arguments ...any) (any, error) {
	var merged Map
	for _, argument := range arguments {
		m, isMap := AsMap(argument)
		if !isMap {
			return nil, unexpected("a map", argument)
		}
		for key, value := range m.All() {
			merged.Set(key, value)
		}
	}
	return merged, nil
}

// listing makes a function that lists something of each of a map's entries.
func listing(item func(key, value any) any) function {
	return func(arguments ...any) (any, error) {
		if len(arguments) != 1 {
			return nil, wrongCount(1, len(arguments))
		}
		keys, values, isMap := entriesOf(arguments[0])
		if !isMap {
			return nil, unexpected("a map", arguments[0])
		}
		list := make([]any, len(keys))
		for i, key := range keys {
			list[i] = item(key, values[i])
		}
		return list, nil
	}
}
