package eval

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Template is text with expressions in it, each written ${…}. $${ stands for a literal ${.
type Template struct {
	Holes []Hole
	tail  string
}

// Hole is one expression of a template.
type Hole struct {
	*Expression
	Offset int // of the expression in the template, in characters
	before string
}

var stringOrBrace = regexp.MustCompile(stringLiteral + `|[{}]`)

// closingBrace returns the position of the } that ends the expression with which text begins, or -1.
func closingBrace(text string) int {
	depth := 1
	at := 0
	for {
		match := stringOrBrace.FindStringIndex(text[at:])
		if match == nil || depth > maxDepth {
			return -1
		}
		start := at + match[0]
		end := at + match[1]
		switch text[start] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return start
			}
		default:
			// If a quote that is never closed hides the brace, end there, so that the parser complains of the quote.
			if brace := strings.IndexByte(text[start:], '}'); brace >= 0 && end == len(text) {
				return start + brace
			}
		}
		at = end
	}
}

// ParseTemplate compiles the expressions in text.
func ParseTemplate(text string) (*Template, error) {
	t := new(Template)
	var literal strings.Builder
	offset := 0 // in characters, of what is left of the text
	for {
		before, rest, found := strings.Cut(text, "${")
		offset += utf8.RuneCountInString(before) + len("${")
		literal.WriteString(before)
		if !found {
			t.tail = literal.String()
			return t, nil
		}
		text = rest
		if strings.HasSuffix(before, "$") {
			literal.WriteString("{")
			continue
		}
		end := closingBrace(rest)
		if end < 0 {
			return nil, &Error{
				Offset:  offset - len("${"),
				Message: "this ${ is never closed",
				Hint:    "add }, or write $${ for the text itself",
			}
		}
		expression, err := Parse(rest[:end])
		if err != nil {
			return nil, shift(err, offset)
		}
		t.Holes = append(t.Holes, Hole{expression, offset, literal.String()})
		literal.Reset()
		text = rest[end+1:]
		offset += utf8.RuneCountInString(rest[:end+1])
	}
}

// shift moves an error from an expression into the text that holds the expression at offset.
func shift(err error, offset int) error {
	if own, ok := errors.AsType[*Error](err); ok {
		return errorAt(own.Offset+offset, own)
	}
	return err
}

// Whole reports whether the template is one expression and nothing else, whose value keeps its type.
func (t *Template) Whole() bool {
	return len(t.Holes) == 1 && t.Holes[0].before == "" && strings.TrimRight(t.tail, "\n") == ""
}

// Eval fills the template in.
func (t *Template) Eval(scope Scope) (any, error) {
	var text strings.Builder
	for _, hole := range t.Holes {
		value, err := hole.Eval(scope)
		if err != nil || t.Whole() {
			return value, shift(err, hole.Offset)
		}
		text.WriteString(hole.before + Text(value))
		if text.Len() > maxText {
			return nil, errTextTooLong
		}
	}
	return text.String() + t.tail, nil
}

// Check type-checks each expression, as [Expression.Check] does.
func (t *Template) Check(examples Scope) error {
	for _, hole := range t.Holes {
		if _, err := hole.Check(examples); err != nil {
			return shift(err, hole.Offset)
		}
	}
	return nil
}

var stringOrHole = regexp.MustCompile(stringLiteral + `|\$\{`)

// ParseBare compiles a setting that is always an expression.
// It needs no ${…}, but people write it, and it acts as brackets.
func ParseBare(text string) (*Expression, error) {
	bare := []byte(text)
	for _, match := range stringOrHole.FindAllStringIndex(text, -1) {
		from, to := match[0], match[1]
		if text[from] != '$' && strings.Contains(text[from:to], "${") {
			return nil, &Error{
				Offset:  utf8.RuneCountInString(text[:from]),
				Message: "${…} is not filled in within an expression's quotes",
				Hint:    `join the pieces, as in "image-" + string(n)`,
			}
		}
		if text[from] == '$' {
			end := closingBrace(text[to:])
			if end < 0 {
				break
			}
			copy(bare[from:], " (")
			bare[to+end] = ')'
		}
	}
	return Parse(string(bare))
}
