package spec

import (
	"slices"
	"strings"
)

// Expectation is one line of expect, with the conditions of the {if, that} blocks around it.
type Expectation struct {
	If   []*Node // outermost first
	That *Node
}

// Text returns the expectation for people, after its conditions.
func (e Expectation) Text() string {
	var text strings.Builder
	for _, condition := range e.If {
		text.WriteString("if " + strings.TrimSpace(condition.Text) + ": ")
	}
	return text.String() + strings.TrimSpace(e.That.Text)
}

// Expressions returns the conditions, and then the expectation itself.
func (e Expectation) Expressions() []*Node {
	return append(slices.Clone(e.If), e.That)
}

// expectations reads one expectation or a list of them, which apply where all conditions hold.
func (r reader) expectations(node *Node, conditions []*Node) []Expectation {
	var list []Expectation
	for _, item := range node.AsList() {
		if item.Get("if") == nil && item.Get("that") == nil {
			list = append(list, Expectation{If: conditions, That: r.expression(item)})
		} else {
			list = append(list, r.conditional(item, conditions)...)
		}
	}
	return list
}

// conditional reads {if: CONDITION, that: …}.
func (r reader) conditional(block *Node, outer []*Node) []Expectation {
	block.unordered = true
	r.onlyKeys(block, []string{"if", "that"}, "part of an expectation")
	if !block.Get("if").Given() || !block.Get("that").Given() {
		r.mistakes.Put(block.Errorf("an expectation with a condition needs both `if` and `that`").
			WithHint("write {if: size == 10, that: best > 100}"))
		return nil
	}
	conditions := append(slices.Clone(outer), r.expression(block.Get("if")))
	return r.expectations(block.Get("that"), conditions)
}
