package results

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/wire"
)

// spool is a growing sequence of bytes, of which only the end is in memory. The zero spool is empty.
type spool struct {
	mu      sync.Mutex
	file    *os.File // nil until it is needed
	written int64    // bytes in file
	tail    []byte
	noDisk  bool // there is no room for the file, so all stays in memory
}

// span is a part of a spool.
type span struct {
	offset int64
	size   int
}

// spoolMemory is how many bytes a spool holds before it moves them to its file.
const spoolMemory = 4 << 20

func (s *spool) append(data []byte) span {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.tail) > spoolMemory && !s.noDisk {
		s.noDisk = s.moveToFile() != nil
	}
	if len(s.tail)+len(data) > cap(s.tail) {
		// Double it: append alone grows by a quarter, and copies five times as much.
		s.tail = slices.Grow(s.tail, len(s.tail)+len(data))
	}
	place := span{s.written + int64(len(s.tail)), len(data)}
	s.tail = append(s.tail, data...)
	return place
}

func (s *spool) moveToFile() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "xp-records-")
		if err != nil {
			return err
		}
		s.file = file
		if os.Remove(file.Name()) != nil { // Windows removes no open file
			runtime.AddCleanup(file, func(name string) { os.Remove(name) }, file.Name())
		}
	}
	if _, err := s.file.WriteAt(s.tail, s.written); err != nil {
		return err
	}
	s.written += int64(len(s.tail))
	s.tail = nil // records that were read from it may still share its memory
	return nil
}

func (s *spool) read(place span) []byte {
	s.mu.Lock()
	file := s.file
	tail := s.tail
	start := place.offset - s.written // within the tail
	s.mu.Unlock()
	if start >= 0 {
		return tail[start : start+int64(place.size)]
	}
	data := make([]byte, place.size)
	if _, err := file.ReadAt(data, place.offset); err != nil {
		panic(fmt.Sprintf("the run's temporary file cannot be read back: %v", err))
	}
	return data
}

var encodeBuffers = sync.Pool{New: func() any { return new([]byte) }}

// spoolValue appends a value's encoding to a spool.
func spoolValue[T any](s *spool, value *T, code func(*wire.Coder, *T)) span {
	buffer := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(buffer)
	c := wire.Encoder((*buffer)[:0])
	code(c, value)
	*buffer = c.Data()
	return s.append(*buffer)
}

// unspoolValue reverses spoolValue.
func unspoolValue[T any](s *spool, place span, code func(*wire.Coder, *T)) *T {
	value := new(T)
	code(wire.Decoder(s.read(place)), value)
	return value
}

// records holds a manifest's points by their indices. They may arrive in any order.
type records struct {
	spool spool

	mu      sync.Mutex
	places  []span         // empty for a point that has not arrived
	decoded map[int]*Point // if it is not nil, the points are here and not in the spool
}

// put also raises count to cover the point.
func (r *records) put(point *Point, count *int) {
	place := span{size: 1} // for a point that stays decoded, this only says that it has arrived
	if r.decoded == nil {
		place = spoolValue(&r.spool, point, codePoint)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.decoded != nil {
		r.decoded[point.Index] = point
	}
	for len(r.places) <= point.Index {
		r.places = append(r.places, span{})
		*count = len(r.places)
	}
	r.places[point.Index] = place
}

func (r *records) forget(index int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index < len(r.places) {
		r.places[index] = span{}
	}
}

func (r *records) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.places)
}

func (r *records) placeOf(index int) span {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index < len(r.places) {
		return r.places[index]
	}
	return span{}
}

func (r *records) get(index int) *Point {
	place := r.placeOf(index)
	if place.size == 0 {
		return nil
	}
	if r.decoded != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.decoded[index]
	}
	return unspoolValue(&r.spool, place, codePoint)
}
