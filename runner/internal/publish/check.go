package publish

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// Check compares the published files and markers with the record, and the record with the origin.
func (p *Publisher) Check(origin Origin, report *Report) error {
	in := inspection{p, report}
	path := recordPath(p.spec.Path)
	r, err := readRecord(path)
	outdated := false
	switch {
	case errors.Is(err, fs.ErrNotExist):
		in.stale(p.spec.Path, "it has no record, %s, of having been published", path)
	case err != nil:
		in.stale(path, "this record cannot be read: %v", err)
	default:
		outdated = in.checkOrigin(origin, r)
	}
	if r.Version != "" {
		report.Versions = append(report.Versions, r.Version)
	}
	in.checkFiles(r, outdated)
	return in.checkMarkers(r, outdated)
}

// checkOrigin reports whether the spec or one of its files has changed.
func (in inspection) checkOrigin(origin Origin, r *record) bool {
	s := in.publisher.spec
	staleBefore := len(in.report.Stale)
	switch {
	case origin.spec == r.Spec:
	case r.Overrides != nil && !slices.Equal(r.Overrides, s.Overrides):
		in.stale(s.Path, "it was published with --set %s", strings.Join(r.Overrides, " --set "))
	case r.Version != "":
		in.stale(s.Path, "the spec, or one that it extends, has changed since %s", r.Version)
	default:
		in.stale(s.Path, "the spec, or one that it extends, has changed since it was published")
	}

	sources := origin.sources(r)
	for _, name := range union(slices.Collect(maps.Keys(sources)), slices.Collect(maps.Keys(r.Files))) {
		path := pathFrom(s.Path, name)
		now, present := sources[name]
		then, recorded := r.Files[name]
		switch {
		case !present:
			in.stale(path, "it has gone since %s was published", s.Name)
		case !recorded:
			in.stale(path, "it is new since %s was published", s.Name)
		case now != then:
			in.stale(path, "it has changed since %s was published", s.Name)
		}
	}
	in.checkGlobs(origin, r)
	return len(in.report.Stale) > staleBefore
}

// checkGlobs passes over a pattern that matches nothing today, since a checkout need not have the data.
func (in inspection) checkGlobs(origin Origin, r *record) {
	s := in.publisher.spec
	for _, pattern := range slices.Sorted(maps.Keys(origin.globs)) {
		now := origin.globs[pattern]
		then, recorded := r.Globs[pattern]
		if !recorded || slices.Equal(now, then) {
			continue
		}
		for _, name := range union(now, then) {
			if !slices.Contains(then, name) {
				in.stale(s.Path, "%s has gained %s since %s was published", pattern, name, s.Name)
			} else if !slices.Contains(now, name) {
				in.stale(s.Path, "%s has lost %s since %s was published", pattern, name, s.Name)
			}
		}
	}
}

func (in inspection) checkFiles(r *record, outdated bool) {
	var listed []string
	for _, request := range in.publisher.files {
		listed = append(listed, request.target.name)
	}
	for _, name := range union(listed, slices.Collect(maps.Keys(r.Published))) {
		path := pathFrom(in.publisher.spec.Path, name)
		data, readable := in.readFile(path)
		hash, recorded := r.Published[name]
		switch {
		case !readable:
		case !recorded:
			in.stale(path, "it has not been published")
		case hash != hashOf(data):
			in.stale(path, "it has changed since it was published")
		case outdated:
			in.stale(path, "it is older than its spec or code")
		}
	}
}

func (in inspection) checkMarkers(r *record, outdated bool) error {
	return in.eachMarker(func(d *document, m marker) {
		hashes := r.Markers[d.name][m.request]
		switch {
		case hashes == nil:
			in.stale(m.Place.String(), "%s has not been published", m.request)
		case !slices.Contains(hashes, hashOf(d.between(m))):
			in.stale(m.Place.String(), "%s has changed since it was published", m.request)
		case outdated:
			in.stale(m.Place.String(), "%s is older than its spec or code", m.request)
		}
	})
}

// union returns the names that either list has, sorted.
func union(a, b []string) []string {
	names := slices.Concat(a, b)
	slices.Sort(names)
	return slices.Compact(names)
}
