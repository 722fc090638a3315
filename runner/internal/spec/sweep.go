package spec

import (
	"slices"
	"strings"
)

// Sweep is the sweep section as it was written, or one member of a union. The zero Sweep is a spec with one point.
type Sweep struct {
	Axes    []Axis // in the spec's order, but with the replicates last
	Exclude []*Node
	Names   []string // the parameters whose names are written in it, and not computed

	Goal          Entry // minimize or maximize, with the name of a metric; its Node is nil if there is neither
	AllowFailures *Node
}

// Axis is a part of a sweep that gives parameters values: a grid, zip, points, random, search, union or replicates.
type Axis struct {
	Entry
	Members []Sweep // of a union
}

var (
	// MemberKeys lists what a member of a union may have, and SweepKeys what a sweep may.
	MemberKeys = []string{"grid", "zip", "points", "random", "search", "union", "exclude"}
	SweepKeys  = slices.Concat(MemberKeys, []string{"replicates", "minimize", "maximize", "allow_failures"})

	// ownSettings has the keys of random and search that are not parameters.
	ownSettings = map[string][]string{"random": {"count", "seed"}, "search": {"count", "seed", "parallel"}}
)

// RangedParams returns the parameters of a random or search section. They are written beside its settings, or under
// params. A parameter that has the name of a setting, such as count or seed, must be under params.
func RangedParams(section Entry) []Entry {
	var params []Entry
	for _, entry := range section.Pairs() {
		if entry.Key == "params" {
			params = append(params, entry.Entries...)
		} else if !slices.Contains(ownSettings[section.Key], entry.Key) {
			params = append(params, entry)
		}
	}
	return params
}

// sweepParts returns a sweep, and the members of its unions at any depth.
func sweepParts(sweep *Node) []*Node {
	parts := []*Node{sweep}
	for _, member := range sweep.Get("union").AsList() {
		parts = append(parts, sweepParts(member)...)
	}
	return parts
}

// sweptEntries returns the parameters whose names are written in a sweep, and not computed.
func sweptEntries(sweep *Node) (entries []Entry) {
	for _, part := range sweepParts(sweep) {
		for _, section := range part.Pairs() {
			switch section.Key {
			case "grid", "zip", "replicates":
				entries = append(entries, section.Entries...)
			case "points":
				for _, point := range section.AsList() {
					entries = append(entries, point.Entries...)
				}
			case "random", "search":
				entries = append(entries, RangedParams(section)...)
			}
		}
	}
	return entries
}

func sweptNames(sweep *Node) []string {
	names := KeysOf(sweptEntries(sweep))
	slices.Sort(names)
	return slices.Compact(names)
}

// RootOf returns the parameter of which a swept name, such as hp.depth, is a key or the whole.
func RootOf(swept string) string {
	root, _, _ := strings.Cut(swept, ".")
	return root
}

// Nodes returns all in the sweep that may read a parameter.
func (s Sweep) Nodes() []*Node {
	nodes := append(slices.Clone(s.Exclude), s.AllowFailures)
	for _, axis := range s.Axes {
		nodes = append(nodes, axis.Node)
	}
	return nodes
}

// Exclusions returns the lines of exclude, with those of the members of unions.
func (s Sweep) Exclusions() []*Node {
	lines := slices.Clone(s.Exclude)
	for _, axis := range s.Axes {
		for _, member := range axis.Members {
			lines = append(lines, member.Exclusions()...)
		}
	}
	return lines
}

func (r reader) sweep(section *Node, params []string) Sweep {
	sweep := r.sweepPart(section, params, SweepKeys)
	sweep.Names = sweptNames(section)
	for _, entry := range sweptEntries(section) {
		if slices.Contains(strings.Split(entry.Key, "."), "") {
			r.mistakes.Put(entry.KeyPlace.Errorf("%q cannot name a parameter, or a key of one", entry.Key))
		}
		root := RootOf(entry.Key)
		if root != entry.Key && !slices.Contains(params, root) && r.spec.root.Get("stages").Get(root) != nil {
			r.mistakes.Put(entry.KeyPlace.Errorf("a sweep sets parameters, and %s is a stage's setting", entry.Key).
				WithHint("declare one under params, use it there as ${name}, and sweep that"))
		}
		entry.Key = root
		r.checkColumnName(entry, "parameter")
	}
	return sweep
}

func (r reader) sweepPart(section *Node, params, keys []string) (sweep Sweep) {
	for _, entry := range section.Pairs() {
		switch {
		case slices.Contains(keys, entry.Key):
		case slices.Contains(SweepKeys, entry.Key):
			r.mistakes.Put(entry.KeyPlace.Errorf("%s holds for the whole sweep", entry.Key).
				WithHint("write it beside `union`"))
		case entry.Kind != Map && slices.Contains(params, RootOf(entry.Key)):
			r.mistakes.Put(entry.KeyPlace.Errorf("a sweep does not list parameters itself").
				WithHint("put %s under `grid:`", entry.Key))
		}
	}
	r.onlyKeys(section, keys, "kind of sweep")
	var replicates []Axis
	for _, entry := range r.entries(section, "sweep") {
		if !entry.Given() || !slices.Contains(keys, entry.Key) {
			continue
		}
		switch entry.Key {
		case "exclude":
			for _, line := range entry.AsList() {
				sweep.Exclude = append(sweep.Exclude, r.expression(line))
			}
		case "minimize", "maximize":
			r.goal(entry, &sweep)
		case "allow_failures":
			sweep.AllowFailures = r.templates(entry.Node)
		case "union":
			sweep.Axes = append(sweep.Axes, r.union(entry, params))
		case "replicates":
			replicates = append(replicates, r.axis(entry))
		default:
			sweep.Axes = append(sweep.Axes, r.axis(entry))
		}
	}
	sweep.Axes = append(sweep.Axes, replicates...)
	return sweep
}

func (r reader) axis(entry Entry) Axis {
	if entry.Key != "points" {
		r.entries(entry.Node, entry.Key)
	}
	r.templates(entry.Node)
	return Axis{Entry: entry}
}

func (r reader) union(entry Entry, params []string) Axis {
	axis := Axis{Entry: entry}
	if entry.Kind != List || len(entry.Items) == 0 {
		r.mistakes.Put(entry.Errorf("union takes a list of sweeps").WithHint("begin each with a dash: `- grid: {…}`"))
	}
	for _, member := range entry.AsList() {
		axis.Members = append(axis.Members, r.sweepPart(member, params, MemberKeys))
	}
	return axis
}

func (r reader) goal(entry Entry, sweep *Sweep) {
	switch {
	case sweep.Goal.Node != nil:
		r.mistakes.Put(entry.KeyPlace.Errorf("a sweep can minimize or maximize, not both").
			WithHint("make one metric of the two"))
	case entry.Kind != Scalar:
		r.mistakes.Put(entry.Errorf("%s names one metric, not %s", entry.Key, entry.Describe()))
	default:
		sweep.Goal = entry
	}
}
