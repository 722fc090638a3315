package engine

import (
	"errors"

	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// judge puts a point's metrics and expectations, or the findings and theirs, into its record.
func (e *Engine) judge(record *results.Point, measure func(plan.View) (plan.Measures, error), view plan.View) error {
	measures, err := measure(func(stage, output string) (any, error) {
		value, err := view(stage, output)
		if fatal(err) {
			err = errors.Join(err, plan.ErrAbort)
		}
		return value, err
	})
	for _, metric := range measures.Metrics {
		record.Metrics.Add(metric.Label, metric.Value)
	}
	for _, x := range measures.Expectations {
		expectation := results.Expectation{Text: x.Text, Verdict: results.Verdict(x.Verdict), Detail: x.Detail}
		record.Expectations = append(record.Expectations, expectation)
	}
	for _, problem := range measures.Problems {
		if problem.Unmet {
			record.Status = record.Status.Worse(results.Unmet)
		} else {
			record.Status = results.Failed
			record.Errors = append(record.Errors, problem.Of+": "+problem.Err.Sentence())
		}
		e.tracker.report(problem.Err.Place, problem.Of, record.Label, problem.Err)
	}
	return err
}
