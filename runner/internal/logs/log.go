// Package logs writes what a command prints to a file as it comes, and follows such a file.
//
// A log holds what a terminal would be showing: a progress bar in its last state, and no escape codes.
package logs

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	endingLines = 20
	endingBytes = 4 << 10

	// redrawInterval is how often a listener hears of a line that is being redrawn.
	redrawInterval = 3 * time.Second
)

// Log is an io.Writer for a command's output. Its methods are safe from any goroutine.
type Log struct {
	path   string
	onLine func(line string)

	// writing guards the fields below it and keeps the calls of onLine in order.
	writing sync.Mutex
	file    *os.File
	size    int64 // of the file
	err     error // the first
	closed  bool
	timer   *time.Timer // set while a report of redrawn lines is due

	// mu guards the screen. It is not held while onLine runs, which may therefore ask for the last line.
	mu      sync.Mutex
	screen  screen
	written bool
}

// New returns a log whose file is made at the first byte, since most commands print nothing.
// onLine, which may be nil, gets each finished line, and a line that is being redrawn every few seconds.
func New(path string, onLine func(line string)) *Log {
	return &Log{path: path, onLine: onLine}
}

// Write never fails, because a full disk must not stop the command. Close reports the first error.
func (l *Log) Write(printed []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed || len(printed) == 0 {
		return len(printed), nil
	}

	l.mu.Lock()
	l.written = true
	l.screen.forgetOldText()
	l.screen.print(printed)
	offset, changed := l.screen.takeChanges()
	finished := l.screen.takeFinished()
	l.mu.Unlock()

	if l.err == nil {
		l.err = l.save(offset, changed)
	}
	if l.onLine != nil {
		l.report(finished)
		l.scheduleRedrawn()
	}
	return len(printed), nil
}

// save replaces all that the file holds from offset on.
func (l *Log) save(offset int64, text []byte) error {
	if l.file == nil {
		file, err := os.Create(l.path)
		if err != nil {
			return err
		}
		l.file = file
	}
	if _, err := l.file.WriteAt(text, offset); err != nil {
		return err
	}
	previousSize := l.size
	l.size = offset + int64(len(text))
	if l.size < previousSize {
		return l.file.Truncate(l.size)
	}
	return nil
}

func (l *Log) report(lines []byte) {
	for line := range strings.Lines(string(lines)) {
		l.onLine(printable(line))
	}
}

func (l *Log) scheduleRedrawn() {
	if l.timer == nil && l.screen.animated() {
		l.timer = time.AfterFunc(redrawInterval, l.reportRedrawn)
	}
}

func (l *Log) reportRedrawn() {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.timer = nil
	if l.closed {
		return
	}

	l.mu.Lock()
	l.screen.endIdleBar()
	finished := l.screen.takeFinished()
	redrawn := l.screen.takeRedrawn()
	l.mu.Unlock()

	l.report(finished)
	l.reportUnlessBlank(redrawn)
	l.scheduleRedrawn()
}

// reportUnlessBlank leaves out the blank lines that a bar leaves when it clears itself.
func (l *Log) reportUnlessBlank(lines []byte) {
	for line := range strings.Lines(string(lines)) {
		if strings.TrimSpace(line) != "" {
			l.onLine(printable(line))
		}
	}
}

// Close gives onLine the lines that it has not had, and returns the first error. It may be called again.
func (l *Log) Close() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.closed {
		return l.err
	}
	l.closed = true
	if l.timer != nil {
		l.timer.Stop()
	}
	if l.onLine != nil {
		l.reportUnlessBlank(l.screen.unfinished())
	}
	if l.file != nil {
		l.err = cmp.Or(l.err, l.file.Close())
	}
	return l.err
}

// Written reports whether anything was printed, and so whether there is a file.
func (l *Log) Written() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.written
}

// LastLine returns the last line that is not blank.
func (l *Log) LastLine() string {
	ending := l.Ending()
	return strings.TrimSpace(ending[strings.LastIndexByte(ending, '\n')+1:])
}

// Ending returns the last 20 lines, without control codes or a final newline.
func (l *Log) Ending() string {
	l.mu.Lock()
	text := l.screen.text
	ending := string(text[max(0, len(text)-endingBytes):])
	l.mu.Unlock()

	lines := strings.Split(strings.TrimRightFunc(ending, unicode.IsSpace), "\n")
	lines = lines[max(0, len(lines)-endingLines):]
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// printable removes what a terminal would act on, the newline included.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return -1
		}
		return r
	}, line)
}
