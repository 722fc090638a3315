// Package store holds bytes by their hash: a blob for each file, and a tree for what a folder holds.
// It knows nothing of stages.
//
// A blob gets its name by a rename, and is checked against that name before it is used. So nothing needs to be flushed,
// and a damaged or missing blob only costs the time to make it again. Blobs are read-only, and all have one
// modification time, so any other time shows that something has written to one.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/wire"
)

var (
	// ErrDamaged means that a blob is missing, or is not what was stored.
	ErrDamaged = errors.New("a value in the cache is damaged or missing")
	// ErrUnwritable means that nothing more can be stored, as when the disk is full.
	ErrUnwritable = errors.New("cannot write to the cache")
)

// Ref names some bytes. The zero Ref stands for none.
type Ref struct {
	Hash   digest.Hash
	Size   int64
	Inline []byte `json:",omitempty"` // the bytes themselves, if they are few
}

// InlineLimit is the size up to which bytes stay in their Ref, which spares most stages a file for each output.
const InlineLimit = 1 << 10

// Given reports whether the Ref names any bytes.
func (r Ref) Given() bool { return !r.Hash.IsZero() }

// IsInline reports whether the Ref holds its bytes itself.
func (r Ref) IsInline() bool { return r.Size <= InlineLimit }

// CodeRef encodes or decodes a Ref.
func CodeRef(c *wire.Coder, r *Ref) {
	c.Hash(&r.Hash)
	wire.Int(c, &r.Size)
	c.Bytes(&r.Inline)
}

// Lease is the process's claim on the folder that holds the store.
type Lease interface {
	// Scratch returns a folder of the process's own, on the store's file system.
	Scratch() (string, error)
	// Protect keeps a blob from being collected while the process runs.
	Protect(digest.Hash)
}

// Store is one process's handle on a folder of blobs.
type Store struct {
	root  string
	lease Lease

	mu sync.Mutex
	// sound holds the large blobs that this process has written or checked, with what stat said of each then.
	sound map[digest.Hash]fs.FileInfo
}

// New returns the store in the folder `values` of root.
func New(root string, lease Lease) *Store {
	return &Store{root: root, lease: lease, sound: map[digest.Hash]fs.FileInfo{}}
}

// Folder returns the folder that holds the blobs, each in a subfolder that is named by the start of its hash.
func (s *Store) Folder() string { return filepath.Join(s.root, "values") }

// Path returns where a blob is, or would be.
func (s *Store) Path(hash digest.Hash) string {
	name := hash.String()
	return filepath.Join(s.Folder(), name[:2], name)
}

// Has reports whether the bytes seem to be there. It does not read them.
func (s *Store) Has(ref Ref) bool {
	if ref.IsInline() {
		return true
	}
	info, err := os.Stat(s.Path(ref.Hash))
	return err == nil && info.Size() == ref.Size
}

// WriteError explains a failure to write below root. A folder that has gone means that the cache was deleted meanwhile.
func WriteError(root string, err error) error {
	if errors.Is(err, ErrDamaged) || errors.Is(err, ErrUnwritable) {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrDamaged
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	} else if failed, ok := errors.AsType[*os.LinkError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%w in %s: %w", ErrUnwritable, root, err)
}
