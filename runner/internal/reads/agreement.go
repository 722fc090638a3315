package reads

// Agreement finds out whether several commands all read the same state of their files. The zero value has seen none.
type Agreement struct {
	// Disputed is a path that two of the sets found in different states, or "".
	Disputed string

	added  map[*Set]bool // the points of a sweep mostly share one
	states map[question]string
}

// Add compares a set with those that were added before.
func (a *Agreement) Add(set *Set) {
	if a.added == nil {
		a.added = map[*Set]bool{}
		a.states = map[question]string{}
	}
	if a.added[set] || a.Disputed != "" {
		return
	}
	a.added[set] = true
	for _, r := range set.reads {
		if state, known := a.states[r.question()]; known && state != r.state {
			a.Disputed = display(r.subject)
			return
		}
		a.states[r.question()] = r.state
	}
}
