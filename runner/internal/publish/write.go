package publish

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/digest"
)

// Report is what publishing, or checking, found.
type Report struct {
	Files   int      `json:"files"` // published files, and markers, that were looked at
	Markers int      `json:"markers"`
	Written []string `json:"written"`
	Stale   []Stale  `json:"stale"`
}

// NewReport returns a report of nothing.
func NewReport() *Report { return &Report{Written: []string{}, Stale: []Stale{}} }

// change is a file's new content.
type change struct {
	path string
	data []byte
}

// Write publishes the editions together. Documents are read again, since a run may outlast an edit.
func Write(editions []*Edition) (*Report, error) {
	if err := checkEditions(editions); err != nil {
		return nil, err
	}
	report := NewReport()
	var changes, records []change
	var documents []*document
	for _, e := range editions {
		r := &record{
			Format: recordFormat, Spec: e.origin.spec, Overrides: e.spec.Overrides,
			Published: map[string]digest.Hash{}, Markers: map[string]map[string][]digest.Hash{},
		}
		for _, f := range e.files {
			r.Published[f.name], changes = hashOf(f.data), append(changes, change{f.path, f.data})
			report.Files++
		}
		for _, listed := range e.documents {
			i := slices.IndexFunc(documents, func(d *document) bool { return followLinks(d.path) == followLinks(listed.path) })
			var d *document
			var err error
			if i < 0 {
				d, err = readDocument(listed)
				i, documents = len(documents), append(documents, nil)
			} else {
				d, err = parseDocument(listed, documents[i].text)
			}
			if err != nil {
				return nil, err
			}
			documents[i], r.Markers[listed.name] = d, e.fill(d, report)
		}
		r.Files = e.origin.sources(r)
		records = append(records, change{e.recordPath(), r.encode()})
	}
	for _, d := range documents {
		changes = append(changes, change{d.path, []byte(d.text)})
	}
	// The records go last, so that whatever an interruption leaves undone shows as stale.
	changes = slices.DeleteFunc(append(changes, records...), func(c change) bool {
		now, err := os.ReadFile(c.path)
		return err == nil && bytes.Equal(unixText(now), unixText(c.data))
	})
	for _, c := range changes {
		report.Written = append(report.Written, c.path)
	}
	return report, apply(changes)
}

// checkEditions is Clashes with the figures of markers, whose names are known only now.
func checkEditions(editions []*Edition) error {
	var all []*Publisher
	var written []target
	for _, e := range editions {
		all = append(all, e.Publisher)
		for _, f := range e.files {
			written = append(written, f.target)
		}
	}
	var mistakes diag.List
	checkTargets(all, written, &mistakes)
	return mistakes.Err()
}

// fill rewrites the spec's own markers in a document's text, and returns what the record says of them.
func (e *Edition) fill(d *document, report *Report) map[string][]digest.Hash {
	hashes := map[string][]digest.Hash{}
	var text strings.Builder
	done := 0
	for _, m := range d.markers {
		if made, known := e.markers[markerKey{d.name, m.request}]; known && m.owner == e.spec.Name {
			between := m.place(made.data, made.layout)
			text.WriteString(d.text[done:m.from] + between)
			if done = m.to; !slices.Contains(hashes[m.request], hashOf([]byte(between))) {
				hashes[m.request] = append(hashes[m.request], hashOf([]byte(between)))
			}
			report.Markers++
		}
	}
	d.text, d.markers = text.String()+d.text[done:], nil
	return hashes
}

// apply writes every file under a hidden name before it renames any, so that a full disk or a locked folder changes nothing.
func apply(changes []change) error {
	var drafts []string
	defer func() {
		for _, draft := range drafts {
			os.Remove(draft)
		}
	}()
	for _, c := range changes {
		path := followLinks(c.path)
		drafts = append(drafts, filepath.Join(filepath.Dir(path), ".xp-"+rand.Text()[:10]))
		if err := writeDraft(drafts[len(drafts)-1], path, c.data); err != nil {
			return unwritable(c.path, err)
		}
	}
	for i, c := range changes {
		if err := os.Rename(drafts[i], followLinks(c.path)); err != nil {
			return unwritable(c.path, err)
		}
	}
	return nil
}

// writeDraft gives the draft the permissions of the file that it will replace.
func writeDraft(draft, path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(draft), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have none
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), file.Close())
}

func unwritable(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
