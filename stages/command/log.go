package command

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
)

const (
	endingLines = 20
	endingBytes = 4 << 10
)

// log passes on what a command prints, and remembers the end of it.
type log struct {
	out  io.Writer
	last []byte
}

func (l *log) Write(printed []byte) (int, error) {
	l.last = append(l.last, printed...)
	l.last = l.last[max(0, len(l.last)-endingBytes):]
	return l.out.Write(printed)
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
