package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
)

// This file applies --set to a sweep that has a union. One member's settings make no sense for another, so a new
// value must not carry them across: `model=svm` picks members, and `hp.C=1` stays in those that have that key.

// unionMember is a member of a union, as one parameter sees it.
type unionMember struct {
	*Node
	values []any // that the parameter has in it; none if it is a key that the member's map lacks
	sweeps bool  // the member gives those values, which are otherwise the default
	ranged bool  // it also draws values from a range
}

func (m unionMember) lacksIt() bool { return !m.sweeps && len(m.values) == 0 }

// setInUnion gives new values, of which entry has the list, to a parameter in which a union's members differ.
// It reports false if there is no such union, and the parameter is to be set for the whole sweep.
func setInUnion(root *Node, entry Entry) (done bool, err error) {
	sweep := root.Get("sweep")
	someLackIt := false
	picks := false
	for _, part := range sweepParts(sweep) {
		members := sweepingUnion(root, part, entry.Key)
		someLackIt = someLackIt || slices.ContainsFunc(members, unionMember.lacksIt)
		picks = picks || namesFamilies(members)
	}
	switch {
	case someLackIt:
		setWhereSwept(root, sweep, entry)
		return true, nil
	case picks:
		return true, pickMembers(root, sweepingUnion(root, sweep, entry.Key), entry)
	}
	return false, nil
}

// setWhereSwept sets a key in the members that sweep it, at any depth.
func setWhereSwept(root, sweep *Node, entry Entry) {
	members := sweepingUnion(root, sweep, entry.Key)
	if members == nil {
		setInGrid(sweep, entry)
	}
	for _, member := range members {
		if member.sweeps {
			setWhereSwept(root, member.Node, entry)
		}
	}
}

// sweepingUnion returns the members of a sweep's union, or nil if none of them sweeps the parameter.
func sweepingUnion(root, sweep *Node, name string) []unionMember {
	var members []unionMember
	for _, node := range sweep.Get("union").AsList() {
		members = append(members, newUnionMember(root, node, name))
	}
	if !slices.ContainsFunc(members, func(m unionMember) bool { return m.sweeps }) {
		return nil
	}
	return members
}

func newUnionMember(root, node *Node, name string) unionMember {
	member := unionMember{Node: node}
	lists := []*Node{node.Get("grid").Get(name), node.Get("zip").Get(name)}
	for _, section := range node.Pairs() {
		if section.Key == "random" || section.Key == "search" {
			params := &Node{Kind: Map, Entries: RangedParams(section)}
			options := params.Get(name).Get("choice")
			lists = append(lists, options)
			member.ranged = member.ranged || params.Get(name) != nil && options == nil
		}
	}
	for _, list := range lists {
		if list.Given() {
			member.values = append(member.values, asValues(defaultValue(root, list))...)
		}
	}
	for _, inner := range sweepingUnion(root, node, name) {
		member.values = append(member.values, inner.values...)
		member.ranged = member.ranged || inner.ranged
	}
	points := node.Get("points").AsList()
	statingPoints := 0
	for _, point := range points {
		if value := point.Get(name); value != nil {
			member.values = append(member.values, defaultValue(root, value))
			statingPoints++
		}
	}

	member.sweeps = len(member.values) > 0 || member.ranged
	usesDefault := !member.sweeps || 0 < statingPoints && statingPoints < len(points)
	if declared := declarationOf(root, name); usesDefault && declared != nil {
		member.values = append(member.values, defaultValue(root, declared))
	}
	return member
}

// declarationOf returns the default of a parameter, or of a key of one, or nil.
func declarationOf(root *Node, name string) *Node {
	node := root.Get("params")
	for key := range strings.SplitSeq(name, ".") {
		node = node.Get(key)
	}
	return node
}

// asValues lets a single value stand for a list of one.
func asValues(value any) []any {
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

// namesFamilies reports whether a parameter says what its members are, as `model` does. The members must differ in it,
// and either its values are all text, or each member states just one.
func namesFamilies(members []unionMember) bool {
	differs := false
	allText := true
	oneEach := true
	for _, member := range members {
		if member.ranged {
			return false
		}
		own := distinctValues(member.values)
		differs = differs || !slices.Equal(own, distinctValues(members[0].values))
		allText = allText && !slices.ContainsFunc(member.values, isNotText)
		oneEach = oneEach && member.sweeps && len(own) == 1
	}
	return differs && (allText || oneEach)
}

func isNotText(value any) bool {
	_, isText := value.(string)
	return !isText
}

// distinctValues returns the values as they are written in an expression, sorted.
func distinctValues(values []any) []string {
	var texts []string
	for _, value := range values {
		texts = append(texts, eval.Canonical(value))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// pickMembers keeps the points of the union at which the parameter has one of the new values.
func pickMembers(root *Node, members []unionMember, entry Entry) error {
	if list, isImported := importedValues(entry.Node); isImported {
		excludeOthers(root.Get("sweep"), entry, list)
		return nil
	}
	wanted := asValues(defaultValue(root, entry.Node))
	var known []any
	for _, member := range members {
		known = append(known, member.values...)
	}
	for _, value := range wanted {
		if !hasValue(known, value) {
			return entry.Errorf("no member of the union has %s as its %s", eval.Canonical(value), entry.Key).
				WithHint("%s picks among the members, which have %s; for another, add a member with its own settings",
					entry.Key, strings.Join(distinctValues(known), ", "))
		}
	}

	var kept []*Node
	for _, member := range members {
		isOthers := func(value any) bool { return !hasValue(member.values, value) }
		own := slices.DeleteFunc(slices.Clone(wanted), isOthers)
		if len(own) > 0 {
			member.narrow(entry, own)
			kept = append(kept, member.Node)
		}
	}
	root.Get("sweep").Get("union").Items = kept
	return nil
}

func hasValue(values []any, wanted any) bool {
	text := eval.Canonical(wanted)
	return slices.ContainsFunc(values, func(value any) bool { return eval.Canonical(value) == text })
}

// narrow leaves the member only some of its values.
func (m unionMember) narrow(entry Entry, values []any) {
	tiedToOthers := m.Get("zip").Get(entry.Key) != nil || m.Get("points") != nil || m.Get("union") != nil
	switch {
	case !m.sweeps: // so that the parameter stays among the swept ones
		setInGrid(m.Node, Entry{entry.Key, entry.KeyPlace, FromData(values, entry.Place)})
	case len(distinctValues(values)) == len(distinctValues(m.values)):
	case tiedToOthers:
		excludeOthers(m.Node, entry, eval.Canonical(values))
	default:
		setInGrid(m.Node, Entry{entry.Key, entry.KeyPlace, FromData(values, entry.Place)})
	}
}

// importedValues returns an expression for a list of values of which some come from an outer spec.
// Those are known only at the outer spec's points.
func importedValues(list *Node) (expression string, isImported bool) {
	var items []string
	for _, item := range list.AsList() {
		if name, imports := item.importName(); imports {
			items = append(items, name)
			isImported = true
		} else {
			items = append(items, eval.Canonical(item.Value))
		}
	}
	if list.Kind != List {
		return items[0], isImported
	}
	return "[" + strings.Join(items, ", ") + "]", isImported
}

// excludeOthers makes a sweep leave out the points at which a parameter is not in a list, which is an expression.
func excludeOthers(sweep *Node, entry Entry, list string) {
	line := FromData(fmt.Sprintf("%s not in %s", entry.Key, list), entry.Place)
	line.Picks = entry.Key
	lines := append(slices.Clone(sweep.Get("exclude").AsList()), line)
	sweep.set(Entry{"exclude", entry.Place, &Node{Place: entry.Place, Kind: List, Items: lines}})
}
