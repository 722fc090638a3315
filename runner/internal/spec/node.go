package spec

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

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

	unordered bool     // a map whose order means nothing
	glob      *globber // of a scalar that calls glob()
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

// clone returns a copy that shares no node with the original, and has nothing compiled but imports.
func (n *Node) clone() *Node {
	copied := &Node{Place: n.Place, Kind: n.Kind, Text: n.Text, Value: n.Value}
	if refs := n.Refs(); len(refs) == 1 && strings.HasPrefix(refs[0].Name, importPrefix) {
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

// Keys returns a map's keys in order.
func (n *Node) Keys() []string {
	var keys []string
	for _, entry := range n.Pairs() {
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
	return slices.SortedFunc(slices.Values(n.Entries), func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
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

// ErrReported stands for a mistake that is already in the list, so that what follows from it is not reported too.
var ErrReported = errors.New("the spec has another mistake")

// Eval returns the node as data, with its ${…} filled in.
func (n *Node) Eval(scope eval.Scope) (any, error) { return n.eval(scope, new(int)) }

// eval adds to filled the items that ${…} gave.
func (n *Node) eval(scope eval.Scope, filled *int) (any, error) {
	switch {
	case n.Broken:
		return nil, ErrReported
	case n.Template != nil:
		return n.evalTemplate(scope, filled)
	case n.Kind == List:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			value, err := item.eval(scope, filled)
			if err != nil {
				return nil, err
			}
			list[i] = value
		}
		return list, nil
	case n.Kind == Map:
		var entries eval.Map
		for _, entry := range n.Entries {
			value, err := entry.eval(scope, filled)
			if err != nil {
				return nil, err
			}
			entries.Set(entry.Key, value)
		}
		return entries, nil
	}
	return n.Value, nil
}

func (n *Node) evalTemplate(scope eval.Scope, filled *int) (any, error) {
	if n.glob != nil {
		scope = n.glob.scope(scope, n.Source.Dir)
	}
	value, err := n.Template.Eval(scope)
	if err != nil {
		return nil, n.Locate(err)
	}
	count, _ := eval.Items(value) // the template has kept to the limits
	*filled += count
	if *filled > eval.MaxItems {
		return nil, n.Locate(eval.ErrTooManyItems)
	}
	return value, nil
}

// Filled returns a copy of the node with its ${…} filled in, and each part in its place. A missing node gives null.
func (n *Node) Filled(scope eval.Scope) (filled *Node, err error) {
	if n == nil {
		return new(Node), nil
	}
	if n.Template != nil || n.Broken {
		value, err := n.Eval(scope)
		return FromData(value, n.Place), err
	}
	filled = new(*n)
	filled.Items = slices.Clone(n.Items)
	for i := 0; i < len(n.Items) && err == nil; i++ {
		filled.Items[i], err = n.Items[i].Filled(scope)
	}
	filled.Entries = slices.Clone(n.Entries)
	for i := 0; i < len(n.Entries) && err == nil; i++ {
		filled.Entries[i].Node, err = n.Entries[i].Filled(scope)
	}
	return filled, err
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

// Locate places an error from one of the node's expressions in the spec. An error that a scope raised about
// something else, such as another parameter's mistake, comes back as it is.
func (n *Node) Locate(err error) error {
	if err == nil || errors.Is(err, ErrReported) {
		return err
	}
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		return placed
	}
	if own, ok := errors.AsType[*eval.Error](err); ok {
		return &diag.Error{Place: n.at(own.Offset), Message: own.Message, Hint: own.Hint, Cause: err}
	}
	return n.Wrap(err)
}

// at returns the place of a character of a scalar's text, or of the scalar where quoting or folding hides that.
func (n *Node) at(offset int) diag.Place {
	text := []rune(n.Text)
	head := string(text[:min(offset, len(text))])
	start := strings.LastIndexByte(head, '\n') + 1
	line, _, _ := strings.Cut(n.Text[start:], "\n")
	// A block of text begins on the line after its | or >.
	lastLine := n.Line + strings.Count(head, "\n") + 1
	for place := n.Place; place.Line <= lastLine; place.Line++ {
		source := []rune(place.Text())
		rest := string(source[min(max(place.Column-1, 0), len(source)):])
		if i := strings.Index(rest, line); i >= 0 {
			place.Column += utf8.RuneCountInString(rest[:i] + head[start:])
			return place
		}
		place.Column = 1
	}
	return n.Place
}

var decimal = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// plainScalar returns the node for a scalar that has no quotes.
func plainScalar(text string, place diag.Place) *Node {
	value := plainValue(text)
	if value == nil {
		return &Node{Place: place}
	}
	return &Node{Place: place, Kind: Scalar, Text: text, Value: value}
}

// plainValue types a scalar that has no quotes. Unlike yaml.v3 it knows no octal and no dates.
func plainValue(text string) any {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if decimal.MatchString(text) {
		if number, ok := eval.ParseNumber(strings.ReplaceAll(text, "_", "")); ok {
			return number
		}
	}
	return text
}

// StaysText reports whether text without quotes is read as that text, and not as a number, a truth value or null.
func StaysText(text string) bool { return plainValue(text) == text }
