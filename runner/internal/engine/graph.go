package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// graph is the steps of one point, or of the summary, as they run.
type graph struct {
	engine  *Engine
	point   int
	nodes   []*node
	named   map[string]*node
	outside func(stage, output string) (*output, error) // finds what is not among the nodes
}

// node is one step of a graph.
type node struct {
	step *plan.Step
	done chan struct{}

	run     *run
	leftOut plan.Reason
	err     error

	// The node holds its values in memory until the last step that needs them has finished.
	users atomic.Int32
	mu    sync.Mutex
	held  []*held
}

func (n *node) hold(values ...*held) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.held = append(n.held, values...)
}

func (n *node) waits() bool { return n.leftOut == plan.Later || n.run != nil && n.run.Pending }

func (n *node) release() {
	if n.users.Add(-1) == 0 {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.held = nil
	}
}

// runGraph runs steps, each as soon as those that it needs have finished.
func (e *Engine) runGraph(ctx context.Context, steps []*plan.Step, point int, outside func(stage, output string) (*output, error)) *graph {
	g := &graph{engine: e, point: point, named: make(map[string]*node, len(steps)), outside: outside}
	for _, step := range steps {
		n := &node{step: step, done: make(chan struct{})}
		n.users.Store(1)
		g.nodes, g.named[step.Stage.Name] = append(g.nodes, n), n
		for _, name := range step.After {
			g.named[name].users.Add(1)
		}
	}
	// Steps that follow one another share a goroutine, and the last of them this one, whose stack has grown already.
	start := 0
	for i := 1; i < len(steps); i++ {
		if !slices.Contains(steps[i].After, steps[i-1].Stage.Name) {
			go g.runChain(ctx, g.nodes[start:i])
			start = i
		}
	}
	g.runChain(ctx, g.nodes[start:])
	for _, n := range g.nodes {
		<-n.done
	}
	return g
}

func (g *graph) runChain(ctx context.Context, chain []*node) {
	for _, n := range chain {
		g.runNode(ctx, n)
		n.release()
		for _, name := range n.step.After {
			g.named[name].release()
		}
		close(n.done)
	}
}

func (g *graph) runNode(ctx context.Context, n *node) {
	g.engine.noteNeeds(n.step)
	if n.leftOut, n.err = n.step.LeftOut, n.step.Mistake(); n.leftOut != "" || n.err != nil {
		return
	}
	for _, name := range n.step.After {
		<-g.named[name].done
	}
	t := &task{Engine: g.engine, step: n.step, place: Place{g.point, n.step.Stage.Name}}
	for _, use := range n.step.Inputs {
		source, err := g.output(use.Stage, use.Output.Name)
		if errors.Is(err, plan.ErrLater) {
			n.leftOut = plan.Later
		} else if err != nil {
			n.leftOut = plan.NeedsAbsent
			return
		}
		t.inputs = append(t.inputs, input{use, source, g.named[use.Stage]})
	}
	if n.leftOut != "" {
		return
	}
	switch n.run, n.err = t.obtain(ctx); {
	case n.err == nil:
		n.err = n.run.err
		n.hold(t.fresh...)
	case errors.Is(n.err, ErrPending):
		n.leftOut, n.err = plan.Later, nil
	}
	if n.err != nil && ctx.Err() != nil {
		n.err = errInterrupted
	}
}

// output returns one output of a stage that has finished, or plan.ErrEmpty if it has none such.
func (g *graph) output(stage, name string) (*output, error) {
	n := g.named[stage]
	switch {
	case n == nil:
		return g.outside(stage, name)
	case n.waits():
		return nil, plan.ErrLater
	case n.run == nil || n.run.output(name) == nil:
		return nil, plan.ErrEmpty
	}
	return n.run.output(name), nil
}

// view is a plan.View of the graph.
func (g *graph) view(stage, name string) (any, error) {
	source, err := g.output(stage, name)
	if err != nil {
		return nil, err
	}
	return g.engine.view(source)
}

// record fills in a point's steps, status and errors, unless one of those ends the pass.
func (g *graph) record(point *results.Point) error {
	point.Status, point.Steps = results.OK, make([]results.Step, len(g.nodes))
	for i, n := range g.nodes {
		if fatal(n.err) {
			return n.err
		}
		step := results.Step{Stage: n.step.Stage.Name, LeftOut: string(n.leftOut), Caption: n.step.Caption, Saved: n.step.Saved}
		if n.run != nil {
			step.Key = n.run.Key
		}
		if n.err != nil {
			point.Status, point.Errors = results.Failed, append(point.Errors, step.Stage+": "+diag.Sentence(n.err))
			g.engine.tracker.failed(n.step, point.Label, n.err)
		}
		point.Steps[i] = step
	}
	return nil
}

func (g *graph) results() []Result {
	all := make([]Result, len(g.nodes))
	for i, n := range g.nodes {
		result := Result{Stage: n.step.Stage.Name, Waits: n.waits()}
		if n.err != nil {
			result.Failed = &Failed{Message: diag.Sentence(n.err)}
		}
		if r := n.run; r != nil {
			result.Key, result.Computed = r.Key, !r.Cached && !r.Pending
			if n.err != nil {
				result.Failed.Entry.Seconds, result.Failed.Entry.Notes = r.Seconds, r.Notes
			}
			if n.err != nil && r.log != nil {
				result.Failed.Entry.Log = &r.log.Stored
			}
		}
		all[i] = result
	}
	return all
}

func (e *Engine) noteNeeds(step *plan.Step) {
	e.mu.Lock()
	defer e.mu.Unlock()
	needs := e.needs[step.Stage.Name]
	for _, name := range step.After {
		if !slices.Contains(needs, name) {
			needs = append(needs, name)
		}
	}
	for _, use := range step.Inputs {
		if !slices.Contains(needs, use.Stage) {
			needs = append(needs, use.Stage)
		}
	}
	slices.SortFunc(needs, cmp.Compare)
	e.needs[step.Stage.Name] = needs
}
