package imageset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/delimited"
	"github.com/xp/xp/stages/internal/idx"
	"github.com/xp/xp/stages/internal/ndarray"
	"github.com/xp/xp/stages/internal/npy"
	"github.com/xp/xp/stages/internal/picture"
)

// stream is a file's content, unpacked if it is gzipped. Its format follows from how it starts, not from its name.
type stream struct {
	*bufio.Reader
	file           *os.File
	size, consumed int64         // of the file itself
	packed         *bufio.Reader // of the file itself, if it is gzipped
	start          []byte
}

// open returns a stream that reports progress and ends with the context. Close its file afterwards.
func (l *loader) open(path string) (*stream, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, plain(err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(plain(err), file.Close())
	}
	s := &stream{file: file, size: info.Size()}
	l.work.Expect(int(s.size))
	s.Reader = bufio.NewReaderSize(l.watched(file, func(n int) {
		s.consumed += int64(n)
		l.work.Advance(n)
	}), 1<<16)
	s.start, err = s.Peek(8)
	if s.startsWith("\x1f\x8b") {
		var unpacked io.Reader
		unpacked, err = gzip.NewReader(s.Reader)
		if err == nil {
			s.packed = s.Reader
			s.Reader = bufio.NewReader(unpacked)
			s.start, err = s.Peek(8)
		}
	}
	s.start = slices.Clone(s.start)
	if len(s.start) == 0 && err == io.EOF {
		err = errors.New("it is empty")
	}
	if err != nil && err != io.EOF {
		return nil, errors.Join(plain(err), file.Close())
	}
	return s, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// watched reads r in short steps, which it reports, until the context ends.
func (l *loader) watched(r io.Reader, report func(bytes int)) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := l.ctx.Err(); err != nil {
			return 0, err
		}
		n, err := r.Read(p[:min(len(p), 1<<22)])
		report(n)
		return n, err
	})
}

func (s *stream) startsWith(magic string) bool { return bytes.HasPrefix(s.start, []byte(magic)) }

func (s *stream) isArray() bool { return s.startsWith(npy.Magic) || idx.Begins(s.start) }

func (l *loader) readArray(s *stream) (*ndarray.Array, error) {
	if idx.Begins(s.start) {
		return idx.Read(s, l.reserve)
	}
	return npy.Read(s, l.reserve)
}

// readAll returns the rest of the stream. A gzip file does not state its size, so once it has given a fair sample,
// the whole is judged from the ratio so far; that refuses a bomb long before it fills the memory.
func (l *loader) readAll(s *stream) ([]byte, error) {
	const fairSample = 16 << 20
	expected := float64(s.size)
	if s.packed != nil {
		expected = min(fairSample, 16*expected)
	}
	var data []byte
	for {
		room := expected - float64(len(data)) + 4096
		if err := l.reserve(room); err != nil {
			return nil, err
		}
		data = append(make([]byte, 0, len(data)+int(room)), data...)
		for len(data) < cap(data) {
			n, err := s.Read(data[len(data):cap(data)])
			data = data[:len(data)+n]
			if err == io.EOF {
				return data, nil
			} else if err != nil {
				return nil, plain(err)
			}
		}
		expected = max(fairSample, 1.2*float64(len(data)))
		if s.packed != nil && len(data) >= fairSample {
			expected *= max(1, float64(s.size)/float64(s.consumed-int64(s.packed.Buffered())))
		}
	}
}

// readFile reads a file of images in any format.
func (l *loader) readFile(path string) (*stages.Images, error) {
	s, err := l.open(path)
	if err != nil {
		return nil, err
	}
	defer s.file.Close()
	switch {
	case s.isArray():
		if err := l.Allow("a single array", "range", "background", "channel"); err != nil {
			return nil, err
		}
		array, err := l.readArray(s)
		if err != nil {
			return nil, err
		}
		return l.fromArray(array)
	case s.startsWith("PK\x03\x04"), s.startsWith("PK\x05\x06"):
		return l.readArchive(s)
	case picture.HasExtension(path):
		return l.readPictures([]string{l.Path.Name}, func(string) string { return path }, stages.Labels{})
	}
	if err := s.refuseForeign(); err != nil {
		return nil, err
	}
	content, err := l.readAll(s)
	if err != nil {
		return nil, err
	}
	return l.fromRows(delimited.File{Name: path, Content: content, Settings: l.Settings, Headless: true})
}

// refuseForeign names formats that people may well try, and binary files in general, before they are read as text.
func (s *stream) refuseForeign() error {
	const fix = "; xp reads IDX, CSV, TSV, NPY, NPZ and pictures"
	for magic, format := range map[string]string{
		"\x89HDF":          "an HDF5 file",
		"MATLAB":           "a MATLAB file",
		"PAR1":             "a Parquet file",
		"\x80":             "a Python pickle",
		"\xd0\xcf\x11\xe0": "an Excel workbook",
		"version ":         "a Git LFS pointer, whose content `git lfs pull` fetches",
		"<!DOCTYP":         "a web page",
	} {
		if s.startsWith(magic) {
			return errors.New("it is " + format + fix)
		}
	}
	if start, _ := s.Peek(512); bytes.Contains(start, []byte{0, 0, 0}) {
		return errors.New("its format is unknown" + fix)
	}
	return nil
}
