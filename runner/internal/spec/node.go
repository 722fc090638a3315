package spec

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
)

// Node is a piece of a spec, with its aliases expanded, that knows where it was written.
type Node struct {
	diag.Place
	Kind    NodeKind
	Text    string // of a scalar, as written
	Value   any    // of a scalar: an int, a float64, a bool or Text
	Items   []*Node
	Entries []Entry

	Template   *eval.Template   // of a scalar that holds ${…}
	Expression *eval.Expression // of a scalar that is always an expression
	Variables  []string         // of a script: the names that it uses as a shell's variables
	Broken     bool             // its mistake has been reported
	NamesTable bool             // of a sweep's points: they are the rows of an outer table
	Pins       bool             // of a swept parameter's values: it has been set to this one
	Picks      string           // of a line of exclude that xp wrote: the parameter whose new values pick the points

	unordered bool     // a map whose order means nothing
	glob      *globber // of a scalar that calls glob()
	embedded  bool     // of a stage that is a spec: it holds that whole
	readAs    *Node    // of an inner spec: the copy that was read
}

// NodeKind is the shape of a Node.
type NodeKind int

const (
	Null NodeKind = iota
	Scalar
	List
	Map
)

// Entry is one key of a map, with its value.
type Entry struct {
	Key      string
	KeyPlace diag.Place
	*Node
}

// Get returns a map's value for key, or nil.
func (n *Node) Get(key string) *Node {
	if i := n.index(key); i >= 0 {
		return n.Entries[i].Node
	}
	return nil
}

func (n *Node) index(key string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Entries, func(e Entry) bool { return e.Key == key })
}

func (n *Node) set(entry Entry) {
	if i := n.index(entry.Key); i >= 0 {
		n.Entries[i] = entry
	} else {
		n.Entries = append(n.Entries, entry)
	}
}

func (n *Node) remove(key string) {
	n.Entries = slices.DeleteFunc(n.Entries, func(e Entry) bool { return e.Key == key })
}

// ignoreOrder keeps the order of a map's keys out of the spec's hash. The node may be missing.
func (n *Node) ignoreOrder() {
	if n != nil {
		n.unordered = true
	}
}

// ensureMap returns the map at key, which it adds if there is none.
func (n *Node) ensureMap(key string, place diag.Place) *Node {
	if !n.Get(key).Given() {
		n.set(Entry{key, place, &Node{Place: place, Kind: Map}})
	}
	return n.Get(key)
}

// clone returns a copy that shares no node with the original, and has nothing compiled but imports.
func (n *Node) clone() *Node {
	copied := &Node{Place: n.Place, Kind: n.Kind, Text: n.Text, Value: n.Value, embedded: n.embedded}
	if _, imports := n.importName(); imports {
		copied.Template = n.Template
	}
	for _, item := range n.Items {
		copied.Items = append(copied.Items, item.clone())
	}
	for _, entry := range n.Entries {
		copied.Entries = append(copied.Entries, Entry{entry.Key, entry.KeyPlace, entry.clone()})
	}
	return copied
}

// importName returns the name of the import that a scalar stands for, if it does.
func (n *Node) importName() (name string, imports bool) {
	refs := n.Refs()
	if len(refs) != 1 || !strings.HasPrefix(refs[0].Name, importPrefix) {
		return "", false
	}
	return refs[0].Name, true
}

// Keys returns a map's keys in order.
func (n *Node) Keys() []string { return KeysOf(n.Pairs()) }

// KeysOf returns the entries' keys in order.
func KeysOf(entries []Entry) []string {
	var keys []string
	for _, entry := range entries {
		keys = append(keys, entry.Key)
	}
	return keys
}

// Pairs returns a map's entries; a missing node has none.
func (n *Node) Pairs() []Entry {
	if n == nil {
		return nil
	}
	return n.Entries
}

// SortedEntries returns a map's entries in the order of their keys.
func (n *Node) SortedEntries() []Entry {
	entries := slices.Clone(n.Entries)
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return entries
}

// Given reports whether the node is there and not null.
func (n *Node) Given() bool { return n != nil && n.Kind != Null }

// AsList returns a list's items. Any other node that is given stands for a list of one.
func (n *Node) AsList() []*Node {
	switch {
	case !n.Given():
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Walk calls visit for each scalar below the node.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	if n.Kind == Scalar {
		visit(n)
	}
	for _, item := range n.Items {
		item.Walk(visit)
	}
	for _, entry := range n.Entries {
		entry.Walk(visit)
	}
}

// Expressions returns those of a scalar: itself, or each of its ${…}.
func (n *Node) Expressions() []*eval.Expression {
	if n.Expression != nil {
		return []*eval.Expression{n.Expression}
	}
	if n.Template == nil {
		return nil
	}
	var expressions []*eval.Expression
	for _, hole := range n.Template.Holes {
		expressions = append(expressions, hole.Expression)
	}
	return expressions
}

// Refs returns the names that a scalar's expressions read.
func (n *Node) Refs() []eval.Ref {
	var refs []eval.Ref
	for _, expression := range n.Expressions() {
		refs = append(refs, expression.Refs...)
	}
	return refs
}

// Describe names the node's value for a message.
func (n *Node) Describe() string {
	switch n.Kind {
	case List:
		return "a list"
	case Map:
		return "a map"
	}
	return eval.Describe(n.Value)
}

// FromData returns data as a node that stands at place.
func FromData(value any, place diag.Place) *Node {
	if value == nil {
		return &Node{Place: place}
	}
	if eval.Single(value) {
		return &Node{Place: place, Kind: Scalar, Text: eval.Text(value), Value: value}
	}
	if items, isList := value.([]any); isList {
		list := &Node{Place: place, Kind: List}
		for _, item := range items {
			list.Items = append(list.Items, FromData(item, place))
		}
		return list
	}
	table := &Node{Place: place, Kind: Map}
	entries, _ := eval.AsMap(value)
	for key, item := range entries.All() {
		table.Entries = append(table.Entries, Entry{key, place, FromData(item, place)})
	}
	return table
}
