package eval

import (
	"errors"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/file"

	"github.com/xp/xp/stages/driver"
)

// Error is a mistake at an offset, in characters, within an expression or a template.
type Error struct {
	Offset  int
	Message string
	Hint    string
	cause   error
}

func (e *Error) Error() string { return strings.TrimSuffix(e.Message+"; "+e.Hint, "; ") }
func (e *Error) Unwrap() error { return e.cause }

// errorAt returns err as a mistake at an offset.
func errorAt(offset int, err error) *Error {
	if own, ok := err.(*Error); ok {
		return &Error{offset, own.Message, own.Hint, own.cause}
	}
	return &Error{Offset: offset, Message: err.Error(), cause: err}
}

// located turns one of expr's errors into an Error.
func located(err error) error {
	inner, ok := errors.AsType[*file.Error](err)
	if !ok {
		return err
	}
	if own, ok := inner.Prev.(*Error); ok {
		return errorAt(inner.From, own)
	}
	if strings.Contains(inner.Message, "memory budget") {
		return &Error{Offset: inner.From, Message: errBuildsTooMuch.Message}
	}
	return &Error{Offset: inner.From, Message: reword(inner.Message), cause: inner.Prev}
}

// rewordings turn expr's complaints, which speak of Go's types and its own tokens, into the words of the manual.
var rewordings = []struct {
	pattern func() *regexp.Regexp
	words   string
}{
	{driver.LazyRegexp(`^unexpected token EOF`), "the expression ends too soon"},
	{driver.LazyRegexp(`^unexpected token \w+\((.*)\)`), "$1 cannot stand here"},
	{driver.LazyRegexp(`^literal not terminated`), "a quote is never closed"},
	{
		driver.LazyRegexp(`^invalid operation: (\S+) \(mismatched types (.*) and (.*)\)`),
		"$1 cannot be used between $2 and $3",
	},
	{driver.LazyRegexp(`^invalid operation: (\S+) (\S+) (\S+)$`), "$2 cannot be used between $1 and $3"},
	{driver.LazyRegexp(`^interface conversion: interface \{\} is (.*), not (.*)`), "expected $2, not $1"},
	{driver.LazyRegexp(`^invalid operation: bool\((.*)\)`), "expected bool, not $1"},
	{driver.LazyRegexp(`^reflect: call of reflect.Value.(Len|Index) on .*`), "expected a list"},
	{driver.LazyRegexp(`^(reflect|runtime error)\b.*`), "this cannot be done with such a value"},
	{driver.LazyRegexp(`map\[\w+( \{\})?\](\[\])?\w+( \{\})?|\beval\.(Map|Groups?)\b`), "map"},
	{driver.LazyRegexp(`(\[\])+\w+( \{\})?`), "list"},
	{driver.LazyRegexp(`interface \{\}`), "any"},
	{driver.LazyRegexp(`^(expected .*, not) (nil|<nil>)$`), "$1 an empty value; ?? gives such a value a default"},
	{driver.LazyRegexp(`<nil>`), "nil"},
	{driver.LazyRegexp(`^expected bool\b`), "expected true or false"},
	{driver.LazyRegexp(`\bfloat64\b`), "number"},
	{driver.LazyRegexp(`( |\()int($|[^(\w])`), "${1}number$2"},
	{driver.LazyRegexp(`( |\()string($|[^(\w])`), "${1}text$2"},
	{driver.LazyRegexp(`( |\()bool($|[^(\w])`), "${1}truth value$2"},
}

func reword(message string) string {
	for _, each := range rewordings {
		message = each.pattern().ReplaceAllString(message, each.words)
	}
	return message
}
