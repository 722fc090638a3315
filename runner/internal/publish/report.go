package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Report is what publishing, or checking, found.
type Report struct {
	Files    int      `json:"files"` // published files, and markers, that were looked at
	Markers  int      `json:"markers"`
	Versions []string `json:"versions"` // those that the records name, as NAME@v3
	Written  []string `json:"written"`
	Stale    []Stale  `json:"stale"`
}

// Stale is a published file or a marker that is out of date, or a reason why all of a spec's are.
type Stale struct {
	Spec   string `json:"spec"`
	Place  string `json:"place"` // a path; for a marker, with its line and column
	Reason string `json:"reason"`
}

// NewReport returns a report of nothing.
func NewReport() *Report { return &Report{Versions: []string{}, Written: []string{}, Stale: []Stale{}} }

// inspection adds what is found of one spec to a report.
type inspection struct {
	publisher *Publisher
	report    *Report
}

func (in inspection) stale(place, reason string, args ...any) {
	item := Stale{Spec: in.publisher.spec.Name, Place: place, Reason: fmt.Sprintf(reason, args...)}
	in.report.Stale = append(in.report.Stale, item)
}

// readFile counts a published file and returns it. One that cannot be read is stale.
func (in inspection) readFile(path string) (data []byte, ok bool) {
	in.report.Files++
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		in.stale(path, "it does not exist")
	} else if err != nil {
		in.stale(path, "it cannot be read: %v", withoutPath(err))
	}
	return data, err == nil
}

// eachMarker counts and visits the spec's markers, as its documents have them now.
func (in inspection) eachMarker(visit func(*document, marker)) error {
	for _, listed := range in.publisher.documents {
		d, err := readDocument(listed)
		if err != nil {
			return err
		}
		for _, m := range d.markersOf(in.publisher.spec.Name) {
			in.report.Markers++
			visit(d, m)
		}
	}
	return nil
}
