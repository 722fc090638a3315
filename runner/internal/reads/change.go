package reads

import (
	"slices"
	"strings"
)

// Change is one way in which a read is not as it was.
type Change struct {
	Path string // as a user would write it
	What string // completes a sentence that starts with Path, such as "changed"

	subjects []string // of the reads that tell of it
}

func (c Change) String() string { return c.Path + " " + c.What }

const changedWhileRunning = "changed while the command ran"

// describe says how a read differs from its state now.
func describe(r read, now string) Change {
	change := Change{Path: display(r.subject), What: "changed", subjects: []string{r.subject}}
	switch {
	case r.state == stateUnstable || now == stateUnstable:
		change.What = changedWhileRunning
	case r.kind == kindCommand && now == stateMissing:
		change.What = "is no longer on PATH"
	case r.kind == kindCommand:
		change.What = "is now " + display(now)
	case now == stateMissing:
		change.What = "is gone"
	case r.state == stateMissing:
		change.What = "is new"
	case now == stateUnreadable:
		change.What = "cannot be read"
	case now == stateNotExecutable:
		change.What = "is not executable"
	case r.kind == kindInstall:
		change.What = "has gained or lost a module or package"
	case r.kind == kindFolder || r.kind == kindModules || r.kind == kindPackage:
		change.What = "has gained or lost an entry"
		if name, what := firstDifference(r.state, now); name != "" {
			change.Path = display(strings.TrimSuffix(r.subject, "/") + "/" + name)
			change.What = what
		}
	}
	return change
}

// firstDifference names an entry that only one of two listings has, if they spell their entries out.
func firstDifference(before, after string) (name, what string) {
	if !isListing(before) || !isListing(after) {
		return "", ""
	}
	had := entriesOf(before)
	has := entriesOf(after)
	for _, name := range has {
		if !slices.Contains(had, name) {
			return name, "is new"
		}
	}
	for _, name := range had {
		if !slices.Contains(has, name) {
			return name, "is gone"
		}
	}
	return "", ""
}

// Diff returns how two sets differ: first the reads that they share, then the files that only one of them has.
func Diff(before, after *Set) []Change {
	had := statesOf(before)
	has := statesOf(after)
	var changed, others []Change
	for _, r := range before.reads {
		now, shared := has[r.question()]
		switch {
		case shared && now != r.state:
			changed = append(changed, describe(r, now))
		case !shared && isContent(r):
			others = append(others, Change{display(r.subject), "is no longer read", []string{r.subject}})
		}
	}
	for _, r := range after.reads {
		if _, shared := had[r.question()]; !shared && isContent(r) {
			others = append(others, Change{display(r.subject), "is newly read", []string{r.subject}})
		}
	}
	return append(changed, others...)
}

func isContent(r read) bool {
	return r.state != stateMissing && slices.Contains([]kind{kindProgram, kindFile, kindTree, kindLibrary}, r.kind)
}

func statesOf(set *Set) map[question]string {
	states := make(map[question]string, len(set.reads))
	for _, r := range set.reads {
		states[r.question()] = r.state
	}
	return states
}
