package spec

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
)

// This file evaluates nodes, and places the errors of their expressions in the spec.

// ErrReported stands for a mistake that is already in the list, so that what follows from it is not reported too.
var ErrReported = errors.New("the spec has another mistake")

// Eval returns the node as data, with its ${…} filled in.
func (n *Node) Eval(scope eval.Scope) (any, error) { return n.eval(scope, new(int)) }

// eval adds to itemCount the number of items that each ${…} gives, so that the limit holds for all of them together.
func (n *Node) eval(scope eval.Scope, itemCount *int) (any, error) {
	switch {
	case n.Broken:
		return nil, ErrReported
	case n.Template != nil:
		return n.evalTemplate(scope, itemCount)
	case n.Kind == List:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			value, err := item.eval(scope, itemCount)
			if err != nil {
				return nil, err
			}
			list[i] = value
		}
		return list, nil
	case n.Kind == Map:
		var entries eval.Map
		for _, entry := range n.Entries {
			value, err := entry.eval(scope, itemCount)
			if err != nil {
				return nil, err
			}
			entries.Set(entry.Key, value)
		}
		return entries, nil
	}
	return n.Value, nil
}

func (n *Node) evalTemplate(scope eval.Scope, itemCount *int) (any, error) {
	value, err := n.Template.Eval(n.WithGlob(scope))
	if err != nil {
		return nil, n.Locate(err)
	}
	count, _ := eval.Items(value) // the template has kept to the limits
	*itemCount += count
	if *itemCount > eval.MaxItems {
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
	filled.Entries = slices.Clone(n.Entries)
	for i, item := range n.Items {
		filled.Items[i], err = item.Filled(scope)
		if err != nil {
			return filled, err
		}
	}
	for i, entry := range n.Entries {
		filled.Entries[i].Node, err = entry.Filled(scope)
		if err != nil {
			return filled, err
		}
	}
	return filled, nil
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
