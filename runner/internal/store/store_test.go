package store

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/xp/xp/runner/internal/digest"
)

type folderLease string

func (l folderLease) Scratch() (string, error) { return string(l), nil }
func (folderLease) Protect(digest.Hash)        {}

func newStore(t *testing.T) *Store { return New(t.TempDir(), folderLease(t.TempDir())) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(size int) []byte { return bytes.Repeat([]byte("0123456789"), size/10+1)[:size] }

// sizes has one for each way in which bytes are held or checked.
var sizes = []int{0, InlineLimit, InlineLimit + 1, checkedEachTime + 1}

func overwrite(t *testing.T, path string, data []byte) {
	must(t, os.Chmod(path, 0o666))
	must(t, os.WriteFile(path, data, 0o666))
}

func TestBytesComeBack(t *testing.T) {
	s := newStore(t)
	for _, size := range sizes {
		want := content(size)
		ref, err := s.PutBytes(want)
		must(t, err)
		reader, err := s.Open(ref)
		must(t, err)
		got, err := io.ReadAll(reader)
		must(t, errors.Join(err, reader.Close()))
		if !bytes.Equal(got, want) || ref.Hash != digest.Sum(want) || !s.Has(ref) {
			t.Errorf("%d bytes came back as %d", size, len(got))
		}
	}
}

func TestDamageIsNeverServed(t *testing.T) {
	harms := map[string]func(data []byte) []byte{
		"flipped":   func(data []byte) []byte { return append([]byte{data[0] ^ 1}, data[1:]...) },
		"cut short": func(data []byte) []byte { return data[:len(data)-1] },
		"emptied":   func([]byte) []byte { return nil },
	}
	for name, harm := range harms {
		for _, size := range sizes[2:] {
			s := newStore(t)
			ref, err := s.PutBytes(content(size))
			must(t, err)
			overwrite(t, s.Path(ref.Hash), harm(content(size)))
			if _, err := s.Open(ref); !errors.Is(err, ErrDamaged) || s.Has(ref) {
				t.Errorf("%d bytes, %s, give %v; still there: %v", size, name, err, s.Has(ref))
			}
		}
	}
}

func TestAnAdoptedFileIsNotCopied(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the number of a file's names is not known here, so it is copied")
	}
	s := newStore(t)
	path := filepath.Join(t.TempDir(), "weights")
	must(t, os.WriteFile(path, content(5000), 0o666))
	written, err := os.Stat(path)
	must(t, err)
	ref, err := s.Adopt(path)
	must(t, err)
	stored, err := os.Stat(s.Path(ref.Hash))
	must(t, err)
	if !os.SameFile(written, stored) || stored.Mode().Perm()&0o222 != 0 {
		t.Errorf("the blob is another file, or has the mode %v", stored.Mode())
	}
}

func TestAFileWithAnotherNameIsLeftAlone(t *testing.T) {
	s := newStore(t)
	data, output := filepath.Join(t.TempDir(), "data"), filepath.Join(t.TempDir(), "output")
	must(t, os.WriteFile(data, content(5000), 0o666))
	must(t, os.Link(data, output))
	ref, err := s.Adopt(output)
	must(t, err)
	if info, _ := os.Stat(data); info.Mode().Perm()&0o200 == 0 {
		t.Error("the user's own file became read-only")
	}
	must(t, os.WriteFile(data, []byte("edited"), 0o666))
	if got, err := s.Read(ref); err != nil || !bytes.Equal(got, content(5000)) {
		t.Errorf("an edit of the user's file reached the blob: %v", err)
	}
}

func TestALoanThatWasChangedIsEvicted(t *testing.T) {
	const size = checkedEachTime + 1
	for name, c := range map[string]struct {
		write  []byte
		intact bool
	}{
		"only read":          {nil, true},
		"written as it was":  {content(size), true},
		"written with other": {bytes.Repeat([]byte{7}, size), false},
	} {
		s := newStore(t)
		ref, err := s.PutBytes(content(size))
		must(t, err)
		path := filepath.Join(t.TempDir(), "input")
		loan, err := s.Lend(ref, path)
		must(t, err)
		if c.write != nil {
			overwrite(t, path, c.write)
		}
		must(t, os.Remove(path))
		if intact := loan.End(); intact != c.intact || s.Has(ref) != c.intact {
			t.Errorf("%s: intact is %v, and the blob is there: %v", name, intact, s.Has(ref))
		}
	}
}

func TestATreeKeepsAnyName(t *testing.T) {
	s := newStore(t)
	file, err := s.PutBytes([]byte("#!/bin/sh"))
	must(t, err)
	want := &Tree{Name: "out", Folder: true, Entries: []TreeEntry{
		{Path: "caf\xe9\n", Content: file, Executable: true},
		{Path: "empty", EmptyFolder: true},
		{Path: "latest", Link: "step10"},
	}}
	ref, err := s.PutTree(want)
	must(t, err)
	if got, err := s.ReadTree(ref); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v)", got, err)
	}
	// Results folders hold this hash, and commands' keys are made from it.
	if got := ref.Hash.String()[:16]; got != "75184b385fc70ec9" {
		t.Errorf("the encoding of trees has changed: the hash begins %s", got)
	}
}

func TestAFolderInTheWayIsReplaced(t *testing.T) {
	s := newStore(t)
	must(t, os.MkdirAll(filepath.Join(s.Path(digest.Sum(content(5000))), "inner"), 0o777))
	ref, err := s.PutBytes(content(5000))
	must(t, err)
	_, err = s.Read(ref)
	must(t, err)
}
