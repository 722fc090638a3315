// Package report writes report.html: one page that needs no network and no other file.
//
// A sweep's points are read twice, and never held. The first pass is the survey, which learns the columns, the errors
// and the best points. The second measures the parameters' effects, and lists as many points as there is room for.
//
// All markup comes from page.html, whose engine escapes users' text, or from table.go. The scripts draw charts, sort,
// filter, and put together fragments that were made here. Without them the page still has its numbers and figures.
package report

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

//go:embed page
var pageFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(pageFiles, "page/page.html", "page/fragments.html"))
})

// joined returns the text of some of the page's files.
func joined(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, _ := pageFiles.ReadFile("page/" + name) // it is embedded
		// A checkout may have CRLF, which a browser would take out before it checks the script's hash.
		text.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n"))
	}
	return text.String()
}

// maxListed is how many notes, causes of errors, and paths a report shows.
const maxListed = 50

// Source is what a report is made from.
type Source struct {
	Manifest *results.Manifest // with its steps' files
	Folder   string            // where those files are
	Spec     func(io.Writer) error
	Value    func(step *results.Step, output string) (stages.Value, error)
}

// page is what page.html shows.
type page struct {
	*results.Header
	Heading    string
	Paragraphs []string
	Took       string

	Failed, Unmet int // points
	Causes        capped[*cause]
	Notes         capped[string]
	Numbers       []fact     // the findings, and the metrics where there is no sweep
	Outputs       outputList // the summary's, after those of a run without a sweep
	Expectations  []*tally
	Sweep         *sweep
	Params        []fact
	Graph         graph
	Read          capped[results.Path]
	ReadsFound    []readsFact
	SpecText      string

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// sweep is the part of a page that only a sweep has.
type sweep struct {
	Best     *bestView
	Rankings []rankingView
	Effects  effectsView
	List     listView
	Shared   outputList // those that every point has alike
}

// capped is the start of a list.
type capped[T any] struct {
	Items []T
	More  int
}

func first[T any](items []T, most int) capped[T] {
	shown := min(len(items), most)
	return capped[T]{Items: items[:shown], More: len(items) - shown}
}

// Write writes the report.
func (s Source) Write(w io.Writer) error {
	var spec strings.Builder
	if err := s.Spec(&spec); err != nil {
		return err
	}
	m := s.Manifest
	found := newSurvey(s)
	script := joined("page.js", "chart.js", "filter.js", "panel.js", "points.js", "print.js", "main.js")
	scriptHash := sha256.Sum256([]byte(script))
	p := &page{
		Header:       &m.Header,
		Heading:      cmp.Or(m.Title, m.Name),
		Paragraphs:   paragraphs(m.Description),
		Took:         duration(m.Seconds),
		Failed:       found.statuses[results.Failed],
		Unmet:        found.statuses[results.Unmet],
		Causes:       found.causes.described(found.swept()),
		Notes:        first(found.notes, maxListed),
		Expectations: found.tallies.all,
		Params:       found.paramFacts(),
		Graph:        found.stages.layOut(m.PointCount),
		ReadsFound:   found.stages.readsFacts(),
		Read:         first(m.Paths, maxListed),
		SpecText:     spec.String(),
		Style:        template.CSS(joined("page.css", "print.css")),
		Script:       template.JS(script),
		ScriptHash:   base64.StdEncoding.EncodeToString(scriptHash[:]),
	}

	e := newEmbedder(s)
	own := placement{room: newBudget(pageBytes)}
	addResults := func(point *results.Point) {
		p.Numbers = append(p.Numbers, facts(point.Metrics, showAlone)...)
		p.Outputs = append(p.Outputs, e.outputs(point.Steps, own)...)
	}
	if len(m.Swept) == 0 && found.firstPoint != nil {
		addResults(found.firstPoint)
	}
	if summary := s.Manifest.Summary; summary != nil {
		addResults(summary)
	}
	if len(m.Swept) > 0 {
		shared := e.outputs(found.sharedSteps, own)
		p.Sweep = newSweep(found, e)
		p.Sweep.Shared = shared
	}
	if e.err != nil {
		return e.err
	}
	return templates().ExecuteTemplate(w, "page.html", p)
}

// newSweep makes the second pass over the points.
func newSweep(found *survey, e *embedder) *sweep {
	effects := newEffects(found)
	list := newList(found, e)
	for point := range e.Manifest.Points() {
		effects.add(point)
		list.add(point)
	}
	return &sweep{
		Best:     newBestView(found, e.Manifest),
		Rankings: found.rankingViews(),
		Effects:  effects.view(),
		List:     list.view(),
	}
}

func paragraphs(text string) []string {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n\n")
}
