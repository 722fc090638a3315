package results

import (
	"fmt"
	"math"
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
const spoolMemory = 1 << 20

func (s *spool) append(data []byte) span {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.tail) > spoolMemory && !s.noDisk {
		s.noDisk = s.moveToFile() != nil
	}
	at := span{s.written + int64(len(s.tail)), len(data)}
	s.tail = append(s.tail, data...)
	return at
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
	s.tail = s.tail[:0]
	return nil
}

// read returns a copy of a span, which may lie in the file, in the tail, or in both.
func (s *spool) read(at span) []byte {
	data := make([]byte, at.size)
	s.mu.Lock()
	file := s.file
	inFile := int(min(max(s.written-at.offset, 0), int64(at.size)))
	if inFile < at.size {
		copy(data[inFile:], s.tail[at.offset+int64(inFile)-s.written:])
	}
	s.mu.Unlock()
	if inFile == 0 {
		return data
	}
	if _, err := file.ReadAt(data[:inFile], at.offset); err != nil {
		panic(fmt.Sprintf("the run's temporary file cannot be read back: %v", err))
	}
	return data
}

// readMany reads the spans that are not empty. If they lie close together, that takes one read.
func (s *spool) readMany(spans []span) (pieces [][]byte) {
	spans = slices.DeleteFunc(spans, func(at span) bool { return at.size == 0 })
	start, end := int64(math.MaxInt64), int64(0)
	var wanted int64
	for _, at := range spans {
		start = min(start, at.offset)
		end = max(end, at.offset+int64(at.size))
		wanted += int64(at.size)
	}
	scattered := end-start > 2*wanted
	if wanted == 0 || scattered {
		for _, at := range spans {
			pieces = append(pieces, s.read(at))
		}
		return pieces
	}
	all := s.read(span{start, int(end - start)})
	for _, at := range spans {
		pieces = append(pieces, all[at.offset-start:][:at.size])
	}
	return pieces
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

// decode reverses spoolValue.
func decode[T any](data []byte, code func(*wire.Coder, *T)) *T {
	value := new(T)
	code(wire.Decoder(data), value)
	return value
}
