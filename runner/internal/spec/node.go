package spec

import (
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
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
	Broken     bool             // its mistake has been reported

	unordered bool // a map whose order means nothing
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

// Describe names the node's value for a message.
func (n *Node) Describe() string {
	return eval.Describe([]any{nil, n.Value, []any{}, map[string]any{}}[n.Kind])
}

// ErrReported stands for a mistake that is already in the list, so that what follows from it is not reported too.
var ErrReported = errors.New("the spec has another mistake")

// Eval returns the node as plain data, with its ${…} filled in.
func (n *Node) Eval(scope eval.Scope) (any, error) { return n.eval(scope, new(int)) }

// eval adds to filled the items that ${…} gave.
func (n *Node) eval(scope eval.Scope, filled *int) (value any, err error) {
	switch {
	case n.Broken:
		return nil, ErrReported
	case n.Template != nil:
		value, err = n.Template.Eval(scope)
		count, _ := eval.Items(value) // the template has kept to the limits
		if *filled += count; err == nil && *filled > eval.MaxItems {
			value, err = nil, eval.ErrTooManyItems
		}
		return value, n.Locate(err)
	case n.Kind == List:
		list := make([]any, len(n.Items))
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = n.Items[i].eval(scope, filled)
		}
		return list, err
	case n.Kind == Map:
		table := make(map[string]any, len(n.Entries))
		for i := 0; i < len(n.Entries) && err == nil; i++ {
			table[n.Entries[i].Key], err = n.Entries[i].eval(scope, filled)
		}
		return table, err
	}
	return n.Value, nil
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
	filled.Items, filled.Entries = slices.Clone(n.Items), slices.Clone(n.Entries)
	for i := 0; i < len(n.Items) && err == nil; i++ {
		filled.Items[i], err = n.Items[i].Filled(scope)
	}
	for i := 0; i < len(n.Entries) && err == nil; i++ {
		filled.Entries[i].Node, err = n.Entries[i].Filled(scope)
	}
	return filled, err
}

// FromData returns plain data as a node that stands at place.
func FromData(value any, place diag.Place) *Node {
	n := &Node{Place: place}
	switch v := value.(type) {
	case nil:
	case []any:
		n.Kind = List
		for _, item := range v {
			n.Items = append(n.Items, FromData(item, place))
		}
	case map[string]any:
		n.Kind = Map
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.Entries = append(n.Entries, Entry{key, place, FromData(v[key], place)})
		}
	default:
		n.Kind, n.Text, n.Value = Scalar, stages.FormatCell(value), value
	}
	return n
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
	for place := n.Place; place.Line <= n.Line+strings.Count(head, "\n")+1; place.Line, place.Column = place.Line+1, 1 {
		source := []rune(place.Text())
		rest := string(source[min(max(place.Column-1, 0), len(source)):])
		if i := strings.Index(rest, line); i >= 0 {
			place.Column += utf8.RuneCountInString(rest[:i] + head[start:])
			return place
		}
	}
	return n.Place
}

var decimal = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// plainScalar types a scalar that has no quotes. Unlike yaml.v3 it knows no octal and no dates.
func plainScalar(text string, place diag.Place) *Node {
	n := &Node{Place: place, Kind: Scalar, Text: text, Value: text}
	switch text {
	case "", "~", "null", "Null", "NULL":
		return &Node{Place: place}
	case "true", "True", "TRUE", "false", "False", "FALSE":
		n.Value = strings.EqualFold(text, "true")
	}
	if decimal.MatchString(text) {
		digits := strings.ReplaceAll(text, "_", "")
		if whole, err := strconv.Atoi(digits); err == nil {
			n.Value = whole
		} else if number, _ := strconv.ParseFloat(digits, 64); !math.IsInf(number, 0) && strings.ContainsAny(text, ".eE") {
			n.Value = eval.Whole(number)
		}
	}
	return n
}

// StaysText reports whether text, written without quotes, is read as that text and not as a number, a truth value or null.
func StaysText(text string) bool { return plainScalar(text, diag.Place{}).Value == text }
