package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// Stale is a published file or a marker that is out of date, or a reason why all of a spec's are.
type Stale struct {
	Spec   string `json:"spec"`
	Place  string `json:"place"` // a path; for a marker, with its line and column
	Reason string `json:"reason"`
}

// findings adds one spec's stale items to a report.
type findings struct {
	*Report
	spec string
}

func (f findings) add(place, reason string, args ...any) {
	f.Stale = append(f.Stale, Stale{f.spec, place, fmt.Sprintf(reason, args...)})
}

// read returns a published file, unless it has to report that it cannot.
func (f findings) read(path string) (data []byte, ok bool) {
	f.Files++
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		f.add(path, "it does not exist")
	} else if err != nil {
		f.add(path, "it cannot be read: %v", errors.Unwrap(err))
	}
	return data, err == nil
}

// Check holds the published files and markers against the record, and the record against the origin.
func (p *Publisher) Check(origin Origin, report *Report) error {
	found := findings{report, p.spec.Name}
	r, err := readRecord(p.recordPath())
	outdated := err == nil && p.checkOrigin(origin, r, found)
	if err != nil {
		if r = new(record); errors.Is(err, fs.ErrNotExist) {
			found.add(p.spec.Path, "it has no record, %s, of having been published", p.recordPath())
		} else {
			found.add(p.recordPath(), "this record cannot be read: %v", err)
		}
	}
	names := slices.Collect(maps.Keys(r.Published))
	for _, listed := range p.files {
		names = append(names, listed.target.name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		path := p.target(name, p.spec.Place()).path
		data, readable := found.read(path)
		switch hash, recorded := r.Published[name]; {
		case !readable:
		case !recorded:
			found.add(path, "it has not been published")
		case hash != hashOf(data):
			found.add(path, "it has changed since it was published")
		case outdated:
			found.add(path, "it is older than its spec")
		}
	}
	return p.eachMarker(report, func(d *document, m marker) {
		switch hashes := r.Markers[d.name][m.request]; {
		case hashes == nil:
			found.add(m.String(), "%s has not been published", m.request)
		case !slices.Contains(hashes, hashOf([]byte(d.between(m)))):
			found.add(m.String(), "%s has changed since it was published", m.request)
		case outdated:
			found.add(m.String(), "%s is older than its spec", m.request)
		}
	})
}

// checkOrigin reports whether the spec or one of its files has changed.
func (p *Publisher) checkOrigin(origin Origin, r *record, found findings) bool {
	before := len(found.Stale)
	if origin.spec != r.Spec && !slices.Equal(r.Overrides, p.spec.Overrides) && r.Overrides != nil {
		found.add(p.spec.Path, "it was published with --set %s", strings.Join(r.Overrides, " --set "))
	} else if origin.spec != r.Spec {
		found.add(p.spec.Path, "the spec, or one that it extends, has changed since it was published")
	}
	sources := origin.sources(r)
	names := slices.AppendSeq(slices.Collect(maps.Keys(sources)), maps.Keys(r.Files))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		now, there := sources[name]
		switch then, known := r.Files[name]; {
		case !there:
			found.add(p.target(name, p.spec.Place()).path, "it has gone since %s was published", p.spec.Name)
		case !known:
			found.add(p.target(name, p.spec.Place()).path, "it is new since %s was published", p.spec.Name)
		case now != then:
			found.add(p.target(name, p.spec.Place()).path, "it has changed since %s was published", p.spec.Name)
		}
	}
	return len(found.Stale) > before
}

func (p *Publisher) eachMarker(report *Report, visit func(*document, marker)) error {
	for _, listed := range p.documents {
		d, err := readDocument(listed)
		if err != nil {
			return err
		}
		for _, m := range p.own(d) {
			report.Markers++
			visit(d, m)
		}
	}
	return nil
}

// Compare holds the published files and markers against what the editions would write.
func Compare(editions []*Edition) (*Report, error) {
	report := NewReport()
	err := checkEditions(editions)
	for i := 0; i < len(editions) && err == nil; i++ {
		err = editions[i].compare(report)
	}
	return report, err
}

func (e *Edition) compare(report *Report) error {
	found := findings{report, e.spec.Name}
	for _, f := range e.files {
		if data, readable := found.read(f.path); readable {
			if difference := f.differs(data, f.name); difference != "" {
				found.add(f.path, "%s", difference)
			}
		}
	}
	return e.eachMarker(report, func(d *document, m marker) {
		made, known := e.markers[markerKey{d.name, m.request}]
		placed := content{data: []byte(m.place(made.data, made.layout)), tolerance: made.tolerance}
		for _, bound := range made.bounds {
			placed.bounds = append(placed.bounds, []byte(m.place(bound, made.layout)))
		}
		if !known {
			found.add(m.String(), "%s was added during the run", m.request)
		} else if difference := placed.differs([]byte(d.between(m)), d.name); difference != "" {
			found.add(m.String(), "%s: %s", m.request, difference)
		}
	})
}
