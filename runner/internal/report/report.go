// Package report writes report.html: one page that needs no network and no other file.
//
// All markup comes from page.html, whose engine escapes users' text. The script only sorts rows and puts together
// fragments that were made here, so a run without a sweep, and a sweep's summary, can be read without it.
package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })

// What a report holds at most, so that it opens at once and can be sent. It links to the rest.
const (
	pageBudget   = 10 << 20 // bytes of the figures and tables that are not a point's own
	pointsBudget = 4 << 20  // bytes of the points' figures, tables and logs
	maxPoints    = 20_000
	maxListed    = 50 // notes, distinct errors, and paths
	pageSize     = 15 // points
)

// Source is what a report is made from.
type Source struct {
	Manifest *results.Manifest // with its steps' files
	Spec     func(io.Writer) error
	Value    func(step *results.Step, output string) (stages.Value, error)
}

// page is what page.html shows.
type page struct {
	*results.Manifest
	Heading    string
	Paragraphs []string
	Took       string

	Notes        capped[string]
	Failures     capped[*failure]
	Numbers      []fact // the findings, and the metrics where there is no sweep
	Expectations []*tally
	Params       []fact
	Outputs      []output // the summary's, after those of a run without a sweep
	Shared       []output // those that every point of a sweep has alike
	Sweep        *sweep
	Graph        graph
	Read         capped[results.Path]
	SpecText     string

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// capped is the start of a list.
type capped[T any] struct {
	Items []T
	More  int
}

func first[T any](items []T, most int) capped[T] {
	return capped[T]{items[:min(len(items), most)], max(0, len(items)-most)}
}

// builder holds what the parts of one report share.
type builder struct {
	Source
	runs   map[digest.Hash]*results.Run
	bodies map[digest.Hash]template.HTML // of the values that are embedded
	made   map[string]template.HTML      // fragments, by what they were made from
	err    error                         // the first
}

// Write writes the report.
func (s Source) Write(w io.Writer) error {
	m := s.Manifest
	b := &builder{Source: s, runs: m.RunsByKey(), bodies: map[digest.Hash]template.HTML{}, made: map[string]template.HTML{}}
	var spec strings.Builder
	b.err = s.Spec(&spec)
	scriptHash := sha256.Sum256([]byte(script))
	p := &page{
		Manifest: m, Heading: cmp.Or(m.Title, m.Name), Paragraphs: paragraphs(m.Description), Took: duration(m.Seconds),
		Notes: first(m.Notes(), maxListed), Failures: first(failures(m), maxListed), Expectations: tallies(m),
		Params: params(m), Graph: b.graph(), Read: first(m.Paths, maxListed), SpecText: spec.String(),
		Style: template.CSS(style), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(scriptHash[:]),
	}
	room := pageBudget
	if len(m.Swept) == 0 {
		p.Numbers, p.Outputs = facts(m.Points[0].Metrics), b.outputs(m.Points[0].Steps, "", &room)
	}
	if m.Summary != nil {
		p.Numbers, p.Outputs = append(p.Numbers, facts(m.Summary.Metrics)...), append(p.Outputs, b.outputs(m.Summary.Steps, "", &room)...)
	}
	if len(m.Swept) > 0 {
		shared := sharedSteps(m)
		p.Shared, p.Sweep = b.outputs(shared, "", &room), b.sweep(shared)
	}
	if b.err != nil {
		return b.err
	}
	return templates().Execute(w, p)
}

// render fills in one of the fragments that page.html defines.
func (b *builder) render(name string, data any) template.HTML {
	var markup strings.Builder
	b.err = cmp.Or(b.err, templates().ExecuteTemplate(&markup, name, data))
	return template.HTML(markup.String())
}

// remembered is render for small fragments that many points have alike.
func (b *builder) remembered(name string, data any) template.HTML {
	key, _ := json.Marshal(data) // it holds only text and integers
	markup, known := b.made[name+string(key)]
	if !known {
		markup = b.render(name, data)
		b.made[name+string(key)] = markup
	}
	return markup
}

func paragraphs(text string) []string {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return strings.Split(text, "\n\n")
}
