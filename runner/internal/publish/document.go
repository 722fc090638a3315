package publish

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages/driver"
)

// document is a Markdown file with the markers of every spec.
type document struct {
	target
	text    string
	markers []marker
	notes   []string
}

var (
	// markerLike also matches misspellings, so that they are refused and not passed over.
	markerLike = driver.LazyRegexp(`^<!--\s*xp(?:\s|:|-->|$)|^(?i:<!--+\s*/\s*xp(?:\s|:|--+>|$))`)
	opening    = driver.LazyRegexp(`^<!--\s*xp\s+([^:<>\r\n]+?)\s*:\s*([^\s<](?:[^<]|<[^!])*?)\s*-->`)
	closing    = driver.LazyRegexp(`^<!--\s*/xp\s*-->`)
)

const markerSyntax = "write <!-- xp SPEC: NAME -->…<!-- /xp -->"

func readDocument(t target) (*document, error) {
	text, err := os.ReadFile(t.path)
	if err != nil {
		return nil, t.Errorf("%v", spec.Missing(t.path, err))
	}
	if isBinary(text) {
		return nil, t.Errorf("%s is not plain text, so xp cannot find its markers", t.path).
			WithHint("save it as Markdown, in UTF-8")
	}
	return parseDocument(t, string(text))
}

func parseDocument(t target, text string) (*document, error) {
	s := &markerScanner{
		document: &document{target: t, text: text},
		source:   diag.NewSource(t.path, filepath.Dir(t.path), text),
		line:     1,
	}
	end := 0 // of the last comment, inside which no other begins
	for _, c := range findComments([]byte(text)) {
		if c.code || c.offset < end {
			continue
		}
		whole := text[c.offset:]
		if length := strings.Index(whole, "-->"); length >= 0 {
			whole = whole[:length+len("-->")]
			end = c.offset + len(whole)
		}
		if markerLike().MatchString(whole) {
			s.add(c, whole)
		}
	}
	s.abandonOpen()
	return s.document, s.mistakes.Err()
}

// markerScanner pairs the comments that open and close a document's markers.
type markerScanner struct {
	*document
	source   *diag.Source
	mistakes diag.List

	line, counted int     // the number of the line that holds the offset counted
	open          *marker // the one that waits for its closing comment
	openIndented  bool
}

func (s *markerScanner) add(c comment, whole string) {
	lead := s.text[strings.LastIndexByte(s.text[:c.offset], '\n')+1 : c.offset]
	s.line += strings.Count(s.text[s.counted:c.offset], "\n")
	s.counted = c.offset
	place := diag.Place{Source: s.source, Line: s.line, Column: 1 + utf8.RuneCountInString(lead)}

	if parts := opening().FindStringSubmatch(whole); parts != nil {
		s.abandonOpen()
		s.openIndented = c.indented
		s.open = &marker{
			Place:   place,
			owner:   parts[1],
			request: strings.Join(strings.Fields(parts[2]), " "),
			from:    c.offset + len(whole),
			lead:    lead,
			newline: newlineAt(s.text, c.offset),
		}
		return
	}
	// An example of an opening comment must not take a later marker's closing one, and all the prose between them.
	if s.openIndented && !c.indented {
		s.abandonOpen()
	}
	switch {
	case !closing().MatchString(whole):
		s.refuse(place.Errorf("this marker is broken").WithHint(markerSyntax), c.indented)
	case s.open != nil:
		s.open.to = c.offset
		s.markers = append(s.markers, *s.open)
	case len(s.mistakes.Errors) == 0: // otherwise it is likely to be a broken marker's
		s.refuse(place.Errorf("this closes no marker").WithHint(markerSyntax), c.indented)
	}
	s.open = nil
}

func (s *markerScanner) abandonOpen() {
	if s.open != nil {
		s.refuse(s.open.Errorf("this marker is not closed").WithHint("add <!-- /xp --> after it"), s.openIndented)
	}
	s.open = nil
}

// refuse records a mistake. In an indented block, half a marker marks no place and may well be an example.
func (s *markerScanner) refuse(mistake *diag.Error, indented bool) {
	if !indented {
		s.mistakes.Put(mistake)
		return
	}
	s.notes = append(s.notes, fmt.Sprintf("%v: %s, so it is left as indented code", mistake.Place, mistake.Message))
}

// newlineAt returns how the line at an offset ends, or if it is the last, how the one before it does.
func newlineAt(text string, at int) string {
	end := strings.LastIndexByte(text[:at], '\n')
	if next := strings.IndexByte(text[at:], '\n'); next >= 0 {
		end = at + next
	}
	if end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func (d *document) markersOf(owner string) []marker {
	var own []marker
	for _, m := range d.markers {
		if m.owner == owner {
			own = append(own, m)
		}
	}
	return own
}

// between returns what stands between a marker's comments.
func (d *document) between(m marker) []byte { return []byte(d.text[m.from:m.to]) }
