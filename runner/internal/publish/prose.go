package publish

import "strings"

// This file finds the comments of a Markdown text that are not in code, by CommonMark's rules. The tests hold it against
// goldmark, which xp does not link because its tables and patterns would slow the start of every command.

var (
	listItem      = pattern(`^ {0,3}(?:[-+*]|\d{1,9}[.)])(?: +|$)`)
	firstItem     = pattern(`^ {0,3}(?:[-+*]|1[.)]) +\S`) // no other interrupts a paragraph
	underline     = pattern(`^ {0,3}(?:=+|-+)$`)
	fenceStart    = pattern("^ {0,3}(?:(`{3,})[^`]*|(~{3,}).*)$")
	quoteStart    = pattern(`^ {0,3}> ?`)
	standsAlone   = pattern(`^ {0,3}(?:#{1,6}(?: |$)|<!--)`) // a heading or a comment, which no paragraph goes on from
	thematicBreak = pattern(`^ {0,3}(?:(?:- *){3,}|(?:\* *){3,}|(?:_ *){3,})$`)
)

// blocks is the state between two lines.
type blocks struct {
	containers  []int // the open quotes, as 0, and list items, as the indentation of their content
	fence       string
	inParagraph bool
}

// lineKind says what a line is to those before it.
type lineKind int

const (
	noProse lineKind = iota
	startsProse
	continuesProse
)

// comments returns the offset of each <!-- in prose.
func comments(text string) (offsets []int) {
	var state blocks
	from, at := 0, 0
	for line := range strings.Lines(text) {
		kind := state.next(expandTabs(strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), " \t\r\n")))
		if kind != continuesProse {
			offsets, from = inlineComments(offsets, text[:at], from), at
		}
		if at += len(line); kind == noProse {
			from = at
		}
	}
	return inlineComments(offsets, text, from)
}

func expandTabs(line string) string {
	var expanded strings.Builder
	for piece := range strings.SplitAfterSeq(line, "\t") {
		piece, tabbed := strings.CutSuffix(piece, "\t")
		if expanded.WriteString(piece); tabbed {
			expanded.WriteString("    "[expanded.Len()%4:])
		}
	}
	return expanded.String()
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func (b *blocks) next(line string) lineKind {
	line, matched := b.enter(line)
	if b.fence != "" && matched == len(b.containers) {
		if indentation(line) < 4 && strings.HasPrefix(strings.TrimSpace(line), b.fence) && strings.Trim(strings.TrimSpace(line), b.fence[:1]) == "" {
			b.fence = ""
		}
		return noProse
	}
	if b.inParagraph && matched == len(b.containers) {
		if underline().MatchString(line) {
			b.inParagraph = false
			return noProse
		}
		if listItem().MatchString(line) && !firstItem().MatchString(line) {
			return continuesProse
		}
	}
	line, opened := openContainers(line)
	fence, apart := fenceStart().FindStringSubmatch(line), standsAlone().MatchString(line) || thematicBreak().MatchString(line)
	if b.inParagraph && opened == nil && line != "" && fence == nil && !apart {
		return continuesProse
	}
	*b = blocks{containers: append(b.containers[:matched], opened...)}
	if fence != nil {
		b.fence = fence[1] + fence[2]
	}
	if fence != nil || line == "" || indentation(line) >= 4 {
		return noProse
	}
	b.inParagraph = !apart
	return startsProse
}

// enter strips the marks of the containers that a line goes on with, and counts them.
func (b *blocks) enter(line string) (rest string, matched int) {
	for i, width := range b.containers {
		if width == 0 {
			width = len(quoteStart().FindString(line))
		} else if line != "" && indentation(line) < width {
			width = 0
		}
		if width == 0 {
			return line, i
		}
		line = line[min(width, len(line)):]
	}
	return line, len(b.containers)
}

func openContainers(line string) (rest string, opened []int) {
	for {
		if quote := quoteStart().FindString(line); quote != "" {
			line, opened = line[len(quote):], append(opened, 0)
			continue
		}
		item := listItem().FindString(line)
		if item == "" || thematicBreak().MatchString(line) {
			return line, opened
		}
		width := len(item)
		if mark := len(strings.TrimRight(item, " ")); width > mark+4 || width == mark { // it begins with code, or on the next line
			width = mark + 1
		}
		line, opened = line[min(width, len(line)):], append(opened, width)
	}
}

// inlineComments adds those in text[at:], a paragraph, that are neither escaped nor in a code span.
func inlineComments(offsets []int, text string, at int) []int {
	ticks := func(at int) int { return len(text[at:]) - len(strings.TrimLeft(text[at:], "`")) }
	for at < len(text) {
		switch {
		case text[at] == '\\':
			at += 2
		case strings.HasPrefix(text[at:], "<!--"):
			offsets = append(offsets, at)
			at += max(len("<!--"), strings.Index(text[at:], "-->"))
		case text[at] == '`':
			opening := ticks(at)
			at += opening
			for end := at; end < len(text); end += max(1, ticks(end)) {
				if ticks(end) == opening {
					at = end + opening
					break
				}
			}
		default:
			at++
		}
	}
	return offsets
}
