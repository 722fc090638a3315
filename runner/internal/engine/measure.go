package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// evaluator evaluates a point's metrics and expectations, or the summary's.
type evaluator func(plan.View) (plan.Measures, error)

// measure evaluates metrics and expectations into the set's record. outputs is what they may read.
//
// Where that is large, measuring is an action with a thread of its own, and what it finds is remembered.
// So a run in which nothing has changed parses no large file.
func (s *stepSet) measure(ctx context.Context, outputs []plan.Reference, evaluate evaluator) error {
	e := s.experiment.engine
	sources := s.sourcesOf(outputs)
	isLarge := func(source *output) bool { return !source.deferred && !e.values.isSmall(source) }
	if !slices.ContainsFunc(sources, isLarge) {
		measures, err := evaluate(func(stage, name string) (any, error) { return s.view(ctx, stage, name) })
		s.recordMeasures(measures)
		return err
	}

	memo := s.measuresKey(outputs)
	var remembered measuresMemo
	if json.Unmarshal(e.cache.Memo(memo), &remembered) == nil {
		var known results.Point
		results.DecodeMeasures(remembered.Measures, &known)
		s.point.Metrics = known.Metrics
		s.point.Expectations = append(s.point.Expectations, known.Expectations...)
		s.recordLineages(remembered.Bases)
		return nil
	}
	ofInnerSpecs := len(s.point.Expectations)
	measures, err := s.measureInAction(evaluate)
	s.recordMeasures(measures)
	if err == nil && len(measures.Problems) == 0 {
		own := &results.Point{Metrics: s.point.Metrics, Expectations: s.point.Expectations[ofInnerSpecs:]}
		data, _ := json.Marshal(measuresMemo{results.EncodeMeasures(own), measures.Bases}) // it holds nothing but text
		e.cache.PutMemo(memo, data)
	}
	return err
}

// measuresMemo is what is remembered of measuring. It has no lineages, since other runs may give the same outputs.
type measuresMemo struct {
	Measures []byte
	Bases    []plan.Basis
}

func (s *stepSet) sourcesOf(outputs []plan.Reference) (sources []*output) {
	for _, wanted := range outputs {
		if source, err := s.output(wanted.Stage, wanted.Output); err == nil {
			sources = append(sources, source)
		}
	}
	return sources
}

// measuresKey covers all that metrics and expectations can depend on.
func (s *stepSet) measuresKey(outputs []plan.Reference) digest.Hash {
	binary, _ := machine.BinaryID() // if that fails, so has every stage that is keyed by it
	var facts digest.Key
	facts.Add("measures", binary, s.pathOf(""), strconv.FormatBool(s.gatherer != nil))
	facts.AddHash("spec", s.experiment.engine.specHash)
	facts = append(facts, s.experiment.plan.ImportFacts()...)
	for _, param := range s.point.Params {
		facts.Add(param.Label, eval.Canonical(param.Value))
	}
	for _, wanted := range outputs {
		var hash digest.Hash
		if source, err := s.output(wanted.Stage, wanted.Output); err == nil {
			hash = source.hash
		}
		facts.AddHash("output", hash)
	}
	return facts.Sum()
}

// measureInAction reads the outputs only once it has a thread, so that no more points than there are threads have
// large views in memory.
func (s *stepSet) measureInAction(evaluate evaluator) (measures plan.Measures, err error) {
	e := s.experiment.engine
	action := e.graph.Add(&graph.Action{
		Path:      s.pathOf("metrics"),
		Resources: &sched.Request{Priority: s.priority},
		Do: func(ctx context.Context, grant *sched.Grant) (err error) {
			w := stages.WorkFor(&driver.Provisions{Grant: grant})
			measures, err = evaluate(func(stage, name string) (any, error) {
				return s.viewWith(ctx, stage, name, func(source *output) (stages.Value, error) {
					if value := source.fresh(); value != nil {
						return value, nil
					}
					return e.values.load(ctx, w, source, source.declared.Type, "")
				})
			})
			return err
		},
	})
	err = action.Wait()
	return measures, err
}

// view is a plan.View, for code that holds no resources.
func (s *stepSet) view(ctx context.Context, stage, name string) (any, error) {
	return s.viewWith(ctx, stage, name, func(source *output) (stages.Value, error) {
		return s.startLoading(ctx, source, source.declared.Type, "").result()
	})
}

func (s *stepSet) viewWith(
	ctx context.Context, stage, name string, load func(*output) (stages.Value, error),
) (view any, err error) {
	source, err := s.output(stage, name)
	if err != nil {
		return nil, err
	}
	if source.deferred {
		return nil, plan.ErrLater
	}
	err = s.experiment.engine.values.blamingDamage(func() error {
		value, err := load(source)
		if err != nil {
			return err
		}
		if table, isTable := value.(*stages.Table); isTable {
			view = table // the plan makes just the rows that an expression reads
			return nil
		}
		view, err = value.View()
		return err
	})
	if endsRun(ctx, err) {
		return nil, errors.Join(err, plan.ErrAbort)
	}
	return view, err
}

func (s *stepSet) recordMeasures(measures plan.Measures) {
	point, x := s.point, s.experiment
	point.Metrics = results.Pairs[any](measures.Metrics)
	s.recordLineages(measures.Bases)
	for _, expectation := range measures.Expectations {
		point.Expectations = append(point.Expectations, results.Expectation{
			Text:    expectation.Text,
			Verdict: results.Verdict(expectation.Verdict),
			Detail:  expectation.Detail,
		})
	}
	for _, problem := range measures.Problems {
		failure := x.engine.causes.failure(x.plan.NameOf(problem.Of), problem.Err.Place, problem.Err)
		failure.What = problem.Of
		if problem.Unmet {
			point.Status = point.Status.Worse(results.Unmet)
			point.Unmet = append(point.Unmet, failure)
		} else {
			point.Status = results.Failed
			point.Failures = append(point.Failures, failure)
		}
	}
}
