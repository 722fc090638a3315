// Package publish writes a run's figures, tables and numbers into users' documents, and tells when those are stale.
//
// A file under `publish` and a marker in one of the `documents` are both a request. Requests are resolved against the
// plan before any work, and rendered in memory after it. Nothing is written until all of them have been.
package publish

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Publisher is what one spec publishes.
type Publisher struct {
	spec      *spec.Spec
	files     []*request
	documents []target

	// Resolve fills in the rest.
	plan    *plan.Plan
	markers []*request // their targets are their documents
	others  []marker   // the first of each other spec in its documents
	notes   []string
}

// target is a file that a spec writes to.
type target struct {
	diag.Place        // where the spec names it
	name       string // from the spec's folder, with forward slashes
	path       string // from the current folder
}

// Wanted reports whether a spec publishes anything.
func Wanted(s *spec.Spec) bool { return s.Publish.Given() || s.Documents.Given() }

// Read checks the form of a spec's `publish` and `documents`. It looks at no other file.
func Read(s *spec.Spec, mistakes *diag.List) *Publisher {
	p := &Publisher{spec: s}
	if s.Publish.Given() && s.Publish.Kind != spec.Map {
		mistakes.Put(s.Publish.Errorf("publish must be a map, not %s", s.Publish.Describe()).WithHint("write one `path: what goes there` on each line"))
	}
	for _, entry := range s.Publish.Pairs() {
		if r := readRequest(entry.Node, mistakes); r != nil {
			r.target = p.target(entry.Key, entry.KeyPlace)
			r.form = strings.ToLower(filepath.Ext(entry.Key))
			p.files = append(p.files, r)
		}
		if strings.Contains(entry.Key, "${") {
			mistakes.Put(entry.KeyPlace.Errorf("the path of a published file cannot hold ${…}").WithHint("write it out, and pick its point with `at`"))
		}
	}
	for _, item := range s.Documents.AsList() {
		document := p.target(item.Text, item.Place)
		if item.Kind != spec.Scalar || item.Text == "" {
			mistakes.Put(item.Errorf("documents lists Markdown files, not %s", item.Describe()))
		} else if strings.EqualFold(filepath.Ext(item.Text), ".tex") {
			mistakes.Put(item.Errorf("documents lists Markdown files, and this is LaTeX").WithHint(`list a .tex file under publish, and \input that`))
		} else if !slices.ContainsFunc(p.documents, func(other target) bool { return other.name == document.name }) {
			p.documents = append(p.documents, document)
		}
	}
	return p
}

func (p *Publisher) target(written string, place diag.Place) target {
	t := target{place, filepath.ToSlash(filepath.Clean(written)), filepath.Clean(written)}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(t.name, "~/") {
		t.path = filepath.Join(home, t.name[1:])
	} else if !filepath.IsAbs(written) {
		t.path = filepath.Join(filepath.Dir(p.spec.Path), written)
	}
	return t
}

// Resolve reads the documents, and checks that the plan gives all that they and the published files ask for.
func (p *Publisher) Resolve(checked *plan.Plan, mistakes *diag.List) {
	if !Wanted(p.spec) {
		return
	}
	p.plan = checked
	for _, listed := range p.documents {
		d, err := readDocument(listed)
		if err != nil {
			mistakes.Add(listed.Place, err)
			continue
		}
		for _, m := range p.own(d) {
			if r := readRequest(m.settings(), mistakes); r != nil {
				r.target, r.form, r.marker = listed, markerForm, m.request
				p.markers = append(p.markers, r)
			}
		}
	}
	for _, r := range slices.Concat(p.files, p.markers) {
		mistakes.Add(r.from[0].Place, r.resolve(checked))
	}
	mistakes.Add(p.spec.Place(), Clashes(p))
}

// own returns the spec's markers in a document, and remembers what Notes needs.
func (p *Publisher) own(d *document) (own []marker) {
	for _, m := range d.markers {
		if m.owner == p.spec.Name {
			own = append(own, m)
		} else if !slices.ContainsFunc(p.others, func(other marker) bool { return other.owner == m.owner }) {
			p.others = append(p.others, m)
		}
	}
	if own == nil {
		p.notes = append(p.notes, d.path+" has no marker for "+p.spec.Name+", such as <!-- xp "+p.spec.Name+": NAME --><!-- /xp -->")
	}
	return own
}

// Notes returns what may be amiss: documents without a marker of their spec, and markers that belong to none of
// the specs though they nearly name one.
func Notes(all ...*Publisher) (notes []string) {
	var names []string
	for _, p := range all {
		names, notes = append(names, p.spec.Name), append(notes, p.notes...)
	}
	for _, p := range all {
		for _, m := range p.others {
			hint := stages.Suggest(m.owner, names)
			note := m.Place.String() + ": no spec of these is called " + m.owner + ", so its markers stay as they are; " + hint
			if !slices.Contains(names, m.owner) && strings.HasPrefix(hint, "did you mean") && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}
