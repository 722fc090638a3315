package logs

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07

	// reach is how many bytes at the end of a log can still be redrawn.
	reach = 64 << 10
	// maxCode bounds an escape code, so that a stray escape cannot swallow what follows.
	maxCode = 2 << 10
)

// screen is as much of a terminal as progress bars use. Unlike on a terminal, text replaces the whole rest of its
// line, so that a short state leaves nothing of a longer one.
type screen struct {
	text   []byte // the end of the log
	offset int64  // where text begins in the log
	code   []byte // an escape code that is not complete yet

	// These are indices into text.
	cursor   int
	saved    int // all before it is in the file
	finished int // all before it was reported as finished lines

	redrawn bool // a line was redrawn since takeRedrawn
	height  int  // how many lines up a bar of several lines goes
	movedUp bool // the cursor went up since endIdleBar
}

func (s *screen) print(printed []byte) {
	for len(printed) > 0 {
		plain := 0
		if len(s.code) == 0 {
			plain = s.plainLength(printed)
		}
		if plain > 0 {
			s.replaceRestOfLine(printed[:plain])
			s.cursor += plain
			printed = printed[plain:]
			continue
		}
		s.control(printed[0])
		printed = printed[1:]
	}
}

// plainLength returns how many bytes can be put at the cursor as they are. At the end of the log, newlines can.
func (s *screen) plainLength(printed []byte) int {
	atEnd := s.cursor == len(s.text)
	for i, b := range printed {
		if b == '\r' || b == '\b' || b == escape || b == '\n' && !atEnd {
			return i
		}
	}
	return len(printed)
}

func (s *screen) control(b byte) {
	switch {
	case b == '\n': // also ends a code that was never completed
		s.code = s.code[:0]
		s.moveDown()
	case len(s.code) > 0 || b == escape:
		s.continueCode(b)
	case b == '\r':
		s.cursor = s.lineStart(s.cursor)
	case b == '\b':
		if s.cursor > 0 && s.text[s.cursor-1] != '\n' {
			_, size := utf8.DecodeLastRune(s.text[:s.cursor])
			s.cursor -= size
		}
	}
}

// continueCode adds a byte to an escape code, which has one of the forms of ECMA-48.
func (s *screen) continueCode(b byte) {
	s.code = append(s.code, b)
	length := len(s.code)
	if length == 1 {
		return
	}
	var complete bool
	switch s.code[1] {
	case '[':
		complete = length > 2 && b >= '@'
		if complete {
			s.applyEscape(b, string(s.code[2:length-1]))
		}
	case ']': // a window's title or a link
		complete = b == bell || b == '\\' && s.code[length-2] == escape
	default:
		complete = b >= '0'
	}
	if complete || length == maxCode {
		s.code = s.code[:0]
	}
}

// applyEscape carries out the codes that move the cursor or erase. Others, such as colours, are dropped.
func (s *screen) applyEscape(command byte, argument string) {
	number, _ := strconv.Atoi(argument) // a missing number is 0
	switch command {
	case 'A':
		s.moveUp(max(1, number))
	case 'F':
		s.cursor = s.lineStart(s.cursor)
		s.moveUp(max(1, number))
	case 'B', 'E':
		for i := 0; i < max(1, number) && s.lineEnd() < len(s.text); i++ {
			s.moveDown()
		}
	case 'G':
		if number <= 1 {
			s.cursor = s.lineStart(s.cursor)
		}
	case 'K':
		if number > 0 {
			s.cursor = s.lineStart(s.cursor)
		}
		s.replaceRestOfLine(nil)
	case 'J':
		if number == 0 { // clearing the whole screen must not lose the log
			s.replace(len(s.text), nil)
		}
	}
}

func (s *screen) lineStart(index int) int { return bytes.LastIndexByte(s.text[:index], '\n') + 1 }

func (s *screen) lineEnd() int {
	if length := bytes.IndexByte(s.text[s.cursor:], '\n'); length >= 0 {
		return s.cursor + length
	}
	return len(s.text)
}

func (s *screen) moveDown() {
	s.cursor = s.lineEnd()
	if s.cursor == len(s.text) {
		s.text = append(s.text, '\n')
	}
	s.cursor++
}

// moveUp goes to the start of an earlier line if the cursor is at the start of its own, and otherwise to the end.
func (s *screen) moveUp(lines int) {
	start := s.lineStart(s.cursor)
	atStart := s.cursor == start
	for i := 0; i < lines && start > 0; i++ {
		start = s.lineStart(start - 1)
	}
	s.cursor = start
	if !atStart {
		s.cursor = s.lineEnd()
	}
	s.finished = min(s.finished, start)
	s.height = max(s.height, bytes.Count(s.text[start:], []byte("\n")))
	s.movedUp = true
}

func (s *screen) replaceRestOfLine(text []byte) { s.replace(s.lineEnd(), text) }

// replace puts text in place of what lies between the cursor and end.
func (s *screen) replace(end int, text []byte) {
	if s.cursor < len(s.text) {
		s.redrawn = true
	}
	s.text = slices.Replace(s.text, s.cursor, end, text...)
	s.saved = min(s.saved, s.cursor)
	s.finished = min(s.finished, s.cursor)
}

// forgetOldText bounds the memory that a log takes.
func (s *screen) forgetOldText() {
	if len(s.text) < 2*reach {
		return
	}
	old := len(s.text) - reach
	s.text = slices.Delete(s.text, 0, old)
	s.offset += int64(old)
	s.cursor = max(0, s.cursor-old)
	s.saved = max(0, s.saved-old)
	s.finished = max(0, s.finished-old)
}

// takeChanges returns the log from the first byte that has changed since the last call.
func (s *screen) takeChanges() (offset int64, text []byte) {
	from := s.saved
	s.saved = len(s.text)
	return s.offset + int64(from), s.text[from:]
}

// takeFinished returns the new lines that no bar will go back to.
func (s *screen) takeFinished() []byte {
	end := s.lineStart(len(s.text))
	for i := 0; i < s.height && end > 0; i++ {
		end = s.lineStart(end - 1)
	}
	from := s.finished
	s.finished = max(from, min(end, s.lineStart(s.cursor)))
	return s.text[from:s.finished]
}

func (s *screen) unfinished() []byte { return s.text[s.finished:] }

// takeRedrawn returns the unfinished lines, if any was redrawn since the last call.
func (s *screen) takeRedrawn() []byte {
	if !s.redrawn {
		return nil
	}
	s.redrawn = false
	return s.unfinished()
}

// animated reports whether takeFinished is holding lines back for a bar.
func (s *screen) animated() bool { return s.redrawn || s.height > 0 }

// endIdleBar takes a bar of several lines to have ended if the cursor has not gone up since the last call.
func (s *screen) endIdleBar() {
	if !s.movedUp {
		s.height = 0
	}
	s.movedUp = false
}
