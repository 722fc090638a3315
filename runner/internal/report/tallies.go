package report

import (
	"fmt"
	"strings"

	"github.com/xp/xp/runner/internal/results"
)

// tally is one expectation over all the points that check it.
type tally struct {
	results.Expectation            // at the first point where it is unmet, if there is one
	At                  *pointLink // that point
	counts              map[results.Verdict]int
}

// tallies has the expectations in the order first seen.
type tallies struct {
	all   []*tally
	byKey map[tallyKey]*tally
}

// tallyKey has the position too, since one text may be expected under several conditions.
type tallyKey struct {
	text      string
	position  int
	inSummary bool
}

func (ts *tallies) add(point *results.Point, swept []string) {
	if ts.byKey == nil {
		ts.byKey = map[tallyKey]*tally{}
	}
	for position, expectation := range point.Expectations {
		key := tallyKey{text: expectation.Text, position: position, inSummary: point.Index == results.InSummary}
		t := ts.byKey[key]
		if t == nil {
			t = &tally{Expectation: expectation, counts: map[results.Verdict]int{}}
			ts.byKey[key] = t
			ts.all = append(ts.all, t)
		}
		t.counts[expectation.Verdict]++
		switch {
		case expectation.Verdict == results.NotMet && t.counts[results.NotMet] == 1:
			t.Expectation = expectation
			t.At = linkTo(point, swept)
		case t.Verdict == results.Skipped:
			t.Expectation = expectation
		}
	}
}

// Counts says at how many points the expectation had each verdict, where there were several points.
func (t *tally) Counts() string {
	var parts []string
	total := 0
	for _, verdict := range []results.Verdict{results.NotMet, results.Met, results.Skipped} {
		if count := t.counts[verdict]; count > 0 {
			parts = append(parts, fmt.Sprintf("%s at %d", verdict, count))
			total += count
		}
	}
	if total < 2 {
		return ""
	}
	return fmt.Sprintf("%s of %d points", strings.Join(parts, ", "), total)
}
