package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/stages/driver"
)

// Put stores what write produces. An error of write's own comes back as it is.
func (s *Store) Put(write func(io.Writer) error) (Ref, error) {
	w := &blobWriter{store: s}
	err := write(w)
	w.ref.Hash = w.hash.Sum()
	if w.file == nil {
		return w.ref, err
	}
	closeErr := errors.Join(w.buffer.Flush(), w.file.Close())
	switch {
	case closeErr != nil:
		err = WriteError(s.root, closeErr)
	case err == nil:
		err = s.admit(w.file.Name(), w.ref)
	}
	if err != nil {
		os.Remove(w.file.Name())
	}
	return w.ref, err
}

// PutBytes stores data.
func (s *Store) PutBytes(data []byte) (Ref, error) {
	return s.Put(func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// PutCopy stores a copy of a file.
func (s *Store) PutCopy(path string) (Ref, error) {
	file, err := digest.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return Ref{}, err
	}
	defer file.Close()
	return s.Put(func(w io.Writer) error {
		buffer := copyBuffers.Get().(*[copyBufferSize]byte)
		defer copyBuffers.Put(buffer)
		_, err := io.CopyBuffer(w, struct{ io.Reader }{file}, buffer[:])
		return err
	})
}

// Adopt stores a file without copying it: the blob is the same file under a second name, and the caller removes
// the first. A file that has other names already is copied, since something could still write to it through those.
func (s *Store) Adopt(path string) (Ref, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Ref{}, err
	}
	if info.Size() <= InlineLimit || !info.Mode().IsRegular() {
		return s.PutCopy(path)
	}
	ref := Ref{Size: info.Size()}
	if ref.Hash, err = digest.SumFile(path); err != nil {
		return Ref{}, err
	}
	if s.isSound(ref) { // as when a command passes on an input, or lists a file both alone and in its folder
		return ref, nil
	}
	temporary, err := s.temporaryName()
	if err != nil {
		return Ref{}, err
	}
	if machine.IdentityOf(info).Links != 1 || os.Link(path, temporary) != nil {
		return s.PutCopy(path)
	}
	return ref, s.admit(temporary, ref)
}

func (s *Store) temporaryName() (string, error) {
	scratch, err := s.lease.Scratch()
	return filepath.Join(scratch, rand.Text()), err
}

// admit makes a finished file the blob for ref, unless there is a sound one already.
func (s *Store) admit(temporary string, ref Ref) error {
	s.lease.Protect(ref.Hash)
	// Reading the blob is quicker than replacing it, for which ext4 would first write the new file out.
	if existing, err := s.openChecked(ref); err == nil {
		existing.Close()
		os.Remove(temporary) // or else it goes with the lease
		return nil
	}
	path := s.Path(ref.Hash)
	err := errors.Join(os.Chtimes(temporary, driver.FileTime, driver.FileTime), machine.MakeReadOnly(temporary))
	if err == nil {
		err = atomicfile.Rename(temporary, path)
	}
	if errors.Is(err, fs.ErrExist) && os.RemoveAll(path) == nil { // a folder is in the way
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return WriteError(s.root, err)
	}
	if ref.Size > checkedEachTime {
		if info, err := os.Stat(path); err == nil {
			s.markSound(ref, info)
		}
	}
	return nil
}

// blobWriter hashes bytes, and moves them to a temporary file once they outgrow a Ref.
type blobWriter struct {
	store  *Store
	ref    Ref
	hash   digest.Hasher
	file   *os.File
	buffer *bufio.Writer
}

// hashedAside is the size from which a piece is hashed on another thread while it is written.
const hashedAside = 512 << 10

func (w *blobWriter) Write(data []byte) (int, error) {
	if len(data) < hashedAside {
		w.hash.Write(data)
	} else {
		var hashing sync.WaitGroup
		hashing.Go(func() { w.hash.Write(data) })
		defer hashing.Wait()
	}
	w.ref.Size += int64(len(data))
	if w.ref.IsInline() {
		w.ref.Inline = append(w.ref.Inline, data...)
		return len(data), nil
	}
	if w.file == nil {
		if err := w.moveToFile(); err != nil {
			return 0, WriteError(w.store.root, err)
		}
	}
	if _, err := w.buffer.Write(data); err != nil {
		return 0, WriteError(w.store.root, err)
	}
	return len(data), nil
}

func (w *blobWriter) moveToFile() error {
	name, err := w.store.temporaryName()
	if err != nil {
		return err
	}
	w.file, err = digest.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	w.buffer = bufio.NewWriterSize(w.file, 32<<10)
	_, err = w.buffer.Write(w.ref.Inline)
	w.ref.Inline = nil
	return err
}
