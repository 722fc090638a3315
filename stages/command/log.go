package command

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/xp/xp/stages"
)

const (
	endingLines = 20
	endingBytes = 4 << 10
)

// log takes what a command prints. Most short commands print nothing, so its file is made at the first byte.
type log struct {
	folder func() (string, error)
	file   *os.File
	last   []byte
	err    error
}

// Write never fails, since a command whose output is not taken would block. keep reports the first error.
func (l *log) Write(printed []byte) (int, error) {
	l.last = append(l.last, printed...)
	l.last = l.last[max(0, len(l.last)-endingBytes):]
	if l.file == nil && l.err == nil {
		var folder string
		if folder, l.err = l.folder(); l.err == nil {
			l.file, l.err = os.Create(filepath.Join(folder, "command-output.log")) // no input's name has a hyphen inside
		}
	}
	if l.err == nil {
		_, l.err = l.file.Write(printed)
	}
	return len(printed), nil
}

// keep closes the log and hands it to the runner.
func (l *log) keep(w *stages.Work) error {
	if l.file != nil {
		l.err = cmp.Or(l.err, l.file.Close())
	}
	if l.err != nil {
		return fmt.Errorf("the command's log cannot be written: %w", l.err)
	}
	if l.file == nil {
		return nil
	}
	file, err := stages.FileAt(l.file.Name())
	w.KeepLog(file)
	return err
}

func (l *log) ending() string { return lastLines(l.last) }

// explain adds the end of the log to an error, if there is one.
func (l *log) explain(err error) error { return withEnding(err, l.ending()) }

func withEnding(err error, ending string) error {
	if err == nil || ending == "" {
		return err
	}
	return fmt.Errorf("%w\nits log ends:\n  %s", err, strings.ReplaceAll(ending, "\n", "\n  "))
}

// lastLines returns the end of a log as a terminal would have left it: a progress bar in its last state, and no control codes.
func lastLines(printed []byte) string {
	lines := strings.Split(strings.TrimSpace(string(printed[max(0, len(printed)-endingBytes):])), "\n")
	lines = lines[max(0, len(lines)-endingLines):]
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = strings.Map(printable, colourCode.ReplaceAllString(line[strings.LastIndexByte(line, '\r')+1:], ""))
	}
	return strings.Join(lines, "\n")
}

var colourCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return -1
	}
	return r
}
