package publish

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages/driver"
)

// marker is a pair of comments: <!-- xp OWNER: REQUEST --> and <!-- /xp -->.
type marker struct {
	diag.Place
	owner, request string
	from, to       int    // the offsets of what stands between them
	lead           string // what stands before the first on its line
	newline        string
}

// settings returns the marker as the map that a spec would have under publish.
// Its request looks like `NAME | %d | at size=8, seed=1 | take 5`. A table's cell needs \| for |.
func (m marker) settings() *spec.Node {
	parts := strings.Split(strings.ReplaceAll(m.request, `\|`, "|"), "|")
	settings := &spec.Node{Place: m.Place, Kind: spec.Map}
	settings.Entries = append(settings.Entries, m.entry("from", m.list(parts[0])))
	for _, part := range parts[1:] {
		settings.Entries = append(settings.Entries, m.setting(strings.TrimSpace(part)))
	}
	return settings
}

func (m marker) setting(part string) spec.Entry {
	name, text, _ := strings.Cut(part, " ")
	name = strings.TrimSuffix(name, ":")
	_, known := Settings.Get(name)
	switch {
	case !known && strings.Contains(part, "%"): // a format needs no word before it
		return m.entry("format", m.scalar(part))
	case name == "format" && strings.Contains(text, "="), slices.Contains([]string{"at", "columns", "bold"}, name):
		return m.entry(name, m.pairs(text))
	case name == "by":
		return m.entry(name, m.list(text))
	}
	return m.entry(name, m.scalar(text))
}

func (m marker) entry(key string, value *spec.Node) spec.Entry {
	return spec.Entry{Key: strings.TrimSpace(key), KeyPlace: m.Place, Node: value}
}

func (m marker) scalar(text string) *spec.Node {
	return spec.FromData(strings.TrimSpace(text), m.Place)
}

// list reads `a, b`.
func (m marker) list(text string) *spec.Node {
	list := &spec.Node{Place: m.Place, Kind: spec.List}
	for item := range strings.SplitSeq(text, ",") {
		list.Items = append(list.Items, m.scalar(item))
	}
	return list
}

// pairs reads `a=1, b`, where b is null.
func (m marker) pairs(text string) *spec.Node {
	pairs := &spec.Node{Place: m.Place, Kind: spec.Map}
	for pair := range strings.SplitSeq(text, ",") {
		key, written, hasValue := strings.Cut(pair, "=")
		value := &spec.Node{Place: m.Place, Kind: spec.Null}
		if hasValue {
			value = m.scalar(written)
		}
		pairs.Entries = append(pairs.Entries, m.entry(key, value))
	}
	return pairs
}

// layout says how content stands between a marker's comments.
type layout int

const (
	asWords  layout = iota // within the line
	asBlock                // on lines of its own
	asEither               // as a block if the marker begins its line
)

// containerMarks are the quotes, list bullets and indentation that a line begins with.
var containerMarks = driver.LazyRegexp(`^\x{feff}?((?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*)`)

// layOut returns what should stand between the marker's comments. A block stays inside the marker's quote or list item.
func (m marker) layOut(content []byte, how layout) []byte {
	marks := containerMarks().FindStringSubmatch(m.lead)
	beginsLine := marks[0] == m.lead
	if how == asWords || how == asEither && !beginsLine {
		return content
	}
	indent := strings.Map(blankBullet, marks[1])
	nextLine := m.newline + indent
	blankLine := m.newline + strings.TrimRight(indent, " \t")
	lines := strings.ReplaceAll(strings.TrimSuffix(string(content), "\n"), "\n", nextLine)
	return []byte(blankLine + nextLine + lines + blankLine + nextLine)
}

// blankBullet turns the marks that begin a list item into the spaces that go on with it.
func blankBullet(c rune) rune {
	if c == '>' || c == '\t' {
		return c
	}
	return ' '
}
