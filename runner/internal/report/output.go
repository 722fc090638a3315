package report

import (
	"cmp"
	"errors"
	"html/template"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// output is one saved value, or a stage's log. Its body depends on the value alone, so that points can share it.
type output struct {
	Head, Body template.HTML
	within     string // as in its head
}

// outputList has the outputs of one part of the page.
type outputList []output

// fold has the outputs of the points of a stage that is a spec. They are many, so the reader opens them.
type fold struct {
	Stage   string
	Outputs []output
}

// Unfolded returns the outputs that are in no fold.
func (l outputList) Unfolded() []output {
	return slices.DeleteFunc(slices.Clone(l), func(o output) bool { return o.within != "" })
}

// Folds returns the other outputs, by their stages.
func (l outputList) Folds() (folds []fold) {
	for _, o := range l {
		if o.within == "" {
			continue
		}
		i := slices.IndexFunc(folds, func(f fold) bool { return f.Stage == o.within })
		if i < 0 {
			i = len(folds)
			folds = append(folds, fold{Stage: o.within})
		}
		folds[i].Outputs = append(folds[i].Outputs, o)
	}
	return folds
}

// sweptStage returns the stage to one of whose points a step belongs: cv for cv[fold=3]/fit. It is empty if none.
func sweptStage(stepPath string) string {
	stage, _, atPoint := strings.Cut(stepPath, "[")
	if !atPoint {
		return ""
	}
	return results.StageName(stage)
}

// head names an output, and links to its files.
type head struct {
	Stage, Output, Caption string
	Links                  []link
	Within                 string // the stage that is a spec, if the output is of one of its points
}

type link struct{ Text, Address string }

// embedder turns steps' files into fragments of the page.
type embedder struct {
	Source
	bodies   map[bodyKey]template.HTML // of the values that are embedded
	rendered map[string]template.HTML  // small fragments, by what they were made from
	logRoom  *budget
	err      error // the first
}

type bodyKey struct {
	value   digest.Hash
	seenAs  string // the same bytes may be a table in one place, and text in another
	ofPoint bool
}

// placement says where in the page some outputs go.
type placement struct {
	folder  string // what their addresses start from
	room    *budget
	ofPoint bool // they belong to one point of a sweep
}

func newEmbedder(source Source) *embedder {
	return &embedder{
		Source:   source,
		bodies:   map[bodyKey]template.HTML{},
		rendered: map[string]template.HTML{},
		logRoom:  newBudget(logBytes),
	}
}

// render fills in one of fragments.html.
func (e *embedder) render(name string, data any) template.HTML {
	var markup strings.Builder
	e.err = cmp.Or(e.err, templates().ExecuteTemplate(&markup, name, data))
	return template.HTML(markup.String())
}

// renderOnce is render for small fragments that many points have alike.
func (e *embedder) renderOnce(name string, data any) template.HTML {
	key := name + asJSON(data)
	markup, known := e.rendered[key]
	if !known {
		markup = e.render(name, data)
		e.rendered[key] = markup
	}
	return markup
}

// saved is the files of one of a step's outputs, or its log.
type saved struct {
	step  *results.Step
	files []results.File
	results.Output
}

func (s saved) isLog() bool    { return s.files[0].Output == "" }
func (s saved) isFigure() bool { return s.Type == stages.FigureType.Name }
func (s saved) isTable() bool  { return s.Type == stages.TableType.Name }

func (s saved) size() (bytes int64) {
	for _, file := range s.files {
		bytes += file.Size
	}
	return bytes
}

// savedBy groups a step's files by output.
func savedBy(step *results.Step) []saved {
	var all []saved
	for rest := step.Files; len(rest) > 0; {
		name := rest[0].Output
		count := 1
		for count < len(rest) && rest[count].Output == name {
			count++
		}
		s := saved{step: step, files: rest[:count]}
		if record := step.Output(name); record != nil {
			s.Output = *record
		} else if step.Inner != nil { // its one file is the table of its points
			s.Output = results.Output{Name: name, Type: stages.TableType.Name, Hash: s.files[0].Hash}
		}
		all = append(all, s)
		rest = rest[count:]
	}
	return all
}

// outputs shows the steps' files: the figures, then the tables, then the rest.
func (e *embedder) outputs(steps []results.Step, where placement) []output {
	var figures, tables, others []output
	for i := range steps {
		step := &steps[i]
		all := savedBy(step)
		// The stage's caption goes with its first figure, if it has one.
		captioned := max(0, slices.IndexFunc(all, saved.isFigure))
		for k, s := range all {
			h := head{Stage: step.Stage, Output: cmp.Or(s.Name, "log"), Links: links(s.files, where.folder)}
			h.Within = sweptStage(step.Stage)
			if k == captioned {
				h.Caption = step.Caption
			}
			o := output{Head: e.renderOnce("head", h), Body: e.body(s, where), within: h.Within}
			switch {
			case s.isFigure():
				figures = append(figures, o)
			case s.isTable():
				tables = append(tables, o)
			default:
				others = append(others, o)
			}
		}
	}
	return slices.Concat(figures, tables, others)
}

func address(file, folder string) string {
	return (&url.URL{Path: strings.TrimPrefix(file, folder)}).String()
}

// links leads to each of an output's files or, if they are many, to their folder.
func links(files []results.File, folder string) []link {
	const most = 6
	if len(files) > most {
		common := path.Dir(files[0].Path)
		for common != "." && !strings.HasPrefix(files[len(files)-1].Path, common+"/") {
			common = path.Dir(common)
		}
		return []link{{Text: path.Base(common) + "/", Address: address(common+"/", folder)}}
	}
	var list []link
	for _, file := range files {
		list = append(list, link{Text: path.Base(file.Path), Address: address(file.Path, folder)})
	}
	return list
}

// body embeds an output while there is room. After that a figure is shown from its file, where the report is still
// beside it.
func (e *embedder) body(s saved, where placement) template.HTML {
	if s.isLog() {
		return e.logBody(s)
	}
	if !s.isFigure() && !s.isTable() && !s.isText() {
		return ""
	}
	key := bodyKey{value: s.Hash, seenAs: s.Type, ofPoint: where.ofPoint}
	if body, embedded := e.bodies[key]; embedded {
		return body
	}
	if !where.room.spent() && s.size() <= maxLoadedBytes {
		body := e.embed(s, where.ofPoint)
		if where.room.take(max(len(body), leastCost)) {
			e.bodies[key] = body
			return body
		}
	}
	switch {
	case s.isFigure():
		return e.renderOnce("pictures", linkedPictures(s.files, where.folder))
	case s.isTable():
		return e.renderOnce("elsewhere", nil)
	}
	return ""
}

// maxLoadedBytes bounds the files that are read in order to show their start.
const maxLoadedBytes = 32 << 20

// leastCost is what loading anything takes from a budget, so that budgets also bound the time.
const leastCost = 400

func (e *embedder) valueOf(s saved) (stages.Value, error) {
	if s.step.Inner != nil {
		return s.step.Inner.Table(), nil
	}
	return e.Value(s.step, s.Name)
}

func (e *embedder) embed(s saved, ofPoint bool) template.HTML {
	if !s.isFigure() && !s.isTable() {
		return e.textBody(s)
	}
	value, err := e.valueOf(s)
	if err != nil {
		// A program's file may be malformed, which is no reason to lose the version.
		if errors.Is(err, store.ErrDamaged) {
			e.err = cmp.Or(e.err, err)
		}
		return e.render("unreadable", err.Error())
	}
	switch v := value.(type) {
	case *stages.Figure:
		return e.render("pictures", embeddedPictures(v))
	case *stages.Table:
		if !ofPoint {
			return e.render("table", newTable(v, maxRows))
		}
		body := e.render("table", newTable(v, maxPointRows))
		if curves := curvesOf(v); curves != nil && s.step.Inner == nil { // its first column only numbers the points
			body += e.render("curves", asJSON(curves))
		}
		return body
	}
	return ""
}
