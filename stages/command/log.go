package command

import (
	"strings"
	"unicode"
)

const tailBytes = 4 << 10

// tail remembers the end of what is written to it.
type tail struct{ last []byte }

func (t *tail) Write(printed []byte) (int, error) {
	t.last = append(t.last, printed[max(0, len(printed)-tailBytes):]...)
	t.last = t.last[max(0, len(t.last)-tailBytes):]
	return len(printed), nil
}

func (t *tail) String() string { return string(t.last) }

// lastLines returns the end of some text, indented, and without what a terminal would act on.
func lastLines(text string) string {
	const count = 20
	lines := strings.Split(strings.TrimSpace(text[max(0, len(text)-tailBytes):]), "\n")
	text = strings.Join(lines[max(0, len(lines)-count):], "\n  ")
	return "  " + strings.Map(printable, colourCode().ReplaceAllString(text, ""))
}

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' && r != '\n' {
		return -1
	}
	return r
}
