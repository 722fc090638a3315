package publish

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// Results is what an edition is made from: a run that has just ended well, or a version of one.
type Results struct {
	Version  results.Version
	Manifest *results.Manifest
	Value    func(step *results.Step, declared stages.Output, as *stages.Type) (stages.Value, error)
	Origin   Origin // from before the run, so that an edit during it shows as stale
}

// renderer makes an edition.
type renderer struct {
	Results
	publisher *Publisher
	edition   *Edition
}

// Render makes everything that the spec publishes. Mistakes that only the values could show come as a *diag.List.
func (p *Publisher) Render(from Results) (*Edition, error) {
	edition := &Edition{
		publisher: p,
		version:   from.Version.Name(),
		digest:    from.Manifest.Digest,
		origin:    from.Origin,
		markers:   map[markerKey]content{},
	}
	rd := renderer{Results: from, publisher: p, edition: edition}
	var mistakes diag.List
	for _, r := range p.requests() {
		made, err := rd.render(r)
		if errors.Is(err, store.ErrDamaged) {
			return nil, err
		}
		mistakes.Add(r.place(), err)
		if r.form == markerForm {
			edition.markers[markerKey{r.target.name, r.marker}] = made
		} else {
			edition.files = append(edition.files, file{r.target, made})
		}
	}
	return edition, mistakes.Err()
}

func (rd renderer) render(r *request) (content, error) {
	if r.source.typ == stages.NumberType {
		numbers, err := rd.numbers(r)
		if err != nil {
			return content{}, err
		}
		return r.textContent(numbers)
	}
	if r.source.output == rankingOutput {
		return r.textContent(rd.Manifest.Ranking())
	}
	if r.source.output.stage == spec.SweepTable {
		return r.textContent(rd.sweepTable(r))
	}

	found, err := rd.locate(r, r.source.output)
	if err != nil {
		return content{}, err
	}
	if found.table != nil {
		return r.textContent(found.table)
	}
	declared := r.source.declared
	declared.Name = found.name
	value, err := rd.Value(found.step, declared, r.source.typ)
	if err != nil {
		return content{}, err
	}
	made := content{tolerance: r.tolerance}
	switch v := value.(type) {
	case *stages.Table:
		return r.textContent(v)
	case *stages.Figure:
		made.layout = asEither
		made.data, err = rd.figure(r, v)
	case *stages.File:
		made.data, err = copyOf(v, r.form)
	default:
		err = fmt.Errorf("xp cannot publish a %s", value.Type().Name)
	}
	return made, err
}

func (r *request) textContent(t *stages.Table) (content, error) {
	data, err := r.text(t, 1)
	if err != nil {
		return content{}, err
	}
	made := content{data: data, layout: asBlock, tolerance: r.tolerance}
	if r.inline() {
		made.layout = asWords
	}
	for _, scale := range []float64{1 - r.tolerance, 1 + r.tolerance} {
		bound, err := r.text(t, scale)
		if err != nil {
			return content{}, err
		}
		made.bounds = append(made.bounds, bound)
	}
	return made, nil
}

// sweepTable returns the rows of the points that `at` matches.
func (rd renderer) sweepTable(r *request) *stages.Table {
	var matching []int
	for point := range rd.Manifest.Points() {
		if r.picks(stages.Labelled[any](point.Params)) {
			matching = append(matching, point.Index)
		}
	}
	return rd.Manifest.Table().PickRows(matching)
}

// point returns the first point that `at` matches.
func (rd renderer) point(r *request) (*results.Point, error) {
	for point := range rd.Manifest.Points() {
		if r.picks(stages.Labelled[any](point.Params)) {
			return point, nil
		}
	}
	return nil, fmt.Errorf("%s has no such point", rd.edition.version)
}

// numbers returns a request's single values as a table of one row.
func (rd renderer) numbers(r *request) (*stages.Table, error) {
	point, err := rd.point(r)
	if err != nil {
		return nil, err
	}
	var row []any
	for _, n := range r.source.numbers {
		value, err := rd.number(r, point, n)
		if err != nil {
			return nil, err
		}
		if value == nil && n.named {
			return nil, fmt.Errorf("%s is empty, since a stage that it needs was left out", n.name)
		}
		row = append(row, results.AsCell(value))
	}
	return stages.NewTable(r.source.names(), [][]any{row}), nil
}

func (rd renderer) number(r *request, point *results.Point, n number) (any, error) {
	if n.output.stage != "" {
		found, err := rd.locate(r, n.output)
		return found.number, err
	}
	known := []results.Pairs[any]{point.Metrics, point.Params}
	if summary := rd.Manifest.Summary; summary != nil {
		known = []results.Pairs[any]{point.Metrics, summary.Metrics, point.Params}
	}
	for _, pairs := range known {
		if value, found := pairs.Get(n.name); found {
			return value, nil
		}
	}
	return rd.publisher.plan.Point(point.Index).Scope(n.name, "") // a list or a map, which a manifest may lack
}

// located is where a run has an output: in a step under a name, or else at hand.
type located struct {
	step *results.Step
	name string

	table  *stages.Table // the points of an inner spec
	number any
}

func (rd renderer) locate(r *request, o output) (located, error) {
	point, err := rd.point(r)
	if err != nil {
		return located{}, err
	}
	if o.inSummary {
		point = rd.Manifest.Summary
	}
	return rd.locateAt(point, o.stage, o.name)
}

// locateAt follows a name such as fit.model into a stage that is a spec.
func (rd renderer) locateAt(point *results.Point, stage, name string) (located, error) {
	if point == nil || point.Step(stage) == nil {
		return located{}, fmt.Errorf("%s has nothing of %s", rd.edition.version, stage)
	}
	step := point.Step(stage)
	switch {
	case step.LeftOut != "":
		return located{}, fmt.Errorf("%s was left out: %s", stage, step.LeftOut)
	case step.Output(name) != nil:
		return located{step: step, name: name, number: step.Output(name).Value.Value}, nil
	case step.Inner == nil:
		return located{}, fmt.Errorf("%s did not give %s with these settings", stage, name)
	}
	inner := point.InnerResults(stage)
	if name == spec.SweepTable {
		return located{table: inner.Table()}, nil
	}
	if name == spec.RankingTable && inner.Goal != nil {
		return located{table: inner.Ranking()}, nil
	}
	stage, name, _ = strings.Cut(name, ".")
	if number, found := inner.Measure(stage, name); found {
		return located{number: number}, nil
	}
	if inner.Summary.Step(stage) != nil {
		return rd.locateAt(inner.Summary, stage, name)
	}
	return rd.locateAt(inner.Point(0), stage, name)
}

func copyOf(f *stages.File, wanted form) ([]byte, error) {
	if f.Folder {
		return nil, errors.New("this is a folder; make the file that you want an output of its own")
	}
	if formOf(f.Name) != wanted {
		return nil, fmt.Errorf("a command's file is published as it is, so the path must have its extension, %q",
			f.Extension())
	}
	var data bytes.Buffer
	err := f.Entries[0].CopyTo(&data)
	return data.Bytes(), err
}
