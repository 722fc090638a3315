// Package publish writes a run's figures, tables and numbers into users' documents, and tells when those are stale.
//
// A file under `publish` and a marker in one of the `documents` are both a request. Publishing has four steps:
//
//   - Read checks the form of the requests.
//   - Resolve finds, before any work, which part of the plan each request stands for.
//   - Render makes an Edition, which is all that one version gives, in memory.
//   - Write replaces the files, and keeps a record of them. Nothing is written unless everything can be.
//
// Check compares the files with the record, and Compare with an edition.
package publish

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages/driver"
)

// Publisher is what one spec publishes.
type Publisher struct {
	spec      *spec.Spec
	files     []*request
	documents []target

	// Resolve fills in the rest.
	plan    *plan.Plan
	markers []*request // their targets are their documents
	others  []marker   // the first marker of each other spec in the documents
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
	p.readFiles(s.Publish, mistakes)
	p.readDocuments(s.Documents, mistakes)
	return p
}

func (p *Publisher) readFiles(section *spec.Node, mistakes *diag.List) {
	if section.Given() && section.Kind != spec.Map {
		mistakes.Put(section.Errorf("publish must be a map, not %s", section.Describe()).
			WithHint("write one `path: what goes there` on each line"))
	}
	for _, entry := range section.Pairs() {
		if strings.Contains(entry.Key, "${") {
			mistakes.Put(entry.KeyPlace.Errorf("the path of a published file cannot hold ${…}").
				WithHint("write it out, and pick its point with `at`"))
		}
		r := readRequest(entry.Node, mistakes)
		if r == nil {
			continue
		}
		r.target = p.target(entry.Key, entry.KeyPlace)
		r.form = formOf(entry.Key)
		p.files = append(p.files, r)
	}
}

func (p *Publisher) readDocuments(section *spec.Node, mistakes *diag.List) {
	for _, item := range section.AsList() {
		document := p.target(item.Text, item.Place)
		repeated := slices.ContainsFunc(p.documents, func(other target) bool { return other.name == document.name })
		switch {
		case item.Kind != spec.Scalar || item.Text == "":
			mistakes.Put(item.Errorf("documents lists Markdown files, not %s", item.Describe()))
		case formOf(item.Text) == texForm:
			mistakes.Put(item.Errorf("documents lists Markdown files, and this is LaTeX").
				WithHint(`list a .tex file under publish, and \input that`))
		case !repeated:
			p.documents = append(p.documents, document)
		}
	}
}

func (p *Publisher) target(written string, place diag.Place) target {
	name := filepath.ToSlash(filepath.Clean(written))
	return target{Place: place, name: name, path: pathFrom(p.spec.Path, name)}
}

// pathFrom returns where a path that is written in a spec leads.
func pathFrom(specPath, written string) string {
	home, err := os.UserHomeDir()
	switch {
	case err == nil && strings.HasPrefix(written, "~/"):
		return filepath.Join(home, written[1:])
	case filepath.IsAbs(written):
		return filepath.Clean(written)
	}
	return filepath.Join(filepath.Dir(specPath), written)
}

// Resolve reads the documents, and checks that the plan gives all that they and the published files ask for.
func (p *Publisher) Resolve(checked *plan.Plan, mistakes *diag.List) {
	if !Wanted(p.spec) {
		return
	}
	p.plan = checked
	for _, listed := range p.documents {
		p.readMarkers(listed, mistakes)
	}
	for _, r := range p.requests() {
		mistakes.Add(r.place(), r.resolve(checked))
	}
	mistakes.Add(p.spec.Place(), Clashes(p))
}

func (p *Publisher) requests() []*request { return slices.Concat(p.files, p.markers) }

// readMarkers makes a request of each of the spec's own markers in a document.
func (p *Publisher) readMarkers(listed target, mistakes *diag.List) {
	d, err := readDocument(listed)
	if err != nil {
		mistakes.Add(listed.Place, err)
		return
	}
	own := d.markersOf(p.spec.Name)
	for _, m := range own {
		r := readRequest(m.settings(), mistakes)
		if r == nil {
			continue
		}
		r.target = listed
		r.form = markerForm
		r.marker = m.request
		p.markers = append(p.markers, r)
	}

	p.notes = append(p.notes, d.notes...)
	if len(own) == 0 {
		const note = "%s has no marker for %s, such as <!-- xp %[2]s: NAME --><!-- /xp -->"
		p.notes = append(p.notes, fmt.Sprintf(note, d.path, p.spec.Name))
	}
	for _, m := range d.markers {
		known := slices.ContainsFunc(p.others, func(other marker) bool { return other.owner == m.owner })
		if m.owner != p.spec.Name && !known {
			p.others = append(p.others, m)
		}
	}
}

// Notes returns what may be amiss: documents without a marker of their spec, and markers that belong to none of
// the specs though they nearly name one.
func Notes(all ...*Publisher) []string {
	var names, notes []string
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, p := range all {
		names = append(names, p.spec.Name)
		for _, note := range p.notes {
			add(note)
		}
	}
	for _, p := range all {
		for _, m := range p.others {
			meant := driver.Closest(m.owner, names)
			if meant != "" && !slices.Contains(names, m.owner) {
				const note = "%v: no spec of these is called %s, so its markers stay as they are; did you mean %q?"
				add(fmt.Sprintf(note, m.Place, m.owner, meant))
			}
		}
	}
	return notes
}
