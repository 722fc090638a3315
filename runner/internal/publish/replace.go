package publish

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/digest"
)

// checkReplaceable refuses to publish where someone's work would be lost.
func checkReplaceable(editions []*Edition) error {
	check := replaceCheck{written: map[string][]digest.Hash{}}
	records := make([]*record, len(editions))
	recordErrs := make([]error, len(editions))
	for i, e := range editions {
		specPath := e.publisher.spec.Path
		records[i], recordErrs[i] = readRecord(recordPath(specPath))
		for name, hash := range records[i].Published {
			id := identity(pathFrom(specPath, name))
			check.written[id] = append(check.written[id], hash)
		}
	}
	for i, e := range editions {
		for _, f := range e.files {
			check.file(f, recordPath(e.publisher.spec.Path), recordErrs[i])
		}
		if err := check.markers(e, records[i]); err != nil {
			return err
		}
	}
	return check.mistakes.Err()
}

type replaceCheck struct {
	// written has what xp wrote to each file, by its identity. Any spec's record will do, since a file may have
	// passed from one spec to another.
	written  map[string][]digest.Hash
	mistakes diag.List
}

// file lets a file be replaced if a record shows that xp wrote it as it is. One that already has the bytes that it
// would get loses nothing. recordErr is from reading its own spec's record.
func (c *replaceCheck) file(f file, recordPath string, recordErr error) {
	if _, err := os.Stat(f.path); err != nil {
		return // either it is new, or writing will say what is wrong with its path
	}
	refuse := func(format string, args ...any) {
		const hint = "move it away or choose another path, or replace it with `xp publish --force`"
		c.mistakes.Put(f.Errorf(format, args...).WithHint(hint))
	}
	present, err := os.ReadFile(f.path)
	hashes := c.written[identity(f.path)]
	switch {
	case err != nil:
		refuse("%s cannot be read: %v", f.path, withoutPath(err))
	case sameBytes(present, f.data), slices.Contains(hashes, hashOf(present)):
	case hashes != nil:
		refuse("%s has been edited since xp wrote it", f.path)
	case recordErr != nil && !errors.Is(recordErr, fs.ErrNotExist):
		refuse("xp cannot tell whether it wrote %s, since %s cannot be read: %v", f.path, recordPath, recordErr)
	default:
		refuse("%s exists, and xp has no record of having written it", f.path)
	}
}

// markers refuses each marker that xp has filled, and that holds other text since.
// A marker that the record does not know is new, and what it holds is a placeholder.
func (c *replaceCheck) markers(e *Edition, r *record) error {
	in := inspection{e.publisher, NewReport()} // writing makes the report that counts
	return in.eachMarker(func(d *document, m marker) {
		made, willFill := e.contentOf(d, m, in)
		if !willFill || r.Markers[d.name][m.request] == nil {
			return
		}
		present := d.between(m)
		isBlank := len(bytes.TrimSpace(present)) == 0
		if isBlank || sameWords(present, made.data) || r.wroteInDocument(d.name, present) {
			return
		}
		const hint = "move your text outside the two comments and leave nothing between them, " +
			"or replace it with `xp publish --force`"
		c.mistakes.Put(m.Errorf("the text of %s has been edited since xp wrote it", m.request).WithHint(hint))
	})
}

// sameWords reports whether two texts differ in no more than their spaces and line ends.
func sameWords(a, b []byte) bool {
	return slices.EqualFunc(bytes.Fields(a), bytes.Fields(b), bytes.Equal)
}

// withoutPath is for a message that names the file in its own way.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
