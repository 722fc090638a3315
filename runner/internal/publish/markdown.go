package publish

import (
	"bytes"
	"strings"

	"github.com/xp/xp/stages/driver"
)

func (g grid) markdown() []byte {
	var text bytes.Buffer
	writeLine := func(textOf func(column) string) {
		for _, c := range g {
			text.WriteString("| " + textOf(c) + " ")
		}
		text.WriteString("|\n")
	}
	writeLine(func(c column) string { return escapeMarkdown(c.fullHeading()) })
	writeLine(func(c column) string {
		if c.numeric {
			return "--:"
		}
		return "---"
	})
	for y := range g.height() {
		writeLine(func(c column) string { return c.cells[y].markdown() })
	}
	return text.Bytes()
}

func (c cell) markdown() string {
	text := escapeMarkdown(c.String())
	if c.bold {
		return "**" + strings.TrimSpace(text) + "**" // beside a space, the stars would stay stars
	}
	return text
}

// An underscore inside a word means nothing to Markdown, so names stay readable in the source.
var markdownSyntax = driver.LazyRegexp("[\\\\`*\\[\\]<&|~$\\r\\n]|\\b_+|_+\\b|--+>")

// escapeMarkdown keeps text from becoming markup, a marker, or the end of a cell.
func escapeMarkdown(text string) string {
	return markdownSyntax().ReplaceAllStringFunc(text, func(found string) string {
		switch found[0] {
		case '\r', '\n':
			return " "
		case '<':
			return "&lt;"
		case '`': // a backslash would not keep it from ending a span that a stray one opened
			return "&#96;"
		case '-':
			return strings.TrimSuffix(found, ">") + "&gt;"
		}
		return strings.Repeat(`\`+found[:1], len(found))
	})
}
