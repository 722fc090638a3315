package reads

import (
	"path/filepath"
	"slices"

	"github.com/xp/xp/stages/driver"
)

// use is what a command has done with one path.
type use struct {
	path     string
	own      bool // it is the command's own, and only of interest to Python's search
	kind     kind // the most that was asked of it, or ""
	listings int  // how often it was listed, other than in a search for code

	readOldContent  bool
	mayHaveWritten  bool // the command tried to change it, or opened it in a way that lets it
	openedReadWrite bool
	replaced        bool // the command tried to put something else in its place

	listingJournaled  bool
	journaledAsOutput bool // it was written, by more than an opening for reading and writing
}

// target is a path as an access names it.
type target struct {
	path     string
	noFollow bool
}

// note records an access, whichever program made it. It reports whether the file is to seem missing.
func (r *Recorder) note(access driver.Access) (hide bool) {
	source, importing := r.python.sourceOf(access)
	if source != "" {
		hide = importing && mayBeOutdated(access.Path, source)
		access.Path = source
	}
	r.noteUse(access, source != "")
	return hide
}

// noteUse adds an access to its path's use. bytecode says that it was really to the bytecode of that source.
func (r *Recorder) noteUse(access driver.Access, bytecode bool) {
	used := r.useOf(access)
	if used == nil {
		r.python.followExcluded(access)
		return
	}
	r.python.follow(access, used, bytecode)
	if writes(access.Op) && within(used.path, r.try.checkpoint) {
		r.startJournal()
	}
	if access.Op == driver.OpExec {
		r.noteInterpreter(used, access)
	}
	if used.own {
		return
	}

	switch access.Op {
	case driver.OpProbe:
		r.ask(used, kindExists)
	case driver.OpStat:
		r.ask(used, kindSize)
	case driver.OpRead, driver.OpUpdate:
		r.ask(used, kindFile)
		used.readOldContent = used.readOldContent || !used.replaced
	case driver.OpExec:
		r.ask(used, kindProgram)
	case driver.OpList:
		r.list(used)
	}
	if writes(access.Op) {
		r.write(used, access.Op)
	}
}

// manyTargets is the number of remembered paths from which a command's own files are resolved at each access.
const manyTargets = 1 << 14

// useOf returns the use that an access belongs to, or nil if it is of no interest.
func (r *Recorder) useOf(access driver.Access) *use {
	key := target{access.Path, access.NoFollow}
	if used, known := r.try.targets[key]; known && access.Op != driver.OpReplace {
		return used
	}
	// Every program begins by reading some of the system's settings. Wherever they lead, they are no reads.
	named := filepath.Clean(access.Path)
	if named == access.Path && !writes(access.Op) && r.checker.settings.match(named) {
		r.try.targets[key] = nil
		return nil
	}
	found := r.try.resolver.resolve(access.Path, !access.NoFollow)
	used := r.useAt(found, named)
	form := found.stamp.form
	switch {
	case access.Op != driver.OpReplace && form != formMissing:
		// Only so many of the command's own paths are remembered: a summary may open one for each point of a sweep.
		if used == nil || !used.own || len(r.try.targets) < manyTargets {
			r.try.targets[key] = used
		}
	case access.Op == driver.OpReplace && (form == formFolder || form == formLink): // paths will lead elsewhere
		clear(r.try.resolver.steps)
		clear(r.try.targets)
	default:
		delete(r.try.targets, target{access.Path, false})
		delete(r.try.targets, target{access.Path, true})
	}
	return used
}

// useAt returns the use of the place that a path has led to, or nil if a rule excludes either.
func (r *Recorder) useAt(found destination, named string) *use {
	if withinAny(found.path, r.excluded.own) {
		return &use{path: found.path, own: true}
	}
	used := r.uses[found.path]
	if used == nil && (found.stamp.form == formSpecial || r.excluded.has(found.path)) {
		return nil
	}
	if named != found.path && r.excluded.ignore.match(named) {
		return nil
	}
	if len(found.links) > 0 && r.checker.rules.match(named) {
		return nil
	}
	for _, link := range found.links {
		r.noteLink(link)
	}
	if used == nil {
		used = &use{path: found.path}
		r.uses[found.path] = used
	}
	if _, known := r.before.stamps[found.path]; !known {
		r.before.stamps[found.path] = found.stamp
	}
	return used
}

func (r *Recorder) noteLink(followed link) {
	key := question{kindLink, followed.path}
	if _, known := r.given[key]; known || r.excluded.has(followed.path) {
		return
	}
	// A link on the way to a root says where this machine keeps it.
	if slices.ContainsFunc(r.checker.rootSpellings, func(root string) bool { return within(root, followed.path) }) {
		return
	}
	r.given[key] = ""
	r.before.links[followed.path] = followed.target
	r.journalRead(kindLink, followed.path, r.before.linkState(followed.path, nil))
}

// weights orders the questions about a path so that each answers those before it.
var weights = map[kind]int{kindExists: 1, kindSize: 2, kindFile: 3, kindProgram: 4}

// ask records a question about a path, unless a weightier one has been asked.
func (r *Recorder) ask(used *use, asked kind) {
	was := r.before.stamps[used.path]
	if was.form != formFile {
		asked = kindExists
	}
	if was.form == formLink || weights[asked] <= weights[used.kind] {
		return
	}
	used.kind = asked
	if asked == kindFile || asked == kindProgram {
		r.upkeep.unhashed = append(r.upkeep.unhashed, stampedFile{used.path, was})
	}
	switch {
	case used.mayHaveWritten:
	case asked == kindExists:
		r.journalRead(asked, used.path, formState(was))
	default:
		r.journalRead(asked, used.path, was.state())
	}
}

func (r *Recorder) list(used *use) {
	if used.listings > 0 && !used.listingJournaled {
		used.listingJournaled = true
		r.journalRead(kindFolder, used.path, stampOf(used.path, true).state())
	}
	r.before.listing(used.path)
}

func (r *Recorder) write(used *use, op driver.Op) {
	if op == driver.OpMkdir && r.before.stamps[used.path].form != formMissing {
		return
	}
	if op == driver.OpReplace {
		r.noteLogGoing(used.path)
	}
	used.replaced = used.replaced || op == driver.OpReplace
	used.openedReadWrite = used.openedReadWrite || op == driver.OpUpdate
	if op == driver.OpUpdate && !used.mayHaveWritten {
		r.journal.updatable = append(r.journal.updatable, used)
	}
	used.mayHaveWritten = true
	if op != driver.OpUpdate {
		r.journalWrite(used)
	}
}

// noteInterpreter records what a script's #! line names, which the kernel opens without a call.
func (r *Recorder) noteInterpreter(script *use, access driver.Access) {
	if script.kind == kindProgram || r.try.interpreters >= maxInterpreters {
		return
	}
	shebangOf := r.checker.shebangOf
	if script.own { // no other command will start it
		shebangOf = readShebang
	}
	words := shebangOf(script.path)
	if len(words) > 0 && filepath.IsAbs(words[0]) {
		r.try.interpreters++
		r.note(driver.Access{Op: driver.OpExec, Path: words[0], Thread: access.Thread})
		r.try.interpreters--
	}
}

// maxInterpreters is how many scripts Linux lets name one another as their interpreter.
const maxInterpreters = 5
