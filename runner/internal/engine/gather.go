package engine

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// gatherer shows the outputs of a sweep's points to its summary, or to the spec around it.
// It reads them back from the points' records.
type gatherer struct {
	values       *values
	records      *results.Manifest
	varies       func(stage string) bool
	outerNumbers lineageNumbers // those of an outer sweep that gathers this one's outputs in turn; or nil

	anyWaits bool // some of the sweep is still to run
	waits    waits

	mu    sync.Mutex
	known map[plan.Reference]*output // nil for one that no point has
}

func (x *experiment) newGatherer() *gatherer {
	return &gatherer{
		values:   x.engine.values,
		records:  x.records,
		varies:   func(stage string) bool { return x.plan.Varies(x.plan.Stage(stage)) },
		anyWaits: x.anyWaits.Load(),
		waits:    x.currentWaits(),
		known:    map[plan.Reference]*output{},
	}
}

// newInnerGatherer returns the gatherer of an inner spec that has finished.
func newInnerGatherer(v *values, records *results.Manifest, inner *results.Inner) *gatherer {
	varies := func(stage string) bool { return slices.Contains(inner.Varying, stage) }
	return &gatherer{values: v, records: records, varies: varies, known: map[plan.Reference]*output{}}
}

// output returns one output of a stage, or the sweep table, or the ranking.
func (g *gatherer) output(stage, name string) (*output, error) {
	wanted := plan.Reference{Stage: stage, Output: name}
	if stage == spec.SweepTable && name != spec.RankingTable {
		wanted.Output = ""
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	found, known := g.known[wanted]
	if !known {
		found = g.find(wanted)
		g.known[wanted] = found
	}
	if found == nil {
		return nil, plan.ErrEmpty
	}
	return found, nil
}

// innerOutput returns an output of a stage that is a spec: sweep, ranking, metrics.NAME, findings.NAME or
// STAGE.OUTPUT.
func (g *gatherer) innerOutput(name string) (*output, error) {
	if name == spec.RankingTable {
		return g.output(spec.SweepTable, name)
	}
	stage, rest, _ := strings.Cut(name, ".")
	if value, found := g.records.Measure(stage, rest); found {
		return singleOutput(name, value, g.records.MeasuredAt(stage).LineageOf(rest))
	}
	if summary := g.records.Summary; summary != nil && summary.Step(stage) != nil {
		if source := g.outputAt(summary, stage, rest, g.outerNumbers); source != nil {
			return source, nil
		}
		return nil, plan.ErrEmpty
	}
	return g.output(stage, rest)
}

// singleOutput returns a metric or a finding as an output.
func singleOutput(name string, cell any, lineage digest.Hash) (*output, error) {
	var value stages.Value
	switch v := cell.(type) {
	case int:
		value = stages.Int(v)
	case float64:
		value = stages.Float(v)
	case string:
		value = stages.Text(v)
	case bool:
		value = stages.Bool(v)
	default:
		return nil, plan.ErrEmpty
	}
	single := outputAtHand(name, value, true)
	single.lineage = lineage
	return single, nil
}

func outputAtHand(name string, value stages.Value, small bool) *output {
	var hash digest.Hasher
	_ = value.Encode(&hash) // a Hasher takes anything
	return &output{
		name:     name,
		hash:     typedHash(hash.Sum(), value.Type()),
		declared: &stages.Output{Name: name, Type: value.Type()},
		gather: func(context.Context, *stages.Work, *stages.Type, string) (stages.Value, error) {
			return value, nil
		},
		small: small,
	}
}

func (g *gatherer) find(wanted plan.Reference) *output {
	if g.waits.unknown || g.anyWaits && wanted.Stage == spec.SweepTable {
		return deferredOutput(digest.Hash{}, wanted.Stage, g.waits)
	}
	if wanted.Stage == spec.SweepTable && wanted.Output == spec.RankingTable {
		return g.ranking()
	}
	if wanted.Stage == spec.SweepTable {
		return g.sweepTable()
	}
	varies := g.varies(wanted.Stage)
	var joined *output
	var hash, lineages digest.Hasher
	var facts digest.Key
	for part := range g.parts(wanted) {
		if part.source.deferred || !varies {
			part.source.memory = new(memory)
			return part.source
		}
		if joined == nil {
			name := wanted.Stage + "." + wanted.Output
			joined = &output{name: name, declared: part.source.declared, memory: new(memory)}
		}
		facts = part.appendFacts(facts[:0])
		hash.Write(facts)
		lineages.Write(part.source.lineage[:])
	}
	if joined == nil {
		return nil
	}
	joined.hash = hash.Sum()
	joined.lineage = lineages.Sum()
	joined.numbered = true
	joined.gather = func(ctx context.Context, w *stages.Work, as *stages.Type, member string) (stages.Value, error) {
		return g.gather(ctx, w, wanted, as, member)
	}
	return joined
}

func (g *gatherer) sweepTable() *output {
	numbers := g.numbering()
	var facts digest.Key // the table's encoding leaves out numbers that repeat only in an outer sweep
	table := g.records.SweepTable(func(lineage digest.Hash) int {
		number := numbers.of(lineage)
		facts.Add(strconv.Itoa(number))
		return number
	})
	whole := outputAtHand(spec.SweepTable, table, table.Len() <= fewRows)
	if g.outerNumbers != nil {
		facts.AddHash("table", whole.hash)
		whole.hash = facts.Sum()
	}
	whole.lineage = lineageOfPoints(g.records)
	whole.sweep = g.records
	whole.numbered = true
	return whole
}

// numbering returns the numbers for the lineages of one output.
func (g *gatherer) numbering() lineageNumbers {
	if g.outerNumbers != nil {
		return g.outerNumbers
	}
	return lineageNumbers{}
}

// fewRows is how many rows a table of points may have to count as small.
const fewRows = 1000

func (g *gatherer) ranking() *output {
	if g.records.Goal == nil {
		return nil
	}
	table := g.records.RankingWithRuns(lineageNumbers{}.of)
	ranking := outputAtHand(spec.RankingTable, table, table.Len() <= fewRows)
	ranking.lineage, _ = lineageOfColumns(g.records, []string{g.records.Goal.Metric})
	return ranking
}

// part is an output at one point.
type part struct {
	stages.AtPoint
	source *output
}

// appendFacts appends what the part adds to the hash of the whole.
func (p *part) appendFacts(facts digest.Key) digest.Key {
	facts.Add(p.Number, p.Label, strconv.Itoa(p.Run))
	facts.AddHash("value", p.source.hash)
	for _, param := range p.Params {
		facts.Add(param.Label, eval.Canonical(param.Value))
	}
	return facts
}

// parts yields an output at each point that has it, or would have.
func (g *gatherer) parts(wanted plan.Reference) iter.Seq[*part] {
	return func(yield func(*part) bool) {
		width := max(4, len(strconv.Itoa(g.records.PointCount-1)))
		numbers := g.numbering()
		for point := range g.records.Points() {
			source := g.outputAt(point, wanted.Stage, wanted.Output, numbers)
			if source == nil {
				continue
			}
			found := &part{source: source}
			found.Number = fmt.Sprintf("%0*d", width, point.Index)
			found.Label = point.Label
			if !source.numbered {
				found.Run = numbers.of(source.lineage)
			}
			for _, param := range point.Params[:len(g.records.Swept)] {
				param.Value = results.AsCell(param.Value)
				found.Params = append(found.Params, param)
			}
			if !yield(found) {
				return
			}
		}
	}
}

func (g *gatherer) outputAt(point *results.Point, stage, name string, numbers lineageNumbers) *output {
	step := point.Step(stage)
	switch {
	case step == nil:
		return nil
	case step.Waits():
		return deferredOutput(step.Key, name, g.waits)
	case step.Inner != nil && step.Inner.Status != results.Failed:
		inner := newInnerGatherer(g.values, point.InnerResults(stage), step.Inner)
		inner.outerNumbers = numbers
		source, _ := inner.innerOutput(name)
		return source
	}
	record := step.Output(name)
	if record == nil {
		return nil
	}
	source := g.values.outputOf(step.Computation, record)
	source.lineage = step.Lineage
	return source
}
