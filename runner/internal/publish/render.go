package publish

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Values loads an output of a run that has finished.
type Values func(step *results.Step, output string) (stages.Value, error)

// Edition is all that one run of a spec publishes, in memory.
type Edition struct {
	*Publisher
	origin  Origin
	files   []file
	markers map[markerKey]content
}

type markerKey struct{ document, request string }

type file struct {
	target
	content
}

// content is what a request came to.
type content struct {
	data      []byte
	layout    layout   // in a document
	bounds    [][]byte // of text that xp printed: the same, with every float at either end of its tolerance
	tolerance float64
}

// renderer makes an edition.
type renderer struct {
	*Edition
	manifest *results.Manifest
	values   Values
}

// Render makes everything that the spec publishes from a run that ended well. The origin is from before the run, so that an
// edit during it shows as stale. Mistakes that only the values could show come as a *diag.List.
func (p *Publisher) Render(origin Origin, m *results.Manifest, values Values) (*Edition, error) {
	e := renderer{&Edition{Publisher: p, origin: origin, markers: map[markerKey]content{}}, m, values}
	var mistakes diag.List
	for _, r := range slices.Concat(p.files, p.markers) {
		made, err := e.render(r)
		if errors.Is(err, cache.ErrDamaged) {
			return nil, err
		}
		if mistakes.Add(r.from[0].Place, err); r.form == markerForm {
			e.markers[markerKey{r.target.name, r.marker}] = made
		} else {
			e.files = append(e.files, file{r.target, made})
		}
	}
	return e.Edition, mistakes.Err()
}

func (e renderer) render(r *request) (made content, err error) {
	made.tolerance = r.tolerance
	value, err := e.load(r)
	switch v := value.(type) {
	case *stages.Table:
		if !r.inline() {
			made.layout = asBlock
		}
		made.data, err = r.text(v, 1)
		for _, scale := range []float64{1 - r.tolerance, 1 + r.tolerance} {
			bound, _ := r.text(v, scale) // it fails where the text itself has
			made.bounds = append(made.bounds, bound)
		}
	case *stages.Figure:
		made.layout = asEither
		made.data, err = e.figure(r, v)
	case *stages.File:
		made.data, err = copyOf(v, r.form)
	}
	return made, err
}

// load returns a request's value. Numbers come as a table of one row.
func (e renderer) load(r *request) (stages.Value, error) {
	if r.source.output.stage == spec.SweepTable {
		return e.manifest.Table().PickRows(r.source.points), nil
	}
	if r.source.typ != stages.NumberType {
		return e.output(r, r.source.output)
	}
	var names []string
	var row []any
	for _, n := range r.source.numbers {
		value, err := e.number(r, n)
		if err == nil && value == nil && n.named {
			err = fmt.Errorf("%s is empty, since a stage that it needs was left out", n.name)
		}
		if err != nil {
			return nil, err
		}
		names, row = append(names, n.name), append(row, results.AsCell(value))
	}
	return stages.NewTable(names, [][]any{row}), nil
}

func (e renderer) number(r *request, n number) (any, error) {
	if n.output.stage != "" {
		value, err := e.output(r, n.output)
		if err != nil {
			return nil, err
		}
		return value.View()
	}
	for _, point := range []*results.Point{e.manifest.Points[r.source.points[0]], cmp.Or(e.manifest.Summary, new(results.Point))} {
		if value, found := point.Metrics.Get(n.name); found {
			return value, nil
		}
	}
	return e.plan.Point(r.source.points[0]).Scope(n.name, "")
}

func (e renderer) step(r *request, stage string) *results.Step {
	if e.plan.Stage(stage).InSummary {
		return e.manifest.Summary.Step(stage)
	}
	return e.manifest.Points[r.source.points[0]].Step(stage)
}

func (e renderer) output(r *request, o output) (stages.Value, error) {
	step := e.step(r, o.stage)
	value, err := e.values(step, o.name)
	switch {
	case errors.Is(err, plan.ErrEmpty) && step != nil && step.LeftOut != "":
		return nil, fmt.Errorf("%s was left out: %s", o.stage, step.LeftOut)
	case errors.Is(err, plan.ErrEmpty):
		return nil, fmt.Errorf("%s did not give %s with these settings", o.stage, o.name)
	}
	return value, err
}

func copyOf(f *stages.File, form string) ([]byte, error) {
	if f.Folder {
		return nil, errors.New("this is a folder; make the file that you want an output of its own")
	}
	if !strings.EqualFold(f.Extension(), form) {
		return nil, fmt.Errorf("a command's file is published as it is, so the path must have its extension, %q", f.Extension())
	}
	var data bytes.Buffer
	err := f.Entries[0].CopyTo(&data)
	return data.Bytes(), err
}

// figure returns a picture's file, or for a marker the Markdown that shows it.
func (e renderer) figure(r *request, figure *stages.Figure) ([]byte, error) {
	o := r.source.output
	members, _ := figure.View()
	if o.member != "" {
		var err error
		if figure, err = figure.Member(o.member); err != nil {
			return nil, err
		}
	}
	if len(figure.Pictures) != 1 {
		return nil, fmt.Errorf("%s.%s is a set of figures; write %[1]s.%[2]s[MEMBER] with one of %s", o.stage, o.name, stages.FormatCell(members))
	}
	picture := figure.Pictures[0]
	if r.form != markerForm {
		return pictureAs(picture, r.form)
	}
	shown, err := e.shownFile(r, picture)
	if err != nil {
		return nil, err
	}
	address, err := relative(filepath.Dir(r.target.path), shown.path)
	caption := cmp.Or(picture.Caption, e.step(r, o.stage).Caption, o.stage)
	return fmt.Appendf(nil, "![%s](%s)", escapeMarkdown(strings.TrimSpace(caption)), escapePath(address)), err
}

func escapePath(address string) string {
	return strings.ReplaceAll(url.PathEscape(address), "%2F", "/")
}

var unsafeInName = pattern(`[^\pL\pN_.+-]+`)

// shownFile returns the file that a marker's figure links to: one that `publish` lists, or else a new one beside the document.
func (e renderer) shownFile(r *request, picture stages.Picture) (target, error) {
	for _, listed := range e.Publisher.files {
		if listed.source.output == r.source.output && listed.source.points[0] == r.source.points[0] && (listed.form == ".png" || listed.form == ".svg") {
			return listed.target, nil
		}
	}
	stem, form := e.spec.Name+"-"+r.from[0].Text, ".png"
	if r.at != nil {
		stem += "-" + e.manifest.Points[r.source.points[0]].Label
	}
	if len(picture.SVG) > 0 {
		form = ".svg"
	}
	name := strings.Trim(unsafeInName().ReplaceAllString(stem, "-"), "-") + form
	data, err := pictureAs(picture, form)
	made := file{e.target(path.Join(path.Dir(r.target.name), "figures", name), r.from[0].Place), content{data: data}}
	if !slices.ContainsFunc(e.files, func(other file) bool { return other.name == made.name && bytes.Equal(other.data, data) }) {
		e.files = append(e.files, made)
	}
	return made.target, err
}

// relative writes a path as seen from a folder, with forward slashes.
func relative(folder, path string) (string, error) {
	from, fromErr := filepath.Abs(folder)
	to, toErr := filepath.Abs(path)
	address, err := filepath.Rel(from, to)
	return filepath.ToSlash(address), errors.Join(fromErr, toErr, err)
}
