package store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages/driver"
)

// checkedEachTime is the size up to which reading a blob again is cheaper than remembering that it was sound.
const checkedEachTime = 256 << 10

const copyBufferSize = 256 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyBufferSize]byte) }}

// Read returns the bytes that ref names. They must not be changed.
func (s *Store) Read(ref Ref) ([]byte, error) {
	if ref.IsInline() {
		return ref.Inline, nil
	}
	file, err := s.openBlob(ref)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, ref.Size)
	driver.PreferHugePages(data)
	if _, err := io.ReadFull(file, data); err != nil || digest.Sum(data) != ref.Hash {
		return nil, s.evict(ref)
	}
	return data, nil
}

// Open returns a reader of the bytes that ref names. They are checked first, since a reader may stop before the end.
func (s *Store) Open(ref Ref) (io.ReadCloser, error) {
	if ref.Size > checkedEachTime {
		return s.openChecked(ref)
	}
	data, err := s.Read(ref)
	return io.NopCloser(bytes.NewReader(data)), err
}

func (s *Store) openBlob(ref Ref) (*os.File, error) {
	file, err := digest.OpenFile(s.Path(ref.Hash), os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, ErrDamaged
	}
	return file, err
}

// openChecked opens a blob, and reads it through unless it is as it was when last found sound.
func (s *Store) openChecked(ref Ref) (*os.File, error) {
	file, err := s.openBlob(ref)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && s.wasSound(ref, info) {
		return file, nil
	}
	hash, readErr := digest.SumReader(io.NewSectionReader(file, 0, ref.Size+1), ref.Size)
	if err != nil || readErr != nil || hash != ref.Hash {
		file.Close()
		return nil, s.evict(ref)
	}
	s.markSound(ref, info)
	return file, nil
}

// isSound reports whether this process has found the blob sound, and nothing has touched it since.
func (s *Store) isSound(ref Ref) bool {
	info, err := os.Stat(s.Path(ref.Hash))
	return err == nil && s.wasSound(ref, info)
}

func (s *Store) wasSound(ref Ref, now fs.FileInfo) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	then := s.sound[ref.Hash]
	return then != nil && sameState(then, now)
}

func sameState(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (s *Store) markSound(ref Ref, info fs.FileInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sound[ref.Hash] = info
}

// evict removes a damaged blob, so that no other process is served it, and returns ErrDamaged.
func (s *Store) evict(ref Ref) error {
	os.Remove(s.Path(ref.Hash)) // in a cache that cannot be written it stays, and is found damaged again
	return ErrDamaged
}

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
		_ = os.Chtimes(l.store.Path(l.ref.Hash), driver.FileTime, driver.FileTime) // only the order of times depends on it
		return true
	}
	_ = l.store.evict(l.ref)
	return false
}

// Clone makes a file that shares the blob's blocks until either is changed. It reports whether the file system can.
func (s *Store) Clone(ref Ref, target *os.File) bool {
	if ref.IsInline() {
		return false
	}
	blob, err := s.openBlob(ref)
	if err != nil {
		return false
	}
	defer blob.Close()
	if !cloneFile(target, blob) {
		return false
	}
	checked, err := s.openChecked(ref)
	if err != nil {
		_ = target.Truncate(0) // the caller goes on to copy, and meets the damage there
		return false
	}
	return checked.Close() == nil
}
