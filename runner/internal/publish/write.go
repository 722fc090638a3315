package publish

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
)

// change is a file's new content.
type change struct {
	path string
	data []byte
}

func (c change) isMade() bool {
	present, err := os.ReadFile(c.path)
	return err == nil && sameBytes(present, c.data)
}

// Write publishes the editions together. Unless force is set, it replaces only what it wrote and nobody has
// edited since.
func Write(editions []*Edition, force bool) (*Report, error) {
	if err := editionClashes(editions); err != nil {
		return nil, err
	}
	if !force {
		if err := checkReplaceable(editions); err != nil {
			return nil, err
		}
	}
	w := writer{report: NewReport()}
	for _, e := range editions {
		if err := w.add(e); err != nil {
			return nil, err
		}
	}
	// The records go last, so that whatever an interruption leaves undone shows as stale.
	changes := slices.DeleteFunc(slices.Concat(w.files, w.documents, w.records), change.isMade)
	for _, c := range changes {
		w.report.Written = append(w.report.Written, c.path)
	}
	return w.report, apply(changes)
}

// writer gathers the changes of several editions, which may share a document.
type writer struct {
	files, documents, records []change
	report                    *Report
}

func (w *writer) add(e *Edition) error {
	r := &record{
		Format:    recordFormat,
		Version:   e.version,
		Digest:    e.digest,
		Spec:      e.origin.spec,
		Overrides: e.origin.overrides,
		Published: map[string]digest.Hash{},
		Markers:   map[string]map[string][]digest.Hash{},
	}
	for _, f := range e.files {
		r.Published[f.name] = hashOf(f.data)
		w.files = append(w.files, change{f.path, f.data})
	}
	for _, listed := range e.publisher.documents {
		hashes, err := w.fill(e, listed)
		if err != nil {
			return err
		}
		r.Markers[listed.name] = hashes
	}
	r.Files = e.origin.sources(r)
	r.Globs = e.origin.globs

	text, err := indentedJSON(r)
	w.records = append(w.records, change{recordPath(e.publisher.spec.Path), text})
	w.report.Files += len(e.files)
	w.report.Versions = append(w.report.Versions, e.version)
	return err
}

// fill rewrites one spec's markers in a document, and returns what the record says of them.
func (w *writer) fill(e *Edition, listed target) (map[string][]digest.Hash, error) {
	pending, err := w.document(listed)
	if err != nil {
		return nil, err
	}
	d, err := parseDocument(listed, string(pending.data))
	if err != nil {
		return nil, err
	}
	hashes := map[string][]digest.Hash{}
	var text strings.Builder
	done := 0
	for _, m := range d.markersOf(e.publisher.spec.Name) {
		made, ok := e.contentOf(d, m, inspection{e.publisher, w.report})
		if !ok {
			continue
		}
		text.WriteString(d.text[done:m.from])
		text.Write(made.data)
		done = m.to
		if hash := hashOf(made.data); !slices.Contains(hashes[m.request], hash) {
			hashes[m.request] = append(hashes[m.request], hash)
		}
		w.report.Markers++
	}
	text.WriteString(d.text[done:])
	pending.data = []byte(text.String())
	return hashes, nil
}

// document returns a document as the editions so far have left it. The first reads it afresh, since it may have been
// edited during the run.
func (w *writer) document(listed target) (*change, error) {
	for i, pending := range w.documents {
		if followLinks(pending.path) == followLinks(listed.path) {
			return &w.documents[i], nil
		}
	}
	d, err := readDocument(listed)
	if err != nil {
		return nil, err
	}
	w.documents = append(w.documents, change{d.path, []byte(d.text)})
	return &w.documents[len(w.documents)-1], nil
}

// apply makes the changes in order. Each file is renamed into place only once all of them have been written under
// hidden names, so that a full disk or a locked folder changes nothing. For that, each write waits inside the next.
func apply(changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	earlier, last := changes[:len(changes)-1], changes[len(changes)-1]
	path := followLinks(last.path)
	options := atomicfile.Options{Durable: true}
	if old, err := os.Stat(path); err == nil {
		options.Permissions = old.Mode().Perm()
	}
	var earlierErr error
	err := atomicfile.Write(path, options, func(w io.Writer) error {
		if _, err := w.Write(last.data); err != nil {
			return err
		}
		earlierErr = apply(earlier)
		return earlierErr
	})
	if err != nil && earlierErr == nil {
		return fmt.Errorf("cannot write %s: %w", last.path, withoutPath(err))
	}
	return earlierErr
}
