// Package diag describes mistakes in a spec by their place: file, line, column, the source line and a hint.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Source is a text that places point into: a file, or an argument on the command line.
type Source struct {
	Name  string // as shown to the user
	Dir   string // absolute; where its relative paths start
	Lines []string
}

// NewSource splits text into lines.
func NewSource(name, dir, text string) *Source {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return &Source{Name: name, Dir: dir, Lines: strings.Split(text, "\n")}
}

// Place is a position in a source. Lines and columns count from 1, columns in characters.
type Place struct {
	Source       *Source
	Line, Column int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.Source.Name, p.Line, p.Column) }

// Text returns the line that holds the place.
func (p Place) Text() string {
	if p.Line < 1 || p.Line > len(p.Source.Lines) {
		return ""
	}
	return p.Source.Lines[p.Line-1]
}

// excerpt returns the place's line with a caret under its column, each after a line break; or "" for an empty line.
func (p Place) excerpt() string {
	line := []rune(strings.ReplaceAll(p.Text(), "\t", " "))
	if len(line) == 0 {
		return ""
	}
	const mostBefore, mostShown = 70, 120 // characters of a long line
	column := min(max(p.Column-1, 0), len(line))
	from := max(0, column-mostBefore)
	to := min(len(line), from+mostShown)
	caret := strings.Repeat(" ", column-from) + "^"
	return fmt.Sprintf("\n%5d | %s\n      | %s", p.Line, string(line[from:to]), caret)
}

// Error is one mistake.
type Error struct {
	Place
	Message string
	Hint    string
	Cause   error // for errors.Is and errors.As; it may be nil
}

func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns a mistake at this place.
func (p Place) Errorf(format string, args ...any) *Error {
	return &Error{Place: p, Message: fmt.Sprintf(format, args...)}
}

// Wrap returns err as a mistake at this place, unless it has a place of its own.
func (p Place) Wrap(err error) *Error {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed
	}
	return &Error{Place: p, Message: err.Error(), Cause: err}
}

// WithHint adds a suggestion.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Sentence returns the message and the hint on one line, without the place.
func (e *Error) Sentence() string { return strings.TrimSuffix(e.Message+"; "+e.Hint, "; ") }

func (e *Error) Error() string {
	sentence, details, hasDetails := strings.Cut(e.Message, "\n") // such as the end of a log
	text := fmt.Sprintf("%v: %s", e.Place, sentence) + e.excerpt()
	if hasDetails {
		text += "\n" + details
	}
	if e.Hint != "" {
		text += "\n      " + e.Hint
	}
	return text
}

// Sentence returns any error on one line, without the place that it may have.
func Sentence(err error) string {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed.Sentence()
	}
	return err.Error()
}

// List collects mistakes, so that the user sees all of them at once.
type List struct {
	Errors []*Error
}

// maxErrors keeps a spec that is wrong at every point of a sweep from filling the screen.
const maxErrors = 50

// Add records err, unless it is nil or its place has one already.
// An error without a place of its own is put at fallback.
func (l *List) Add(fallback Place, err error) {
	if err == nil {
		return
	}
	if list, ok := errors.AsType[*List](err); ok {
		for _, each := range list.Errors {
			l.Put(each)
		}
	} else {
		l.Put(fallback.Wrap(err))
	}
}

// Put records a mistake, unless its place has one already.
func (l *List) Put(err *Error) {
	samePlace := func(other *Error) bool { return other.Place == err.Place }
	if !l.Full() && !slices.ContainsFunc(l.Errors, samePlace) {
		l.Errors = append(l.Errors, err)
	}
}

// Full reports whether further mistakes would be dropped.
func (l *List) Full() bool { return len(l.Errors) >= maxErrors }

// Err returns the list in the order of its places, or nil if it is empty.
func (l *List) Err() error {
	if len(l.Errors) == 0 {
		return nil
	}
	slices.SortStableFunc(l.Errors, func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.Source.Name, b.Source.Name), a.Line-b.Line, a.Column-b.Column)
	})
	return l
}

func (l *List) Error() string {
	texts := make([]string, len(l.Errors))
	for i, err := range l.Errors {
		texts[i] = err.Error()
	}
	return strings.Join(texts, "\n")
}
