package compare

import (
	"slices"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
)

// changes lists the labels whose values differ.
func changes[T any](before, after results.Pairs[T], same func(a, b any) bool) []diff.Change {
	found := []diff.Change{}
	addIfChanged := func(change diff.Change) {
		if !same(change.Before, change.After) {
			found = append(found, change)
		}
	}
	for _, pair := range after {
		change := diff.Change{Name: pair.Label, After: pair.Value}
		if was, had := before.Get(pair.Label); had {
			change.Before = was
		}
		addIfChanged(change)
	}
	for _, pair := range before {
		if _, stays := after.Get(pair.Label); !stays {
			addIfChanged(diff.Change{Name: pair.Label, Before: pair.Value})
		}
	}
	return found
}

// identical tells 1 from 1.0, as a program that is handed them may.
func identical(a, b any) bool {
	if hash, isHash := a.(digest.Hash); isHash {
		return b == hash
	}
	return eval.Canonical(a) == eval.Canonical(b)
}

// Reasons lists the facts in which two runs' keys differ. paths, from the later manifest, gives files their names.
func Reasons(before, after *results.Computation, paths []results.Path) []string {
	return reasons(before, after, paths, true)
}

// reasons leaves out the outputs of other stages unless withInputs is set.
func reasons(before, after *results.Computation, paths []results.Path, withInputs bool) (found []string) {
	if before.Use != after.Use {
		return []string{diff.Change{Name: "use", Before: before.Use, After: after.Use}.String()}
	}
	settings := changes(before.Settings, after.Settings, identical)
	for _, change := range slices.Concat(settings, changes(before.Params, after.Params, identical)) {
		found = append(found, change.String())
	}
	for _, change := range changes(before.Inputs, after.Inputs, identical) {
		path := slices.IndexFunc(paths, func(p results.Path) bool { return change.After == p.Hash })
		switch {
		case slices.ContainsFunc(settings, func(c diff.Change) bool { return c.Name == change.Name }):
			// It names another file, which has been said.
		case change.Before == nil:
			found = append(found, change.Name+" added")
		case change.After == nil:
			found = append(found, change.Name+" removed")
		case path >= 0:
			found = append(found, paths[path].Written+" changed")
		case withInputs:
			found = append(found, "the input "+change.Name+" changed")
		}
	}
	for _, change := range changes(before.Identity, after.Identity, identical) {
		if change.Name == results.BinaryFact {
			found = append(found, "xp itself changed")
		} else {
			found = append(found, change.String())
		}
	}
	if found == nil && withInputs && before.Key != after.Key {
		return []string{"other outputs are asked of it"}
	}
	return found
}

// maxReasons keeps a sweep, whose points may each have their own, from listing them all.
const maxReasons = 6

// addNew appends the items that a list of reasons lacks.
func addNew(list []string, items ...string) []string {
	for _, item := range items {
		switch {
		case slices.Contains(list, item):
		case len(list) < maxReasons:
			list = append(list, item)
		case len(list) == maxReasons:
			list = append(list, "…")
		}
	}
	return list
}
