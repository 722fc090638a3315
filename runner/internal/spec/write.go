package spec

import (
	"io"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/xp/xp/runner/internal/eval"
)

// WriteYAML writes the complete spec, with extends and overrides applied and without comments.
func (s *Spec) WriteYAML(w io.Writer) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	complete := s.root.yaml()
	if lists := s.globs.section(s.Place()); lists != nil {
		complete.Content = append(complete.Content, scalarYAML("globs", "globs"), lists.yaml())
	}
	if err := encoder.Encode(complete); err != nil {
		return err
	}
	return encoder.Close()
}

func (n *Node) yaml() *yaml.Node {
	switch n.Kind {
	case Null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case Scalar:
		return scalarYAML(n.Text, n.Value)
	case List:
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, item := range n.Items {
			list.Content = append(list.Content, item.yaml())
			if item.Kind == Map || strings.Contains(item.Text, " ") {
				list.Style = 0
			}
		}
		return list
	}
	table := &yaml.Node{Kind: yaml.MappingNode}
	for _, entry := range n.Entries {
		table.Content = append(table.Content, scalarYAML(entry.Key, entry.Key), entry.yaml())
	}
	return table
}

// scalarYAML quotes text that would be read back as something else.
func scalarYAML(text string, value any) *yaml.Node {
	scalar := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if _, isText := value.(string); isText {
		scalar.Tag = "!!str"
		// The library cannot read its own blocks where they begin with white space or have unusual line breaks.
		unreadable := strings.TrimLeft(text, " \t\n") != text || strings.ContainsAny(text, "\u0085\u2028\u2029")
		if unreadable || !StaysText(text) || text == "<<" {
			scalar.Style = yaml.DoubleQuotedStyle
		}
	}
	return scalar
}

// Canonical returns the complete spec in a form that ignores what cannot matter, such as the order of settings.
func (s *Spec) Canonical() []byte { return s.root.canonical(nil) }

// Canonical is the like for one part of a spec.
func (n *Node) Canonical() []byte { return n.canonical(nil) }

func (n *Node) canonical(text []byte) []byte {
	if n.readAs != nil {
		return n.readAs.canonical(text)
	}
	switch n.Kind {
	case List:
		text = append(text, '[')
		for _, item := range n.Items {
			text = append(item.canonical(text), ',')
		}
		return append(text, ']')
	case Map:
		entries := n.Entries
		if n.unordered {
			entries = n.SortedEntries()
		}
		text = append(text, '{')
		for _, entry := range entries {
			text = append(strconv.AppendQuote(text, entry.Key), ':')
			text = append(entry.canonical(text), ',')
		}
		return append(text, '}')
	}
	return append(text, eval.Canonical(n.Value)...)
}
