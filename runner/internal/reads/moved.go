package reads

import (
	"maps"
	"path/filepath"
)

// This file has the further checks of a set that was recorded in other folders, as in another checkout.

// changesAtOrigin checks the folders that a set was recorded in, if they are others and still exist,
// since an editable install or a path in a script may point there.
func changesAtOrigin(now *survey, set *Set, here roots) []Change {
	origin := maps.Clone(here)
	for name, recorded := range set.roots {
		if recorded != here[name] && now.stamp(recorded).form == formFolder {
			origin[name] = recorded
		}
	}
	if maps.Equal(origin, here) {
		return nil
	}
	var changes []Change
	for i, state := range now.answer(set.reads, origin) {
		r := set.reads[i]
		root := rootOf(r.subject)
		// What this user may not read, this user's command cannot have been led to.
		if origin[root] == here[root] || state == r.state || state == stateUnreadable {
			continue
		}
		subject := r.subject
		r.subject = filepath.ToSlash(origin.locate(subject))
		change := describe(r, state)
		change.subjects = []string{subject}
		changes = append(changes, change)
	}
	return changes
}

// changesBeside is for a program that finds ../data from its own place. If the command read x/data/d while the project
// was x/project, then in y/project it may read y/data/d. So that file must be the same too, if there is one.
func changesBeside(now *survey, set *Set, here roots) []Change {
	was, is := set.roots[rootProject], here[rootProject]
	var counterparts []read
	var originals []string
	for was != is && !isTop(was) && !isTop(is) {
		inner := was
		was = filepath.Dir(was)
		is = filepath.Dir(is)
		for _, r := range set.reads {
			if r.kind != kindFile || was == is || isTop(was) || isTop(is) {
				continue
			}
			path := set.roots.locate(r.subject)
			if within(path, was) && !within(path, inner) && !isEnvironmentRoot(rootOf(r.subject)) {
				counterparts = append(counterparts, read{r.kind, filepath.ToSlash(is + path[len(was):]), r.state})
				originals = append(originals, r.subject)
			}
		}
	}
	var changes []Change
	for i, state := range now.answer(counterparts, here) {
		if state != counterparts[i].state && state != stateMissing && state != stateUnreadable {
			what := "differs from " + display(originals[i])
			changes = append(changes, Change{counterparts[i].subject, what, []string{originals[i]}})
		}
	}
	return changes
}

// isEnvironmentRoot reports whether a root is one that a program finds by a variable, wherever the project is.
func isEnvironmentRoot(root string) bool { return root == rootVirtualenv || root == rootConda }
