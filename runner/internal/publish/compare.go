package publish

// Compare compares the published files and markers with what the editions would write.
func Compare(editions []*Edition) (*Report, error) {
	if err := editionClashes(editions); err != nil {
		return nil, err
	}
	report := NewReport()
	for _, e := range editions {
		if err := e.compare(inspection{e.publisher, report}); err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (e *Edition) compare(in inspection) error {
	for _, f := range e.files {
		published, readable := in.readFile(f.path)
		if !readable {
			continue
		}
		if difference := f.difference(published, formOf(f.name)); difference != "" {
			in.stale(f.path, "%s", difference)
		}
	}
	return in.eachMarker(func(d *document, m marker) {
		made, ok := e.contentOf(d, m, in)
		if !ok {
			return
		}
		if difference := made.difference(d.between(m), markerForm); difference != "" {
			in.stale(m.Place.String(), "%s: %s", m.request, difference)
		}
	})
}
