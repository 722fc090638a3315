package spec

import (
	"slices"
	"strings"
)

// Sweep is the sweep section as it was written. The zero Sweep is a spec with one point.
type Sweep struct {
	Axes    []Entry // grid, zip, points and random, in the spec's order
	Exclude []*Node
	Names   []string // the parameters that it names in so many words
}

var (
	// SweepKeys lists what a sweep may have.
	SweepKeys = []string{"grid", "zip", "points", "random", "exclude"}
	// randomSettings are the keys of random that are not parameters.
	randomSettings = []string{"count", "seed"}
)

// RandomParams returns the parameters of a sweep's random section. One that is called count or seed
// stands under params, where the others may stand too.
func RandomParams(random *Node) []Entry {
	var params []Entry
	for _, entry := range random.Pairs() {
		if entry.Key == "params" {
			params = append(params, entry.Entries...)
		} else if !slices.Contains(randomSettings, entry.Key) {
			params = append(params, entry)
		}
	}
	return params
}

// sweptEntries returns the parameters that a sweep names in so many words.
func sweptEntries(sweep *Node) []Entry {
	entries := slices.Concat(sweep.Get("grid").Pairs(), sweep.Get("zip").Pairs())
	for _, point := range sweep.Get("points").AsList() {
		entries = append(entries, point.Entries...)
	}
	return append(entries, RandomParams(sweep.Get("random"))...)
}

func sweptNames(sweep *Node) []string {
	names := (&Node{Entries: sweptEntries(sweep)}).Keys()
	slices.Sort(names)
	return slices.Compact(names)
}

func (r reader) sweep(section *Node, params []string) Sweep {
	sweep := Sweep{Names: sweptNames(section)}
	for _, entry := range section.Pairs() {
		if !slices.Contains(SweepKeys, entry.Key) && entry.Kind != Map && slices.Contains(params, entry.Key) {
			r.mistakes.Put(entry.KeyPlace.Errorf("a sweep does not list parameters itself").
				WithHint("put %s under `grid:`", entry.Key))
		}
	}
	r.onlyKeys(section, SweepKeys, "kind of sweep")
	for _, entry := range r.entries(section, "sweep") {
		switch {
		case !entry.Given() || !slices.Contains(SweepKeys, entry.Key):
		case entry.Key == "exclude":
			for _, line := range entry.AsList() {
				sweep.Exclude = append(sweep.Exclude, r.expression(line))
			}
		default:
			if entry.Key != "points" {
				r.entries(entry.Node, entry.Key)
			}
			r.templates(entry.Node)
			sweep.Axes = append(sweep.Axes, entry)
		}
	}
	for _, entry := range sweptEntries(section) {
		if strings.Contains(entry.Key, ".") {
			r.mistakes.Put(entry.KeyPlace.Errorf("a sweep sets whole parameters, and %s is none", entry.Key).
				WithHint("declare one under params, use it there as ${name}, and sweep that"))
		}
		r.column(entry, "parameter")
	}
	return sweep
}
