package reads

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file makes the set of reads for a result that the user accepts in spite of changes. The command does not run, so
// nothing shows what it would read now. Each change adds what it may have brought in, or a later edit of that would
// go unnoticed.

// Now returns a set that holds here and now: the same reads, and those that their changes lead to.
func (c *Checker) Now(set *Set, stage Stage) *Set {
	set = set.Without(c.outdatedTerms(set, stage))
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
	added.addImported()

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

	edited         python // the imports of the user's own sources that have changed
	newEnvironment bool   // the libraries may now lie elsewhere
}

func (b *broughtIn) ask(asked kind, path string) {
	if b.counts(path) {
		b.asked[question{asked, path}] = ""
	}
}

func (b *broughtIn) counts(path string) bool {
	return !b.checker.leavesOut(path, nil) && !isLive(path) && !holdsSecret(path, b.checker.secrets)
}

// follow adds what one read leads to, whose state has become now.
func (b *broughtIn) follow(r read, now string) {
	path := b.roots.locate(r.subject)
	switch r.kind {
	case kindCommand:
		if now != stateMissing {
			b.ask(kindProgram, b.roots.locate(now))
		}
		b.newEnvironment = b.newEnvironment || languageOf(r.subject) != nil
	case kindLink:
		b.addRelinked(path, b.roots.locate(r.state))
	case kindExists, kindEmpty:
		if isFile(path) {
			b.ask(kindFile, path)
		}
	case kindFolder:
		b.addNewEntries(kindTree, path, r.state, now)
	case kindModules, kindPackage:
		b.addNewEntries(kindLibrary, path, r.state, now)
		b.newEnvironment = b.newEnvironment || now == stateMissing
	case kindFile:
		b.edited.scanSource(path)
		if top := topPackage(path); top != "" {
			b.ask(kindLibrary, top)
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
		if twin := to + path[len(from):]; b.counts(twin) {
			b.asked[question{r.kind, twin}] = r.state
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

// addImported adds the modules and packages that edited sources import. In a new environment, it adds all those that
// have the name of one that the command used.
func (b *broughtIn) addImported() {
	names := b.edited.imports
	var folders []string
	for _, r := range b.was.reads {
		if r.kind == kindModules {
			folders = append(folders, b.roots.locate(r.subject))
		}
	}
	used := b.namesInPaths()
	if b.newEnvironment {
		folders = append(folders, b.libraryFolders()...)
	}
	for _, folder := range folders {
		for _, entry := range b.checker.survey.listing(folder) {
			name, _, _ := strings.Cut(entry, ".")
			path := child(folder, entry)
			isCode := moduleName(entry) != "" || isPythonPackage(path) || isRPackage(path)
			if isCode && (names[name] && !used[name] || b.newEnvironment && used[name]) {
				b.ask(kindLibrary, path)
			}
		}
	}
}

// namesInPaths returns the parts of the paths of the files that the command read, without their extensions.
func (b *broughtIn) namesInPaths() map[string]bool {
	names := map[string]bool{}
	for _, r := range b.was.reads {
		if r.kind != kindFile {
			continue
		}
		for part := range strings.SplitSeq(r.subject, "/") {
			name, _, _ := strings.Cut(part, ".")
			names[name] = true
		}
	}
	return names
}

// libraryFolders returns where the command's interpreters find code, as PATH has them now.
func (b *broughtIn) libraryFolders() (folders []string) {
	for _, r := range b.was.reads {
		language := languageOf(r.subject)
		if r.kind != kindCommand || language == nil || b.checker.survey.command(r.subject) == "" {
			continue
		}
		environment := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.checker.roots[rootHome]}
		for _, folder := range b.checker.librariesOf(language, b.checker.survey.command(r.subject), environment) {
			folders = append(folders, realPath(folder))
		}
	}
	return folders
}

// topPackage returns the outermost Python package that a source is in, or "".
func topPackage(source string) (top string) {
	if !isPythonCode(source) {
		return ""
	}
	for folder := filepath.Dir(source); !isTop(folder) && isPythonPackage(folder); folder = filepath.Dir(folder) {
		top = folder
	}
	return top
}
