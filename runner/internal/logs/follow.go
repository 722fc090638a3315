package logs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

const (
	pollInterval = 200 * time.Millisecond
	// maxRead bounds the memory that following a long log takes.
	maxRead = 1 << 20
)

// Follow copies a log to w as it grows, as tail -f does, until ended reports true. The file need not exist yet.
// Lines that a progress bar rewrites are drawn again with a terminal's codes.
func Follow(ctx context.Context, path string, w io.Writer, ended func() bool) error {
	f := follower{path: path, w: w}
	defer f.close()
	for {
		// The file is opened first, since it may be moved when the command ends.
		if err := f.open(); err != nil {
			return err
		}
		last := ended()
		if err := f.catchUp(ctx); err != nil {
			return err
		}
		if last {
			return f.endLine()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

type follower struct {
	path   string
	w      io.Writer
	file   *os.File // nil until it exists
	shown  []byte   // the end of what w has got
	offset int64    // where shown begins in the file
}

func (f *follower) open() error {
	if f.file != nil {
		return nil
	}
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f.file = file
	return err
}

func (f *follower) close() {
	if f.file != nil {
		f.file.Close()
	}
}

func (f *follower) catchUp(ctx context.Context) error {
	if err := f.open(); err != nil || f.file == nil {
		return err
	}
	for ctx.Err() == nil {
		text, err := io.ReadAll(io.NewSectionReader(f.file, f.offset, maxRead))
		if err != nil {
			return err
		}
		if err := f.show(text); err != nil || len(text) < maxRead {
			return err
		}
	}
	return ctx.Err()
}

// endLine keeps what follows a log off its last line.
func (f *follower) endLine() error {
	if len(f.shown) == 0 || bytes.HasSuffix(f.shown, []byte("\n")) {
		return nil
	}
	_, err := io.WriteString(f.w, "\n")
	return err
}

// show brings w from what it has shown to text, which begins at the same offset.
func (f *follower) show(text []byte) error {
	same := commonPrefix(f.shown, text)
	var erase string
	if same < len(f.shown) {
		same = bytes.LastIndexByte(text[:same], '\n') + 1
		erase = "\r\x1b[K"
		if lines := bytes.Count(f.shown[same:], []byte("\n")); lines > 0 {
			erase = fmt.Sprintf("\r\x1b[%dA\x1b[J", lines)
		}
	}
	old := max(0, len(text)-reach)
	f.shown = text[old:]
	f.offset += int64(old)
	if erase == "" && same == len(text) {
		return nil
	}
	_, err := f.w.Write(append([]byte(erase), text[same:]...))
	return err
}

func commonPrefix(a, b []byte) int {
	length := 0
	for length < len(a) && length < len(b) && a[length] == b[length] {
		length++
	}
	return length
}
