package spec

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/stages"
)

// The limits of a spec.
const (
	maxBytes = 4 << 20
	maxDepth = 100
	maxNodes = 1_000_000
	// A compiled expression takes a thousand times the memory of the shortest text for it.
	maxExpressions = 100_000
	// Aliases can repeat a long text as cheaply as a short one.
	maxExpandedBytes = 16 * maxBytes
)

// parseYAML reads the one document of a source.
func parseYAML(source *diag.Source) (*Node, error) {
	for i, line := range source.Lines {
		if !utf8.ValidString(line) {
			column := strings.IndexRune(line, utf8.RuneError)
			place := diag.Place{Source: source, Line: i + 1, Column: 1 + utf8.RuneCountInString(line[:column])}
			return nil, place.Errorf("this is not UTF-8 text").WithHint("save the file as UTF-8")
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(source.Lines, "\n")))
	root := &Node{Place: diag.Place{Source: source, Line: 1, Column: 1}}
	for {
		var document yaml.Node
		err := stages.Guard(func() error { return decoder.Decode(&document) })
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, syntaxError(source, err)
		}
		c := converter{source: source}
		node, err := c.convert(document.Content[0], 0)
		switch {
		case err != nil:
			return nil, err
		case node.Given() && root.Given():
			return nil, node.Errorf("a second YAML document begins here").WithHint("put each spec in a file of its own")
		case node.Given():
			root = node
		}
	}
}

// converter copies the library's tree, expanding aliases and merge keys within the limits.
type converter struct {
	source       *diag.Source
	nodes, bytes int
}

func (c *converter) convert(from *yaml.Node, depth int) (*Node, error) {
	place := diag.Place{Source: c.source, Line: from.Line, Column: from.Column}
	c.nodes++
	c.bytes += len(from.Value)
	if c.nodes > maxNodes || c.bytes > maxExpandedBytes {
		return nil, place.Errorf("the spec has more than a million nodes, or %s of text, once its aliases are expanded",
			stages.FormatBytes(maxExpandedBytes))
	}
	if depth > maxDepth {
		return nil, place.Errorf("the spec is nested more than %d levels deep", maxDepth).
			WithHint("does an alias refer to itself?")
	}
	if from.Style&yaml.TaggedStyle != 0 && from.Tag != "!!str" {
		return nil, tagError(place, from.Tag)
	}
	switch from.Kind {
	case yaml.AliasNode:
		return c.convert(from.Alias, depth)
	case yaml.MappingNode:
		return c.mapping(from, place, depth)
	case yaml.SequenceNode:
		list := &Node{Place: place, Kind: List, Items: make([]*Node, len(from.Content))}
		for i, item := range from.Content {
			converted, err := c.convert(item, depth+1)
			if err != nil {
				return nil, err
			}
			list.Items[i] = converted
		}
		return list, nil
	}
	if from.Style != 0 {
		return FromData(from.Value, place), nil
	}
	if beginsWithLoneTag(place) {
		return nil, tagError(place, "!")
	}
	return plainScalar(from.Value, place), nil
}

func tagError(place diag.Place, tag string) error {
	return place.Errorf("YAML reads %s as a tag, and specs have none", tag).
		WithHint("put the value in quotes, or in an expression write `not` for !")
}

// beginsWithLoneTag finds a lone !, which the library drops. That would turn an expression into its opposite.
func beginsWithLoneTag(place diag.Place) bool {
	const searched = 200 // a line may hold a million scalars
	line := place.Text()
	before, _, found := strings.Cut(line[:min(len(line), searched)], "! ")
	return found && utf8.RuneCountInString(before)+1 == place.Column
}

func (c *converter) mapping(from *yaml.Node, place diag.Place, depth int) (*Node, error) {
	table := &Node{Place: place, Kind: Map}
	lines := map[string]int{}
	var merged []*Node
	for i := 0; i < len(from.Content); i += 2 {
		key := from.Content[i]
		keyPlace := diag.Place{Source: c.source, Line: key.Line, Column: key.Column}
		if key.Kind != yaml.ScalarNode {
			return nil, keyPlace.Errorf("a key must be a word").WithHint("write ${name} to use a parameter")
		}
		c.bytes += len(key.Value)
		value, err := c.convert(from.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if key.Tag == "!!merge" {
			merged = append(merged, value.AsList()...)
			continue
		}
		if line, twice := lines[key.Value]; twice {
			return nil, keyPlace.Errorf("%q is given twice", key.Value).
				WithHint("it is also on line %d; keep one", line)
		}
		lines[key.Value] = key.Line
		table.Entries = append(table.Entries, Entry{key.Value, keyPlace, value})
	}
	if merged == nil {
		return table, nil
	}
	return withMerged(table, merged)
}

// withMerged adds to a map the entries that << brings. They come first, and the map's own replace them in their places.
func withMerged(table *Node, merged []*Node) (*Node, error) {
	var entries []Entry
	positions := map[string]int{}
	for _, other := range append(merged, table) {
		if other.Kind != Map {
			return nil, other.Errorf("<< merges maps, not %s", other.Describe())
		}
		for _, entry := range other.Entries {
			i, known := positions[entry.Key]
			if !known {
				positions[entry.Key] = len(entries)
				entries = append(entries, entry)
			} else if other == table {
				entries[i] = entry
			}
		}
	}
	table.Entries = entries
	return table, nil
}
