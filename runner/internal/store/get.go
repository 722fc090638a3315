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
