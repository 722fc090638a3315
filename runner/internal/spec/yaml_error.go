package spec

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// This file gives the YAML library's syntax errors a place and a hint.

var (
	yamlMessage = driver.LazyRegexp(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	// tightColon is name:value, which YAML takes for text, so that it complains of the next line.
	tightColon = driver.LazyRegexp(`^ *\w+:\S`)
	// syntaxTraps are what people write in specs that YAML cannot take, by the text that gives them away.
	syntaxTraps = []struct {
		pattern func() *regexp.Regexp
		hint    string
	}{
		{driver.LazyRegexp(`^ *(\t)`), "indent with spaces, not tabs"},
		{driver.LazyRegexp(`^\s*(\x{a0})`), "this is a no-break space; indent with plain ones"},
		{
			driver.LazyRegexp(`(?:^|[:-] +)[\[{].*?[^"'](\$\{)|(?:^|[:-] +)\[(\$\{)`),
			`within [ ] or { }, ${…} needs quotes: ["${x}"]`,
		},
		{
			driver.LazyRegexp(`^[^"'#]*\?[^#]*(:) `),
			`": " ends a value in YAML; put the whole value in quotes: 'a ? b : c'`,
		},
		{
			driver.LazyRegexp(`(?:^|[:-] +)[\[{][^"'#]*?(\?)`),
			"within [ ] or { }, a value with ? in it needs quotes",
		},
		{
			driver.LazyRegexp(`: +[^"'\[{#\s][^#]*(:)( |$)`),
			`": " ends a value in YAML; put the whole value in quotes`,
		},
		{
			driver.LazyRegexp(`[:-] +("[^"]*"|'[^']*') *[^\s#,\]}:]`),
			"a value that begins with a quote ends at the next one; put the whole value in the other kind of quotes",
		},
		{driver.LazyRegexp(`(?:[:,-] +|\[)([!*&@%])`), "a value that begins with this character needs quotes"},
	}
)

// syntaxError finds the place of the library's complaint.
// The library gives no column, and often the line where the enclosing block starts.
func syntaxError(source *diag.Source, err error) error {
	place := diag.Place{Source: source, Line: 1, Column: 1}
	message := err.Error()
	if match := yamlMessage().FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1])
		place.Line = min(max(line, 1), len(source.Lines))
		message = match[2]
	}
	if strings.Contains(message, "exceeded max depth") {
		return place.Errorf("the spec is nested more than %d levels deep", maxDepth)
	}
	place.Line = firstBadLine(source.Lines, place.Line, message)
	line := place.Text()
	for _, trap := range syntaxTraps {
		if match := trap.pattern().FindStringSubmatchIndex(line); match != nil {
			at := match[2] // the start of the first group, or else of the second
			if at < 0 {
				at = match[4]
			}
			place.Column = 1 + utf8.RuneCountInString(line[:at])
			return place.Errorf("not valid YAML: %s", message).WithHint("%s", trap.hint)
		}
	}
	above := diag.Place{Source: source, Line: place.Line - 1}
	if tightColon().MatchString(above.Text()) {
		above.Column = 1 + strings.IndexByte(above.Text(), ':')
		return above.Errorf("not valid YAML: %s", message).WithHint("put a space after the colon")
	}
	place.Column = 1 + len(line) - len(strings.TrimLeft(line, " "))
	return place.Errorf("not valid YAML: %s", message).
		WithHint("check the indentation, quotes and brackets here and just above")
}

// firstBadLine finds, by bisection, the shortest beginning of the text that draws the same complaint.
func firstBadLine(lines []string, from int, message string) int {
	low, high := from, len(lines)
	for low < high {
		middle := (low + high) / 2
		beginning := []byte(strings.Join(lines[:middle], "\n") + "\n")
		err := stages.Guard(func() error { return yaml.Unmarshal(beginning, new(yaml.Node)) })
		if err != nil && strings.HasSuffix(err.Error(), message) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}
