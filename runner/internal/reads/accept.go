package reads

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// This file makes the set of reads for a result that the user accepts in spite of changes. The command does not run, so
// nothing shows what it would read now. Each change adds what it may have brought in, or a later edit of that would
// go unnoticed.

// AcceptedSet returns a set that holds here and now: the same reads, and those that their changes lead to.
func (c *Checker) AcceptedSet(set *Set, stage Stage) *Set {
	type key struct {
		set   *Set
		stage string
	}
	// Most points of a sweep have the same set.
	programs, texts := stage.Code()
	described := strings.Join(slices.Concat(programs, texts, stage.IgnoredPaths()), "\x00")
	return c.accepted.get(key{set, textState(described)}, func() *Set {
		return c.accept(set.Without(c.outdatedTerms(set, stage)), programs, texts)
	})
}

func (c *Checker) accept(set *Set, programs, texts []string) *Set {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := &Set{method: set.method, roots: c.rootsFor(set), reads: slices.Clone(set.reads)}
	c.refresh(now)
	added := broughtIn{checker: c, was: set, roots: now.roots, asked: map[question]string{}}
	for i, r := range set.reads {
		if state := now.reads[i].state; state != r.state {
			added.follow(r, state)
		}
	}
	added.addCode(programs, texts)

	extra := c.setOf(set.method, readsOf(added.asked))
	maps.Copy(now.roots, extra.roots)
	now.reads = append(now.reads, extra.reads...)
	slices.SortStableFunc(now.reads, compareReads)
	now.reads = slices.CompactFunc(now.reads, func(a, b read) bool { return a.question() == b.question() })
	c.refresh(now)
	return now
}

// refresh gives a new set's reads the states that they have now.
func (c *Checker) refresh(set *Set) {
	// A module that has gone is no longer among those that are sought, which can alter other folders' states.
	for range 2 {
		for i, state := range c.survey.answer(set.reads, set.roots) {
			set.reads[i].state = state
		}
	}
}

// broughtIn collects what the changes of a set lead to.
type broughtIn struct {
	checker *Checker
	was     *Set
	roots   roots // where those of the set are here
	asked   map[question]string

	scripts        []string // the files that are changed or new, and may be scripts
	gone           []string // the files that are no longer there
	newEnvironment bool     // the libraries may now lie elsewhere
}

func (b *broughtIn) ask(asked kind, path string) {
	if b.isWatchable(path) {
		b.asked[question{asked, path}] = ""
	}
}

func (b *broughtIn) isWatchable(path string) bool {
	return !b.checker.leavesOut(path, nil) && !isLive(path) && !holdsSecret(path, b.checker.secrets)
}

// follow adds what one read leads to, whose state has changed.
func (b *broughtIn) follow(r read, newState string) {
	path := b.roots.locate(r.subject)
	switch r.kind {
	case kindCommand:
		if newState != stateMissing {
			b.ask(kindProgram, b.roots.locate(newState))
		}
		b.newEnvironment = b.newEnvironment || languageOf(r.subject) != nil
	case kindLink:
		b.addRelinked(path, b.roots.locate(r.state))
	case kindExists, kindEmpty:
		if isFile(path) {
			b.ask(kindFile, path)
		}
	case kindFolder:
		b.addNewEntries(kindTree, path, r.state, newState)
	case kindModules, kindPackage:
		b.addNewEntries(kindLibrary, path, r.state, newState)
		b.newEnvironment = b.newEnvironment || newState == stateMissing
	case kindFile, kindProgram:
		b.addBranch(path)
		if newState == stateMissing {
			b.gone = append(b.gone, path)
		} else {
			b.noteScript(path)
		}
	}
}

// addRelinked repeats the reads that lay below a link's old target, below its new one.
func (b *broughtIn) addRelinked(link, oldTarget string) {
	if !filepath.IsAbs(oldTarget) {
		oldTarget = filepath.Join(filepath.Dir(link), oldTarget)
	}
	from := realPath(oldTarget)
	to := realPath(link)
	for _, r := range b.was.reads {
		path := b.roots.locate(r.subject)
		if !r.kind.hasPath() || r.kind.isPattern() || !within(path, from) {
			continue
		}
		if counterpart := to + path[len(from):]; b.isWatchable(counterpart) {
			b.asked[question{r.kind, counterpart}] = r.state
		}
	}
}

// addNewEntries adds what a folder has gained. Where its state was a hash, that may be any of its entries.
func (b *broughtIn) addNewEntries(asked kind, folder, was, now string) {
	if !isListing(now) {
		if asked == kindTree && stampOf(folder, true).form == formFolder {
			b.ask(kindTree, folder)
		}
		return
	}
	had := entriesOf(was)
	for _, name := range entriesOf(now) {
		if !slices.Contains(had, name) {
			b.ask(asked, child(folder, name))
		}
	}
}
