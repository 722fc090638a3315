package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
)

const measured = `
params: {size: 10, mode: null}
stages:
  full: {use: make}
  empty: {use: make}
  absent: {use: make}
metrics: {n: full.count, loss: empty.count, twice: 2 * loss, gone: absent.count, or_else: 'loss ?? 7'}
`

func viewCounts(stage, _ string) (any, error) {
	switch stage {
	case "full":
		return 3, nil
	case "empty":
		return nil, nil
	}
	return nil, ErrEmpty
}

func TestVerdicts(t *testing.T) {
	for expect, want := range map[string]string{
		"n == 3":                        "met",
		"n == 4":                        "unmet n = 3",
		"gone > 1":                      "skipped",
		"loss < 1":                      "unmet loss is empty",
		"twice < 1":                     "unmet twice is empty",
		"loss != nil":                   "unmet loss is empty",
		"loss != 5":                     "unmet loss is empty",
		"empty.count < 1":               "unmet empty.count is empty",
		"{if: mode == 1, that: n == 4}": "skipped mode is empty",
		"loss == nil":                   "met",
		"or_else == 7":                  "met",
		"{if: size > 10, that: n == 4}": "skipped size = 10",
		"{if: size == 10, that: [n == 3, n == 4]}":     "met; unmet n = 3",
		"{if: n == 3, that: {if: false, that: n > 9}}": "skipped",
		"{if: loss < 1, that: n == 3}":                 "unmet loss is empty",
	} {
		measures, err := mustPlan(t, measured+"expect: "+expect).Point(0).Measure(viewCounts)
		var got []string
		for _, expectation := range measures.Expectations {
			got = append(got, strings.TrimSpace(string(expectation.Verdict)+" "+expectation.Detail))
		}
		failed := slices.ContainsFunc(measures.Problems, func(p Problem) bool { return !p.Unmet })
		if err != nil || failed || strings.Join(got, "; ") != want {
			t.Errorf("%s gives %q, %v, %v; want %s", expect, got, measures.Problems, err, want)
		}
	}
}

func TestAnAbortEndsTheMeasuring(t *testing.T) {
	cause := fmt.Errorf("the disk is full: %w", ErrAbort)
	calls := 0
	_, err := mustPlan(t, measured).Point(0).Measure(func(string, string) (any, error) {
		calls++
		return nil, cause
	})
	if !errors.Is(err, cause) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestMeasuredOutputs(t *testing.T) {
	p := mustPlan(t, `
stages: {a: {use: make}, b: {use: make}}
metrics: {n: a.count + a.count}
expect: [{if: b.count > 0, that: n > 0}, {if: len(sweep) > 1, that: a.count > 0}]`)
	got := fmt.Sprint(p.MeasuredOutputs(), p.SummaryMeasuredOutputs())
	if want := "[{a count } {b count }] [{sweep  } {a count }]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAMissingPathSaysWhereItIs(t *testing.T) {
	_, err := tryPlan(t, "stages: {a: {use: make, files: results/other/latest/model.txt}}")
	locations, only := MissingLocations(err)
	if !only || len(locations) != 1 || !strings.HasSuffix(locations[0], "model.txt") {
		t.Errorf("got %q, %v from %v", locations, only, err)
	}
}

func TestATableGivesTheSameWhetherOrNotItIsReadInFull(t *testing.T) {
	const spec = `
stages: {a: {use: make}}
findings:
  rows: len(sweep)
  ends: first(sweep).point + last(sweep).point + sweep[-2].point
`
	table := stages.NewTable([]string{"point"}, [][]any{{1}, {20}, {300}})
	for more, want := range map[string]string{
		"":                          "[{rows 3} {ends 321}]",
		"  all: sum(sweep, .point)": "[{rows 3} {ends 321} {all 321}]",
	} {
		p := mustPlan(t, spec+more)
		measures, err := p.MeasureSummary(func(string, string) (any, error) { return table, nil })
		if got := fmt.Sprint(measures.Metrics); err != nil || got != want {
			t.Errorf("got %s, %v, %v; want %s", got, measures.Problems, err, want)
		}
		if inFull := p.readInFull[Reference{Stage: "sweep"}]; inFull != (more != "") {
			t.Errorf("with %q, read in full is %v", more, inFull)
		}
	}
}
