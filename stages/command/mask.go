package command

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

const mask = "***"

var (
	// A program may colour a part of a secret, and the log, which has no colours, would put it together again.
	colourCode     = driver.LazyRegexp(`\x1b\[(?:[0-9;]*m|K)`)
	unfinishedCode = driver.LazyRegexp(`\x1b(?:\[[0-9;]{0,40})?$`)
)

// masker passes text on with *** in place of each secret. It holds back an ending that may be the start of one.
type masker struct {
	out       io.Writer
	spellings [][]byte
	encoded   [][]byte // the spellings in base64

	held    []byte
	hidden  []bool // for each byte of held, whether it is part of a secret
	wraps   []bool // and whether it is a line break within base64
	run     int    // how many characters of base64 the last line ends in
	code    []byte // the start of a colour code
	masking bool   // the last byte that was passed on was hidden
}

func (s secrets) masker(out io.Writer) *masker {
	m := &masker{out: out}
	for _, secret := range s {
		m.spellings = append(m.spellings, secret.spellings...)
		m.encoded = append(m.encoded, secret.encoded...)
		// A key of several lines may be printed indented, or in part.
		for line := range strings.Lines(secret.value) {
			if line = strings.TrimSpace(line); len(line) >= minPart && line != secret.value {
				m.spellings = append(m.spellings, []byte(line))
			}
		}
	}
	return m
}

func (m *masker) Write(printed []byte) (int, error) {
	if len(m.spellings) == 0 {
		return m.out.Write(printed)
	}
	text := m.withoutColours(printed)
	m.held = append(m.held, text...)
	m.hidden = append(m.hidden, make([]bool, len(text))...)
	m.markWraps(text)
	undecided := m.hideEncoded()
	for _, spelling := range m.spellings {
		for start := range placesOf(m.held, spelling) {
			m.hide(start, start+len(spelling))
		}
		undecided = max(undecided, unfinished(m.held, spelling))
	}
	return len(printed), m.pass(len(m.held) - undecided)
}

func (m *masker) withoutColours(printed []byte) []byte {
	text := slices.Concat(m.code, printed)
	m.code = unfinishedCode().Find(text)
	return colourCode().ReplaceAllLiteral(text[:len(text)-len(m.code)], nil)
}

// markWraps finds the line breaks that follow a long run of base64. Only those may hold back the end of a line.
func (m *masker) markWraps(text []byte) {
	const shortestLine = 20
	for _, b := range text {
		isWrap := (b == '\n' || b == '\r') && m.run >= shortestLine
		m.wraps = append(m.wraps, isWrap)
		switch {
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b == '+', b == '/':
			m.run++
		case b != '\r':
			m.run = 0
		}
	}
}

// hideEncoded marks the spellings in base64, and returns the length of an ending that may be the start of one.
func (m *masker) hideEncoded() (undecided int) {
	unwrapped := make([]byte, 0, len(m.held))
	origins := make([]int, 0, len(m.held))
	for i, b := range m.held {
		if !m.wraps[i] {
			unwrapped = append(unwrapped, b)
			origins = append(origins, i)
		}
	}
	for _, spelling := range m.encoded {
		for start := range placesOf(unwrapped, spelling) {
			m.hide(origins[start], origins[start+len(spelling)-1]+1)
		}
		if length := unfinished(unwrapped, spelling); length > 0 {
			undecided = max(undecided, len(m.held)-origins[len(origins)-length])
		}
	}
	return undecided
}

// placesOf yields each place where a spelling starts, also where it overlaps another.
func placesOf(text, spelling []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start := 0; ; start++ {
			distance := bytes.Index(text[start:], spelling)
			start += distance
			if distance < 0 || !yield(start) {
				return
			}
		}
	}
}

func (m *masker) hide(start, end int) {
	for i := start; i < end; i++ {
		m.hidden[i] = true
	}
}

// unfinished returns the length of the longest ending of text that is the start of a spelling, but not all of it.
func unfinished(text, spelling []byte) int {
	length := min(len(text), len(spelling)-1)
	for !bytes.HasSuffix(text, spelling[:length]) {
		length--
	}
	return length
}

// pass writes the first count bytes that are held.
func (m *masker) pass(count int) error {
	var text []byte
	for i, b := range m.held[:count] {
		if !m.hidden[i] {
			text = append(text, b)
		} else if !m.masking {
			text = append(text, mask...)
		}
		m.masking = m.hidden[i]
	}
	m.held = slices.Delete(m.held, 0, count)
	m.hidden = slices.Delete(m.hidden, 0, count)
	m.wraps = slices.Delete(m.wraps, 0, count)
	if len(text) == 0 {
		return nil
	}
	_, err := m.out.Write(text)
	return err
}

// flush writes what is held back. Like any write to a log, it cannot fail the command.
func (m *masker) flush() { _ = m.pass(len(m.held)) }

func (s secrets) mask(text string) string {
	if len(s) == 0 {
		return text
	}
	var masked strings.Builder
	m := s.masker(&masked)
	_, _ = io.WriteString(m, text)
	m.flush()
	return masked.String()
}

// maskError returns an error whose message has no secret.
func (s secrets) maskError(err error) error {
	if err == nil || len(s) == 0 {
		return err
	}
	return &maskedError{s.mask(err.Error()), err}
}

type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }
func (e *maskedError) Unwrap() error { return e.cause }
