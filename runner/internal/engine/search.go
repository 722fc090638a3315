package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/runner/internal/search"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// searcher runs one search. Proposal k waits for exactly the trials up to k − Parallel, and takes all later ones for
// running even if they have ended, so that timing cannot change it.
type searcher struct {
	*plan.Search
	pool  *pointPool
	place string // tells it from all other searches of the run

	key       digest.Hash // of the next proposal
	proposals []results.Proposal
	started   [][]*graph.Action // the points of the first so many trials
	finished  []search.Trial    // the first so many

	// trustsRecord means that recorded proposals are not checked against the results that they saw.
	trustsRecord bool
}

// errUnfinished means that a proposal needs a result that this run does not give.
var errUnfinished = errors.New("the search waits for results")

func (p *pointPool) newSearcher(number int) *searcher {
	x := p.experiment
	s := &searcher{Search: x.plan.Searches[number], pool: p}
	s.place = fmt.Sprintf("%ssearch %d %s", x.path, number+1, s.Label)
	s.key = x.searchKey(s.Search)
	s.trustsRecord = x.engine.proposals.isReplay()
	return s
}

// run proposes and starts trials as far as results allow.
func (s *searcher) run() error {
	x := s.pool.experiment
	for trial := range s.Trials {
		err := s.propose()
		if errors.Is(err, errUnfinished) {
			x.addWaits(waits{unknown: true})
			if x.unmeasured {
				x.noteShortSearch()
			}
			break
		}
		if err != nil {
			return err
		}
		s.startUpTo(trial)
	}
	x.engine.proposals.note(s.place, s.proposals)
	return nil
}

// point returns one point of a trial. It runs earlier trials only if their proposals are not on record.
func (s *searcher) point(trial, index int) (*plan.Point, error) {
	s.trustsRecord = true // checking it would take all the trials before this one
	for range trial + 1 {
		if err := s.propose(); err != nil {
			return nil, err
		}
	}
	return s.pool.experiment.plan.Proposed(index, s.proposals[trial].Values), nil
}

func (s *searcher) startUpTo(last int) {
	x := s.pool.experiment
	for trial := len(s.started); trial <= last; trial++ {
		values := s.proposals[trial].Values
		var actions []*graph.Action
		for _, index := range s.Trials[trial] {
			if !x.records.Has(index) {
				point := func() *plan.Point { return x.plan.Proposed(index, values) }
				actions = append(actions, s.pool.start(index, point))
			}
		}
		s.started = append(s.started, actions)
	}
}

// propose adds the next proposal: the one on record, or else a new one.
func (s *searcher) propose() error {
	record := s.pool.experiment.engine.proposals
	proposal := record.find(s.place, len(s.proposals), s.key)
	outdated, err := s.isOutdated(proposal)
	if err != nil {
		return err
	}
	if outdated || !s.Space.Holds(proposal.Values) {
		trials, err := s.trialsSoFar()
		if err != nil {
			return err
		}
		proposal = results.Proposal{LastLoss: s.newestLoss(), Revision: proposal.Revision}
		if outdated {
			proposal.Revision++
		}
		if proposal.Values, err = s.sample(trials); err != nil {
			return err
		}
		// If all trials so far have failed, as for want of a library, mending that must start the search afresh.
		if slices.ContainsFunc(trials, func(t search.Trial) bool { return t.State == search.Finished }) {
			proposal.Key = s.key
			record.remember(proposal)
		}
	}
	s.proposals = append(s.proposals, proposal)
	var next digest.Key
	next.AddHash(fmt.Sprint(proposal.Values), s.key)
	next.Add(strconv.Itoa(proposal.Revision))
	s.key = next.Sum()
	return nil
}

// isOutdated reports whether the last trial that a recorded proposal saw has another result by now.
// That happens when a command's reads have changed, which the key cannot cover.
func (s *searcher) isOutdated(recorded results.Proposal) (bool, error) {
	const rounding = 1e-6 // as between processors, in 32 bits
	if recorded.LastLoss == nil || s.trustsRecord {
		return false, nil
	}
	_, err := s.trialsSoFar()
	if errors.Is(err, errUnfinished) && !s.pool.experiment.engine.options.SubmitsDeferred {
		return false, nil // so that a plan lists the recorded trials
	}
	if err != nil {
		return false, err
	}
	then, now := *recorded.LastLoss, s.newestLoss()
	return now == nil || math.Abs(*now-then) > rounding*math.Abs(then), nil
}

// newestLoss returns that of the last trial that has been waited for, or nil if it failed or there is none.
func (s *searcher) newestLoss() *float64 {
	if len(s.finished) == 0 || s.finished[len(s.finished)-1].State != search.Finished {
		return nil
	}
	return new(s.finished[len(s.finished)-1].Loss)
}

// trialsSoFar waits for the results that the next proposal sees.
func (s *searcher) trialsSoFar() ([]search.Trial, error) {
	seen := len(s.proposals) - s.Parallel + 1
	s.startUpTo(seen - 1)
	for len(s.finished) < seen {
		trial, err := s.finish(len(s.finished))
		if err != nil {
			return nil, err
		}
		s.finished = append(s.finished, trial)
	}
	trials := slices.Clone(s.finished)
	for _, proposal := range s.proposals[len(trials):] {
		trials = append(trials, search.Trial{Values: proposal.Values, State: search.Running})
	}
	return trials, nil
}

func (s *searcher) finish(number int) (search.Trial, error) {
	x := s.pool.experiment
	trial := search.Trial{Values: s.proposals[number].Values}
	for _, action := range s.started[number] {
		if err := action.Wait(); err != nil {
			return trial, err
		}
	}
	goal := x.records.Goal
	for _, index := range s.Trials[number] {
		point := x.records.Point(index)
		if x.unmeasured || point.Waits() {
			return trial, errUnfinished
		}
		trial.Loss += goal.Loss(goal.ValueAt(point))
	}
	trial.Loss /= float64(len(s.Trials[number]))
	if math.IsNaN(trial.Loss) || math.IsInf(trial.Loss, 0) {
		trial.State = search.Failed
	}
	return trial, nil
}

// sample fits the model on a thread of its own.
func (s *searcher) sample(trials []search.Trial) (values []float64, err error) {
	x := s.pool.experiment
	err = x.engine.graph.Add(&graph.Action{
		Path:      s.place,
		Resources: &sched.Request{Priority: x.priority},
		Do: func(context.Context, *sched.Grant) error {
			var found bool
			values, found = search.Propose(s.Space, s.Seed, trials)
			if !found {
				const message = "the ranges of a search hold only %s; widen them, or lower its count"
				return fmt.Errorf(message, stages.Counted(len(trials), "setting"))
			}
			return nil
		},
	}).Wait()
	return values, err
}

// searchKey stands for a search's ranges, seed and recipes. It leaves out its count, and what cannot change a result,
// such as resources.
func (x *experiment) searchKey(s *plan.Search) digest.Hash {
	facts := s.Facts()
	facts.Add(fmt.Sprint(*x.plan.Goal))
	for _, point := range x.plan.Examples(s) {
		x.engine.addRecipes(&facts, x.plan, point.Steps())
		metrics := x.plan.Spec.Metrics
		goal := slices.IndexFunc(metrics, func(metric spec.Entry) bool { return metric.Key == x.plan.Goal.Metric })
		addFormulas(&facts, metrics[:goal+1], point.Scope) // it can read only those above it
	}
	for _, planned := range x.plan.Examples(s)[0].Steps() {
		if planned.StandIn == nil {
			continue
		}
		for _, declared := range planned.Outputs {
			if source, err := x.standInOutput(planned.StandIn, declared.Name); err == nil {
				facts.AddHash(declared.Name, source.hash)
			}
		}
	}
	return facts.Sum()
}

// addRecipes adds what is known of steps before they run.
func (e *Engine) addRecipes(facts *digest.Key, p *plan.Plan, steps []*plan.Step) {
	for _, planned := range steps {
		if planned.LeftOut.IsFinal() {
			continue
		}
		facts.Add(planned.Stage.Name, planned.Stage.Kind.Name)
		for _, setting := range slices.Concat(planned.Settings, planned.Params) {
			facts.Add(setting.Label, eval.Canonical(setting.Value))
		}
		for _, input := range planned.Inputs {
			facts.Add(input.Label, input.Stage, input.Output.Name)
		}
		for _, path := range planned.Paths {
			facts.AddHash(path.Label, e.paths.hash(p.NameOf(planned.Stage.Name), path).hash)
		}
		if inner := planned.Inner; inner != nil {
			for point := range inner.Points() {
				e.addRecipes(facts, inner, point.Steps())
				addFormulas(facts, inner.Spec.Metrics, point.Scope)
			}
			e.addRecipes(facts, inner, inner.SummaryAhead())
			addFormulas(facts, inner.Spec.Findings, inner.Scope)
		}
	}
	*facts = digest.Key(facts.Sum().String()) // which keeps it short
}

// addFormulas adds metrics or findings, with the parameters that they read.
func addFormulas(facts *digest.Key, formulas []spec.Entry, params eval.Scope) {
	for _, formula := range formulas {
		facts.Add(formula.Key, formula.Text)
		for _, ref := range formula.Refs() {
			if value, err := params(ref.Name, ref.Member); err == nil { // any other name is a stage or a metric
				facts.Add(eval.Canonical(value))
			}
		}
	}
}
