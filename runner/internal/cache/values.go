package cache

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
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
	if !stored.Small() {
		file, err := OpenFile(c.path("values", stored.Hash), os.O_RDONLY, 0)
		if err != nil {
			return nil, ErrDamaged
		}
		defer file.Close()
		data = make([]byte, stored.Size)
		driver.PreferHugePages(data)
		if _, err = io.ReadFull(file, data); err != nil || typed(Sum(data), t) != stored.Hash {
			return nil, ErrDamaged
		}
	}
	var value stages.Value
	err := stages.Guard(func() (err error) {
		if t == stages.FileType {
			value, err = decodeFile(data)
		} else {
			value, err = t.Decode(data)
		}
		return err
	})
	return value, err
}

func decodeFile(data []byte) (stages.Value, error) {
	index, rest, _ := bytes.Cut(data, []byte("\n"))
	file := new(stages.File)
	if err := json.Unmarshal(index, file); err != nil {
		return nil, err
	}
	for i, entry := range file.Entries {
		content := rest[:entry.Size]
		rest = rest[entry.Size:]
		file.Entries[i].Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	}
	return file, nil
}
