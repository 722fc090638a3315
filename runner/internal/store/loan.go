package store

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages/driver"
)

// Loan is a blob that has been lent under another name.
type Loan struct {
	store *Store
	ref   Ref
	file  *os.File // open, so that it can be checked whatever becomes of its names
	lent  fs.FileInfo
}

// Lend puts a blob at path, read-only and without a copy. The loan is nil if the file system made it copy after all.
func (s *Store) Lend(ref Ref, path string) (*Loan, error) {
	file, err := s.openChecked(ref)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && os.Link(s.Path(ref.Hash), path) == nil {
		return &Loan{store: s, ref: ref, file: file, lent: info}, nil
	}
	defer file.Close()
	copied, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(copied, file)
	return nil, errors.Join(err, copied.Close(), os.Chtimes(path, driver.FileTime, driver.FileTime))
}

// End reports whether the blob is still as it was lent. Root can write to a read-only file, and so can its owner
// after a chmod. A blob that was changed is evicted.
func (l *Loan) End() (intact bool) {
	defer l.file.Close()
	now, err := l.file.Stat()
	if err == nil && sameState(l.lent, now) {
		return true
	}
	// It may only have been touched.
	hash, err := digest.SumReader(io.NewSectionReader(l.file, 0, l.ref.Size+1), l.ref.Size)
	if err == nil && hash == l.ref.Hash {
		// If the time cannot be put back, only the order of times is affected.
		_ = os.Chtimes(l.store.Path(l.ref.Hash), driver.FileTime, driver.FileTime)
		return true
	}
	_ = l.store.evict(l.ref)
	return false
}
