package reads

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Stage is the command for which a set is checked, as the spec has it today. A driver.Launcher is one.
type Stage interface {
	IgnoredPaths() []string
	Mentions(folder string) bool
	Code() (programs, texts []string)
	CanObserve() bool
}

// unobserved marks a set that was inferred only because its xp could not observe, or was told not to.
var unobserved = question{kindUnobserved, "reads"}

// ChangesFor is Changes for a stage: without what it ignores, and with the other reasons not to trust the set.
func (c *Checker) ChangesFor(set *Set, stage Stage) []Change {
	return c.changesFor(set, stage, c.Changes)
}

func (c *Checker) changesFor(set *Set, stage Stage, changesOf func(*Set) []Change) []Change {
	changes := changesOf(set)
	if ignore := stage.IgnoredPaths(); len(changes) > 0 && len(ignore) > 0 {
		type key struct {
			set    *Set
			ignore string
		}
		narrow := func() *Set { return c.ignoring(set, ignore) }
		changes = changesOf(c.narrowed.get(key{set, strings.Join(ignore, "\x00")}, narrow))
	}
	return slices.Concat(changes, c.outdatedTerms(set, stage), c.brokenPaths(set, stage))
}

// outdatedTerms finds the reasons why a new run would record reads that the set lacks.
func (c *Checker) outdatedTerms(set *Set, stage Stage) (changes []Change) {
	for _, r := range set.terms() {
		switch {
		case r.kind == kindIgnore && !c.stillIgnores(stage, set, r.subject):
			changes = append(changes, Change{display(r.subject), "is no longer under ignore", []string{r.subject}})
		case r.kind == kindUnobserved && c.observing && stage.CanObserve():
			const what = "was only inferred, and can be observed here"
			changes = append(changes, Change{"what it read", what, []string{r.subject}})
		}
	}
	return changes
}

// terms returns the lines that say under which terms the set was recorded. They come last.
func (s *Set) terms() []read {
	start := len(s.reads)
	for start > 0 && (s.reads[start-1].kind == kindIgnore || s.reads[start-1].kind == kindUnobserved) {
		start--
	}
	return s.reads[start:]
}

func (c *Checker) stillIgnores(stage Stage, set *Set, subject string) bool {
	here := c.rootsFor(set).locate(subject)
	then := set.roots.locate(subject)
	return slices.ContainsFunc(stage.IgnoredPaths(), func(text string) bool {
		pattern := c.absolute(text)
		return within(here, pattern) || within(then, pattern)
	})
}

// brokenPaths finds the roots that have moved although the stage spells out where they were.
// Its reads there would be checked at the new place, where the command does not look.
func (c *Checker) brokenPaths(set *Set, stage Stage) (changes []Change) {
	for _, name := range rootNames {
		was := set.roots[name]
		moved := was != "" && c.roots[name] != "" && c.roots[name] != was
		if moved && stampOf(was, true).form == formMissing && stage.Mentions(was) {
			changes = append(changes, Change{Path: filepath.ToSlash(was), What: "is gone, and the command names it"})
		}
	}
	return changes
}

// ignoring returns the set as it would have been recorded under `ignore`. A hash cannot be taken apart, so a tree or
// a long listing that holds an ignored path then differs.
func (c *Checker) ignoring(set *Set, ignore []string) *Set {
	narrowed := &Set{method: set.method, roots: maps.Clone(set.roots)}
	var ignored patterns
	for _, text := range ignore {
		pattern := c.absolute(text)
		ignored = append(ignored, patternsOf(pattern)...)
		narrowed.reads = append(narrowed.reads, read{kind: kindIgnore, subject: filepath.ToSlash(pattern)})
	}
	here := c.rootsFor(set)
	for _, r := range set.reads {
		path := here.locate(r.subject)
		if r.kind.hasPath() && ignored.match(path) {
			continue
		}
		if r.kind == kindFolder && isListing(r.state) {
			isIgnored := func(name string) bool { return ignored.match(child(path, name)) }
			r.state = listingState(slices.DeleteFunc(entriesOf(r.state), isIgnored))
		}
		narrowed.reads = append(narrowed.reads, r)
	}
	return narrowed
}
