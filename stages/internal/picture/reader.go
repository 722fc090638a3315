package picture

import (
	"bytes"
	"io"
	"math"
)

// from returns the rest of a file.
func from(file io.ReaderAt, offset int64) *io.SectionReader {
	return io.NewSectionReader(file, offset, math.MaxInt64-offset)
}

// bytesAt returns count bytes of a file, or nil if it does not have them.
func bytesAt(file io.ReaderAt, offset int64, count int) []byte {
	data := make([]byte, count)
	if n, _ := file.ReadAt(data, offset); n < count {
		return nil
	}
	return data
}

// overlay is a file whose first bytes come from memory.
type overlay struct {
	start []byte
	file  io.ReaderAt
}

// withStartInMemory spares a system call for each of the small reads that headers take.
func withStartInMemory(file io.ReaderAt) io.ReaderAt {
	start := make([]byte, 1024)
	n, err := file.ReadAt(start, 0) // a fault shows again when the rest is read
	if err == io.EOF {
		return bytes.NewReader(start[:n])
	}
	return overlay{start[:n], file}
}

func (o overlay) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= int64(len(o.start)) {
		return o.file.ReadAt(p, offset)
	}
	copied := copy(p, o.start[offset:])
	if copied == len(p) {
		return copied, nil
	}
	n, err := o.file.ReadAt(p[copied:], int64(len(o.start)))
	return copied + n, err
}
