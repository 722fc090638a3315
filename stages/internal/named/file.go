package named

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/xp/xp/stages"
)

// file is one of a dataset's files, unpacked.
type file struct {
	name   string
	size   int
	sha256 string
}

// fill reads the file into data and checks it. It never reads more than the file's known size.
func (f file) fill(ctx context.Context, w *stages.Work, data []byte, from source) error {
	const chunkSize = 1 << 18
	stream, err := from.open(ctx, f.name)
	if err != nil {
		return err
	}
	defer stream.Close()
	var r io.Reader = stream
	if _, plain := from.(unpacked); !plain {
		if r, err = gzip.NewReader(stream); err != nil {
			return err
		}
	}

	// Hashing takes as long as reading, so it runs beside it.
	chunks, digest := make(chan []byte, 1+f.size/chunkSize), make(chan string)
	go func() {
		hash := sha256.New()
		for chunk := range chunks {
			hash.Write(chunk)
		}
		digest <- hex.EncodeToString(hash.Sum(nil))
	}()
	w.Expect(f.size)
	for len(data) > 0 && err == nil && ctx.Err() == nil {
		chunk := data[:min(chunkSize, len(data))]
		_, err = io.ReadFull(r, chunk)
		chunks <- chunk
		w.Advance(len(chunk))
		data = data[len(chunk):]
	}
	close(chunks)
	switch sum := <-digest; {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short")
	case err == nil && sum != f.sha256:
		return errors.New("the file has the wrong SHA-256")
	}
	return err
}

// keep writes a file that appears whole or not at all. It needs no fsync, as every read checks the hash.
func keep(path string, data []byte) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	removeLeftovers(folder)
	temporary, err := os.CreateTemp(folder, partialPattern)
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(0o644), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

const partialPattern = ".partial-*"

// removeLeftovers deletes what killed processes were writing.
func removeLeftovers(folder string) {
	leftovers, _ := filepath.Glob(filepath.Join(folder, partialPattern))
	for _, path := range leftovers {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			os.Remove(path)
		}
	}
}
