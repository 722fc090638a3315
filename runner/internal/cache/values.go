package cache

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/xp/xp/stages"
)

// Stored says where to find one encoded value.
type Stored struct {
	Name   string
	Hash   Hash
	Size   int64
	Inline []byte `json:",omitempty"` // the value itself, if it is small
}

// inlineLimit is the size up to which a value stays in its entry, which spares most runs a second file.
const inlineLimit = 1 << 10

// Small reports whether the value is in its entry.
func (s Stored) Small() bool { return s.Size <= inlineLimit }

// ErrDamaged means that a value is missing from the cache, or is not what was stored.
var ErrDamaged = errors.New("a value in the cache is damaged or missing")

// valueWriter hashes a value, and moves it to a temporary file once it outgrows an entry.
type valueWriter struct {
	cache  *Cache
	hash   Hasher
	stored Stored
	file   *os.File
	buffer *bufio.Writer
	err    error // of the cache, as against the value's own
}

func (w *valueWriter) Write(data []byte) (int, error) {
	w.hash.Write(data)
	if w.stored.Size += int64(len(data)); w.stored.Small() {
		w.stored.Inline = append(w.stored.Inline, data...)
		return len(data), nil
	}
	if w.file == nil {
		if w.file, w.err = w.cache.createTemp(); w.err != nil {
			return 0, w.err
		}
		w.buffer = bufio.NewWriterSize(w.file, 32<<10)
		w.buffer.Write(w.stored.Inline)
		w.stored.Inline = nil
	}
	if _, err := w.buffer.Write(data); err != nil {
		w.err = w.cache.unwritable(err)
	}
	return len(data), w.err
}

// Store keeps a value.
func (c *Cache) Store(name string, value stages.Value) (Stored, error) {
	w := &valueWriter{cache: c, stored: Stored{Name: name}}
	err := stages.Guard(func() error { return value.Encode(w) })
	w.stored.Hash = typed(w.hash.Sum(), value.Type())
	switch {
	case w.file == nil:
	case err != nil:
		w.file.Close()
		os.Remove(w.file.Name())
	default:
		err = c.publish(w.file, c.path("values", w.stored.Hash), w.buffer.Flush())
	}
	return w.stored, err
}

// typed returns a value's hash, which covers its type too: the number 1 and the text 1 are the same bytes.
func typed(content Hash, t *stages.Type) Hash { return Sum(append(content[:], t.Name...)) }

// Load checks a stored value against its hash, and decodes it.
func (c *Cache) Load(stored Stored, t *stages.Type) (stages.Value, error) {
	data := stored.Inline
	if !stored.Small() && t.Open == nil {
		file, err := OpenFile(c.path("values", stored.Hash), os.O_RDONLY, 0)
		if err != nil {
			return nil, ErrDamaged
		}
		defer file.Close()
		data = make([]byte, stored.Size)
		stages.PreferHugePages(data)
		if _, err = io.ReadFull(file, data); err != nil || typed(Sum(data), t) != stored.Hash {
			return nil, ErrDamaged
		}
	}
	return c.decode(stored, data, t, nil)
}

// Reopen returns a value that was just stored, and whose type leaves it on disk, as it stands in the cache.
func (c *Cache) Reopen(stored Stored, t *stages.Type) (stages.Value, error) {
	written, _ := os.Stat(c.path("values", stored.Hash)) // if it is gone already, opening it says so
	return c.decode(stored, stored.Inline, t, written)
}

// decode makes a value. One that stays on disk is checked against its hash whenever its file is not as it was
// when last found sound, which may be nil.
func (c *Cache) decode(stored Stored, data []byte, t *stages.Type, sound fs.FileInfo) (value stages.Value, err error) {
	var mu sync.Mutex
	check := func(file *os.File) bool {
		mu.Lock()
		defer mu.Unlock()
		now, err := file.Stat()
		if err != nil {
			return false
		}
		if sound == nil || !os.SameFile(now, sound) || now.Size() != sound.Size() || !now.ModTime().Equal(sound.ModTime()) {
			if hash, err := sumReader(io.NewSectionReader(file, 0, stored.Size), stored.Size); err != nil || typed(hash, t) != stored.Hash {
				return false
			}
		}
		sound = now
		return true
	}
	open := func() (io.ReadSeekCloser, error) {
		if stored.Small() {
			return inMemory{bytes.NewReader(data)}, nil
		}
		file, err := OpenFile(c.path("values", stored.Hash), os.O_RDONLY, 0)
		if err != nil {
			return nil, ErrDamaged
		}
		if !check(file) {
			file.Close()
			return nil, ErrDamaged
		}
		return file, nil
	}
	err = stages.Guard(func() error {
		if t.Open != nil {
			value, err = t.Open(stages.Blob{Size: stored.Size, Open: open})
		} else {
			value, err = t.Decode(data)
		}
		return err
	})
	return value, err
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }
