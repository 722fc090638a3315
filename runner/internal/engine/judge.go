package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// judge evaluates a point's metrics and expectations, or the findings and theirs, into its record.
func (e *Engine) judge(record *results.Point, formulas []spec.Entry, expect []*spec.Node, params eval.Scope, view plan.View) error {
	metrics := map[string]any{}
	scope := e.formulaScope(metrics, params, view)
	fail := func(what string, node *spec.Node, err error) {
		record.Status, record.Errors = results.Failed, append(record.Errors, what+": "+diag.Sentence(err))
		e.tracker.report(node.Place, what, record.Label, err)
	}
	for _, formula := range formulas {
		value, err := plan.Compute(formula.Node, scope)
		if err == nil && !eval.Single(value) {
			value, err = nil, formula.Errorf("it must be one number, text or truth value, not %s", eval.Describe(value))
		}
		if fatal(err) {
			return err
		}
		if err != nil && !absent(err) {
			fail(formula.Key, formula.Node, err)
		}
		record.Metrics.Add(formula.Key, value)
		metrics[formula.Key] = value
	}
	for _, line := range expect {
		holds, err := plan.Truth(line, scope)
		expectation := results.Expectation{Text: strings.TrimSpace(line.Text), Verdict: results.Met}
		switch {
		case fatal(err):
			return err
		case absent(err):
			expectation.Verdict = results.Skipped
		case err != nil:
			expectation.Verdict, expectation.Detail = results.NotMet, diag.Sentence(err)
			fail("expect", line, err)
		case !holds:
			expectation.Verdict, expectation.Detail = results.NotMet, valuesRead(line.Expression, scope)
			record.Status = record.Status.Worse(results.Unmet)
			e.tracker.report(line.Place, "expect", record.Label, line.Errorf("this is false").WithHint("%s", expectation.Detail))
		}
		record.Expectations = append(record.Expectations, expectation)
	}
	return nil
}

// absent reports whether an expression read something that has no value.
func absent(err error) bool { return errors.Is(err, plan.ErrEmpty) || errors.Is(err, plan.ErrLater) }

// formulaScope sees stages, the metrics so far, and parameters. It views each output once.
func (e *Engine) formulaScope(metrics map[string]any, params eval.Scope, view plan.View) eval.Scope {
	viewed := map[eval.Ref]any{}
	viewOnce := func(stage, output string) (value any, err error) {
		ref := eval.Ref{Name: stage, Member: output}
		if value = viewed[ref]; value == nil {
			value, err = view(stage, output)
			viewed[ref] = value
		}
		return value, err
	}
	return func(name, member string) (any, error) {
		if e.plan.ReadsStage(eval.Ref{Name: name, Member: member}) {
			value, err := viewOnce(name, member)
			return map[string]any{member: value}, err
		}
		if metric, known := metrics[name]; known && metric == nil {
			return nil, plan.ErrEmpty
		} else if known {
			return metric, nil
		}
		value, err := params(name, member)
		if err != nil && name == spec.SweepTable {
			return viewOnce(name, "")
		}
		return value, err
	}
}

// valuesRead lists the single values that an expression reads, so that one can see why it is false.
func valuesRead(expression *eval.Expression, scope eval.Scope) string {
	var facts []string
	for _, ref := range expression.Refs {
		name := ref.Name
		value, err := scope(ref.Name, ref.Member)
		if owner, isMap := value.(map[string]any); isMap {
			name, value = name+"."+ref.Member, owner[ref.Member]
		}
		if fact := fmt.Sprintf("%s = %s", name, stages.FormatCell(value)); err == nil && eval.Single(value) && !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	return strings.Join(facts, ", ")
}
