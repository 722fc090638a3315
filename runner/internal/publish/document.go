package publish

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
)

// document is a Markdown file with the markers of every spec.
type document struct {
	target
	text    string
	markers []marker
}

// marker is a pair of comments: <!-- xp OWNER: REQUEST --> and <!-- /xp -->.
type marker struct {
	diag.Place
	owner, request string
	from, to       int    // the offsets of what stands between them
	lead           string // what stands before the first on its line
	newline        string
}

var (
	markerStart = pattern(`^<!--\s*(/?)\s*xp(?:\s|:|-->|$)`)
	opening     = pattern(`^<!--\s*xp\s+([^:<>\r\n]+?)\s*:\s*([^\s<](?:[^<]|<[^!])*?)\s*-->`)
	closing     = pattern(`^<!--\s*/xp\s*-->`)
)

const markerSyntax = "write <!-- xp SPEC: NAME -->…<!-- /xp -->"

func readDocument(t target) (*document, error) {
	text, err := os.ReadFile(t.path)
	if err != nil {
		return nil, t.Errorf("%v", spec.Missing(t.path, err))
	}
	return parseDocument(t, string(text))
}

func parseDocument(t target, text string) (*document, error) {
	d, source := &document{target: t, text: text}, diag.NewSource(t.path, filepath.Dir(t.path), text)
	var mistakes diag.List
	var open *marker
	unclosed := func() {
		if open != nil {
			mistakes.Put(open.Errorf("this marker is not closed").WithHint("add <!-- /xp --> after it"))
		}
	}
	line, counted := 1, 0
	for _, at := range comments(text) {
		start := markerStart().FindStringSubmatch(text[at:])
		if start == nil {
			continue
		}
		line, counted = line+strings.Count(text[counted:at], "\n"), at
		lead := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
		place := diag.Place{Source: source, Line: line, Column: 1 + utf8.RuneCountInString(lead)}
		comment := text[at:]
		if end := strings.Index(comment, "-->"); end >= 0 {
			comment = comment[:end+len("-->")]
		}
		switch parts := opening().FindStringSubmatch(comment); {
		case parts != nil:
			unclosed()
			open = &marker{Place: place, owner: parts[1], request: strings.Join(strings.Fields(parts[2]), " "), from: at + len(comment), lead: lead, newline: newlineAt(text, at)}
			continue
		case !closing().MatchString(comment):
			mistakes.Put(place.Errorf("this marker is broken").WithHint(markerSyntax))
		case open != nil:
			open.to = at
			d.markers = append(d.markers, *open)
		case len(mistakes.Errors) == 0: // otherwise it is likely to be a broken one's
			mistakes.Put(place.Errorf("this closes no marker").WithHint(markerSyntax))
		}
		open = nil
	}
	unclosed()
	return d, mistakes.Err()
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

// settings returns the marker as the map that a spec would have under publish.
// In `NAME | %d | at size=8, seed=1 | take 5`, a format needs no word before it. A table's cell needs \| for |.
func (m marker) settings() *spec.Node {
	scalar := func(text string) *spec.Node { return spec.FromData(strings.TrimSpace(text), m.Place) }
	parts := strings.Split(strings.ReplaceAll(m.request, `\|`, "|"), "|")
	from := &spec.Node{Place: m.Place, Kind: spec.List}
	for name := range strings.SplitSeq(parts[0], ",") {
		from.Items = append(from.Items, scalar(name))
	}
	settings := &spec.Node{Place: m.Place, Kind: spec.Map, Entries: []spec.Entry{{Key: "from", KeyPlace: m.Place, Node: from}}}
	for _, part := range parts[1:] {
		setting, text, _ := strings.Cut(strings.TrimSpace(part), " ")
		setting = strings.TrimSuffix(setting, ":")
		if _, known := Settings.Get(setting); !known && strings.Contains(part, "%") {
			setting, text = "format", part
		}
		value := scalar(text)
		if setting == "at" || setting == "columns" || setting == "format" && text != part && strings.Contains(text, "=") {
			value = &spec.Node{Place: m.Place, Kind: spec.Map}
			for pair := range strings.SplitSeq(text, ",") {
				key, given, found := strings.Cut(pair, "=")
				entry := spec.Entry{Key: strings.TrimSpace(key), KeyPlace: m.Place, Node: &spec.Node{Place: m.Place}}
				if found {
					entry.Node = scalar(given)
				}
				value.Entries = append(value.Entries, entry)
			}
		}
		settings.Entries = append(settings.Entries, spec.Entry{Key: setting, KeyPlace: m.Place, Node: value})
	}
	return settings
}

// layout says how content stands between a marker's comments.
type layout int

const (
	asWords  layout = iota // within the line
	asBlock                // on lines of its own
	asEither               // as a block if the marker begins its line
)

// containerMarks are the quotes, list bullets and indentation that a line begins with.
var containerMarks = pattern(`^\x{feff}?((?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*)`)

// place lays content out between the marker's comments, inside the quote or list item that the marker is in.
func (m marker) place(content []byte, l layout) string {
	marks := containerMarks().FindStringSubmatch(m.lead)
	if l == asWords || l == asEither && marks[0] != m.lead {
		return string(content)
	}
	indent := strings.Map(func(c rune) rune {
		if c == '>' || c == '\t' {
			return c
		}
		return ' '
	}, marks[1])
	blank := m.newline + strings.TrimRight(indent, " \t")
	lines := strings.ReplaceAll(strings.TrimSuffix(string(content), "\n"), "\n", m.newline+indent)
	return blank + m.newline + indent + lines + blank + m.newline + indent
}

// between returns what stands between a marker's comments now.
func (d *document) between(m marker) string { return d.text[m.from:m.to] }
