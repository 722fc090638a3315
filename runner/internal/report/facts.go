package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// fact is a parameter, a metric or a finding.
type fact struct {
	Name, Text string
	Swept      bool
}

func facts(pairs results.Pairs[any]) []fact {
	var list []fact
	for _, pair := range pairs {
		list = append(list, fact{Name: pair.Label, Text: show(pair.Value)})
	}
	return list
}

// show writes a value that stands alone, without the noise in a float's last digits.
func show(value any) string {
	const digits = 11
	switch v := value.(type) {
	case nil:
		return "–"
	case float64:
		value = eval.Rounded(v, digits)
	}
	return stages.FormatCell(value)
}

// params lists each parameter with the values that it takes.
func params(m *results.Manifest) []fact {
	const listed = 8
	var list []fact
	for _, param := range m.Points[0].Params {
		var values []any
		seen := map[any]bool{}
		for _, point := range m.Points {
			value, _ := point.Params.Get(param.Label)
			if value = results.AsCell(value); !seen[value] {
				seen[value], values = true, append(values, value)
			}
		}
		var texts []string
		for _, value := range values[:min(len(values), listed)] {
			texts = append(texts, show(value))
		}
		text := strings.Join(texts, ", ")
		if len(values) > listed {
			text = fmt.Sprintf("%d values, from %s to %s", len(values), show(slices.MinFunc(values, stages.CompareCells)), show(slices.MaxFunc(values, stages.CompareCells)))
		}
		list = append(list, fact{param.Label, text, slices.Contains(m.Swept, param.Label)})
	}
	return list
}

// pointLink leads to one point of a sweep.
type pointLink struct {
	Index int
	Label string
}

// failure is one error, however many points have it.
type failure struct {
	Sentence, Log string
	Points        capped[pointLink]
}

func newFailure(text string) *failure {
	sentence, log, _ := strings.Cut(text, "\n")
	return &failure{Sentence: sentence, Log: log}
}

func failures(m *results.Manifest) []*failure {
	const linked = 3
	var list []*failure
	byText := map[string]*failure{}
	for i, point := range m.AllPoints() {
		for _, text := range point.Errors {
			if byText[text] == nil {
				byText[text] = newFailure(text)
				list = append(list, byText[text])
			}
			switch points := &byText[text].Points; {
			case point.Label == "":
			case len(points.Items) < linked:
				points.Items = append(points.Items, pointLink{i, point.Label})
			default:
				points.More++
			}
		}
	}
	return list
}

// tally is one expectation over all the points that check it.
type tally struct {
	results.Expectation            // at the first point where it is unmet, if there is one
	At                  *pointLink // that point
	counts              map[results.Verdict]int
}

func tallies(m *results.Manifest) []*tally {
	var list []*tally
	for i, point := range m.AllPoints() {
		for e, expectation := range point.Expectations {
			if point == m.Summary || e == len(list) {
				e, list = len(list), append(list, &tally{Expectation: expectation, counts: map[results.Verdict]int{}})
			}
			t := list[e]
			t.counts[expectation.Verdict]++
			if t.Verdict == results.Skipped || t.Verdict == results.Met && expectation.Verdict == results.NotMet {
				t.Expectation = expectation
			}
			if expectation.Verdict == results.NotMet && t.At == nil && point.Label != "" {
				t.At = &pointLink{i, point.Label}
			}
		}
	}
	return list
}

// Counts says at how many points the expectation had each verdict, where there were several points.
func (t *tally) Counts() string {
	var parts []string
	total := 0
	for _, verdict := range []results.Verdict{results.NotMet, results.Met, results.Skipped} {
		if count := t.counts[verdict]; count > 0 {
			parts, total = append(parts, fmt.Sprintf("%s at %d", verdict, count)), total+count
		}
	}
	if total < 2 {
		return ""
	}
	return fmt.Sprintf("%s of %d points", strings.Join(parts, ", "), total)
}

// duration writes a time to about three digits.
func duration(seconds float64) string {
	switch {
	case seconds < 0.001:
		return "< 1 ms"
	case seconds < 1:
		return fmt.Sprintf("%.0f ms", 1000*seconds)
	case seconds < 100:
		return fmt.Sprintf("%.3g s", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}
