package publish

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/digest"
)

// checkReplaceable refuses each file whose content would be lost. A file may be replaced if a record shows that xp
// wrote it as it is now. One that already has the bytes that it would get loses nothing.
func checkReplaceable(editions []*Edition) error {
	// Any of the records will do, since a file may have passed from one spec to another.
	written := map[string][]digest.Hash{}
	unreadable := map[*Edition]error{}
	for _, e := range editions {
		specPath := e.publisher.spec.Path
		r, err := readRecord(recordPath(specPath))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			unreadable[e] = err
		}
		for name, hash := range r.Published {
			id := identity(pathFrom(specPath, name))
			written[id] = append(written[id], hash)
		}
	}

	var mistakes diag.List
	const hint = "move it away or choose another path, or replace it with `xp publish --force`"
	for _, e := range editions {
		for _, f := range e.files {
			if _, err := os.Stat(f.path); err != nil {
				continue // either it is new, or writing will say what is wrong with its path
			}
			present, err := os.ReadFile(f.path)
			hashes := written[identity(f.path)]
			switch {
			case err != nil:
				mistakes.Put(f.Errorf("%s cannot be read: %v", f.path, withoutPath(err)).WithHint(hint))
			case sameBytes(present, f.data), slices.Contains(hashes, hashOf(present)):
			case hashes != nil:
				mistakes.Put(f.Errorf("%s has been edited since xp wrote it", f.path).WithHint(hint))
			case unreadable[e] != nil:
				mistakes.Put(f.Errorf("xp cannot tell whether it wrote %s, since %s cannot be read: %v",
					f.path, recordPath(e.publisher.spec.Path), unreadable[e]).WithHint(hint))
			default:
				mistakes.Put(f.Errorf("%s exists, and xp has no record of having written it", f.path).WithHint(hint))
			}
		}
	}
	return mistakes.Err()
}

// withoutPath is for a message that names the file in its own way.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
