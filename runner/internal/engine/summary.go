package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// summary runs the summary's stages and evaluates the findings. It returns nil if the spec has neither.
func (e *Engine) summary(ctx context.Context, m *results.Manifest) (*results.Point, error) {
	s := e.plan.Spec
	if len(s.Summary)+len(s.Findings)+len(e.plan.FinalExpect) == 0 {
		return nil, nil
	}
	points := &gatherer{Engine: e, manifest: m}
	// Settings may read outputs, so the steps are resolved again after each wave. What has run is remembered.
	g := &graph{engine: e, outside: func(stage, name string) (*output, error) {
		if known := e.plan.Stage(stage); known != nil && known.InSummary {
			return nil, plan.ErrLater
		}
		return points.output(stage, name)
	}}
	for wave := 0; wave == 0 || wave <= len(s.Summary) && slices.ContainsFunc(g.nodes, func(n *node) bool { return n.leftOut == plan.Later }); wave++ {
		g = e.runGraph(ctx, e.plan.Summary(g.view), InSummary, points.output)
	}
	record := new(results.Point)
	e.summaryResults = g.results()
	if err := g.record(record); err != nil {
		return nil, err
	}
	return record, e.judge(record, e.plan.MeasureSummary, g.view)
}

// gatherer shows the points' outputs to the summary.
type gatherer struct {
	*Engine
	manifest *results.Manifest
	joined   sync.Map // by stage and output
}

// output returns what graph.output would, for a stage of the points or the sweep table.
func (g *gatherer) output(stage, name string) (*output, error) {
	join, _ := g.joined.LoadOrStore([2]string{stage, name}, sync.OnceValues(func() (*output, error) {
		if g.waitsFor(stage) {
			return nil, plan.ErrLater
		}
		if stage == spec.SweepTable {
			return g.sweepTable(), nil
		}
		if joined := g.join(stage, name); joined != nil {
			return joined, nil
		}
		return nil, plan.ErrEmpty
	}))
	return join.(func() (*output, error))()
}

// sweepTable leaves out the points that failed without a metric, which would be counted as replicates.
func (g *gatherer) sweepTable() *output {
	table := g.manifest.Table()
	var kept []int
	for i, point := range g.manifest.Points {
		if point.Status != results.Failed || slices.ContainsFunc(point.Metrics, func(metric stages.Entry[any]) bool { return metric.Value != nil }) {
			kept = append(kept, i)
		}
	}
	table = table.PickRows(kept)
	var hash digest.Hasher
	_ = table.Encode(&hash) // its cells are plain, and a Hasher takes anything
	return &output{Stored: cache.Stored{Hash: hash.Sum()}, typ: stages.TableType, gather: func(string) (stages.Value, error) { return table, nil }}
}

// waitsFor reports whether a stage, or for the sweep table any stage, is still to run at some point.
func (g *gatherer) waitsFor(stage string) bool {
	return g.options.Hold != nil && slices.ContainsFunc(g.manifest.Points, func(point *results.Point) bool {
		return slices.ContainsFunc(point.Steps, func(step results.Step) bool {
			return (stage == spec.SweepTable || step.Stage == stage) && g.Waits(&step)
		})
	})
}

// Waits reports whether a step of the manifest is pending, or needs one that is.
func (e *Engine) Waits(step *results.Step) bool {
	r := e.runOf(step)
	return step.LeftOut == string(plan.Later) || r != nil && r.Pending
}

// join returns an output of all the points that have it as one, or nil if none has. Its hash comes from theirs.
func (g *gatherer) join(stage, name string) *output {
	varies := g.plan.Varies(g.plan.Stage(stage))
	var points []stages.AtPoint
	var parts []*output
	var hash digest.Hasher
	width := max(4, len(strconv.Itoa(len(g.manifest.Points)-1)))
	for i, point := range g.manifest.Points {
		r := g.runOf(point.Step(stage))
		if r == nil || r.output(name) == nil {
			continue
		}
		part := r.output(name)
		if !varies {
			return part
		}
		at := stages.AtPoint{Number: fmt.Sprintf("%0*d", width, i), Label: point.Label, Run: i}
		var facts digest.Key
		facts.Add(at.Number, at.Label, part.typ.Name, string(part.Hash[:]))
		for _, param := range point.Params[:len(g.plan.Swept)] {
			at.Params = append(at.Params, stages.Entry[any]{Label: param.Label, Value: results.AsCell(param.Value)})
			facts.Add(param.Label, eval.Canonical(param.Value))
		}
		hash.Write(facts)
		points, parts = append(points, at), append(parts, part)
	}
	if parts == nil {
		return nil
	}
	return &output{Stored: cache.Stored{Hash: hash.Sum()}, typ: parts[0].typ, gather: func(member string) (stages.Value, error) {
		return g.gather(stage, slices.Clone(points), parts, member)
	}}
}

func (g *gatherer) gather(stage string, points []stages.AtPoint, parts []*output, member string) (stages.Value, error) {
	var failure error
	for i, part := range parts {
		if part.typ != parts[0].typ {
			return nil, fmt.Errorf("%s.%s has the type %s at one point and %s at another", stage, part.Name, parts[0].typ.Name, part.typ.Name)
		}
		// Go on after damage, so that one pass finds all of it.
		loaded, err := g.load(part)
		if err == nil {
			points[i].Value, err = memberOf(loaded.value, member)
		}
		if failure == nil {
			failure = err
		}
	}
	if failure != nil {
		return nil, failure
	}
	return parts[0].typ.Gather(points)
}

// runOf returns a step's run, or nil.
func (e *Engine) runOf(step *results.Step) *run {
	if step == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.runs[step.Key]
}
