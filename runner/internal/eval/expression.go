// Package eval runs a spec's expressions, which are expr-lang made pure, strict and bounded in time:
// an unknown name or field is an error, a whole float is an integer, and maps have an order.
package eval

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
)

// The limits of one evaluation.
const (
	timeLimit   = 3 * time.Second
	memoryLimit = 4_000_000 // items that an expression may build
)

var buildsTooMuch = fmt.Sprintf("the expression builds more than %d items", memoryLimit)

// ErrTooSlow is the cause of the error of an expression that ran out of time.
var ErrTooSlow = fmt.Errorf("the expression ran for more than %v", timeLimit)

// Expression is compiled once, and evaluated in any scope.
type Expression struct {
	Text string
	Refs []Ref // the names that it reads, in order

	program *vm.Program
	loops   bool // whether its time is not bounded by its length
}

// Ref is one use of a name.
type Ref struct {
	Name   string
	Member string // in name.member; otherwise empty
	Offset int    // in characters
}

// Scope gives names their values. member is what the expression goes on to read, if it says: a scope may
// answer with a map that has that member alone.
type Scope func(name, member string) (any, error)

// Error is a mistake at an offset, in characters, within an expression or a template.
type Error struct {
	Offset  int
	Message string
	Hint    string
	cause   error
}

func (e *Error) Error() string { return strings.TrimSuffix(e.Message+"; "+e.Hint, "; ") }
func (e *Error) Unwrap() error { return e.cause }

// located turns one of expr's errors into an Error.
func located(err error) error {
	inner, ok := errors.AsType[*file.Error](err)
	if !ok {
		return err
	}
	if own, ok := inner.Prev.(*Error); ok {
		return &Error{inner.From, own.Message, own.Hint, own.cause}
	}
	if strings.Contains(inner.Message, "memory budget") {
		return &Error{Offset: inner.From, Message: buildsTooMuch}
	}
	return &Error{Offset: inner.From, Message: reword(inner.Message), cause: inner.Prev}
}

// rewordings turn expr's complaints, which speak of Go's types and its own tokens, into the words of the manual.
var rewordings = []struct {
	pattern *regexp.Regexp
	words   string
}{
	{regexp.MustCompile(`^unexpected token EOF`), "the expression ends too soon"},
	{regexp.MustCompile(`^unexpected token \w+\((.*)\)`), "$1 cannot stand here"},
	{regexp.MustCompile(`^literal not terminated`), "a quote is never closed"},
	{regexp.MustCompile(`^invalid operation: (\S+) \(mismatched types (.*) and (.*)\)`), "$1 cannot be used between $2 and $3"},
	{regexp.MustCompile(`^invalid operation: (\S+) (\S+) (\S+)$`), "$2 cannot be used between $1 and $3"},
	{regexp.MustCompile(`map\[string\]interface \{\}`), "map"},
	{regexp.MustCompile(`\[\]interface \{\}`), "list"},
	{regexp.MustCompile(`interface \{\}`), "any"},
	{regexp.MustCompile(`<nil>`), "nil"},
	{regexp.MustCompile(`\bfloat64\b`), "number"},
	{regexp.MustCompile(`(between|and) int\b`), "$1 number"},
	{regexp.MustCompile(`(between|and) string\b`), "$1 text"},
}

func reword(message string) string {
	for _, each := range rewordings {
		message = each.pattern.ReplaceAllString(message, each.words)
	}
	return message
}

// stringLiteral runs to the end where it is never closed, or each later quote would start another search that far.
const stringLiteral = `(?s:"(?:[^"\\]|\\.)*(?:"|\\?$)|'(?:[^'\\]|\\.)*(?:'|\\?$))|` + "`[^`]*(?:`|$)"

var stringOrComment = regexp.MustCompile(stringLiteral + `|//`)

// Parse compiles an expression.
func Parse(text string) (*Expression, error) {
	if strings.TrimSpace(text) == "" {
		return nil, &Error{Message: "the expression is empty"}
	}
	for _, match := range stringOrComment.FindAllStringIndex(text, -1) {
		if text[match[0]] == '/' {
			return nil, &Error{Offset: utf8.RuneCountInString(text[:match[0]]), Message: "// is not an operator", Hint: "write floor(a / b) for whole-number division"}
		}
	}
	e := &Expression{Text: text}
	tree, err := e.rewrite(func(ref Ref) ast.Node {
		e.Refs = append(e.Refs, ref)
		return call("$name", &ast.IdentifierNode{Value: "$env"}, &ast.StringNode{Value: ref.Name}, &ast.StringNode{Value: ref.Member})
	})
	if err != nil {
		return nil, err
	}
	ast.Walk(&tree.Node, visitor(e.guard))
	if e.program, err = compiler.Compile(tree, config()); err != nil {
		message, _, _ := strings.Cut(err.Error(), "\ngoroutine ") // it refuses a bad pattern by panicking
		return nil, &Error{Message: strings.Replace(message, "error parsing regexp", "the pattern is not valid", 1), Hint: "matches takes a regular expression in RE2's syntax"}
	}
	return e, nil
}

// Reads reports whether the expression uses a name for which is holds.
func (e *Expression) Reads(is func(Ref) bool) bool { return slices.ContainsFunc(e.Refs, is) }

// Eval evaluates the expression to plain data.
func (e *Expression) Eval(scope Scope) (any, error) { return e.Evaluator(scope)() }

// evaluation is what the functions that rewrite inserts know of the run.
type evaluation struct {
	scope   Scope
	built   int         // items, by the functions that expr does not count
	waiting atomic.Bool // in scope, which may be loading a value; that is not the expression's time
	stopped atomic.Bool
}

// Evaluator returns a function that evaluates the expression, to be called many times by one goroutine.
func (e *Expression) Evaluator(scope Scope) func() (any, error) {
	machine, state := &vm.VM{MemoryBudget: memoryLimit}, &evaluation{scope: scope}
	run := func() (any, error) {
		state.built = 0
		value, err := machine.Run(e.program, state)
		if err != nil {
			return nil, located(err)
		}
		return Plain(value)
	}
	if !e.loops {
		return run
	}
	return func() (any, error) { return state.within(timeLimit, run) }
}

// within gives up on run after limit. Its loops then stop at their next step.
func (state *evaluation) within(limit time.Duration, run func() (any, error)) (any, error) {
	type outcome struct {
		value any
		err   error
	}
	tooLong := func() error {
		return &Error{Message: ErrTooSlow.Error(), Hint: "do work of that size in a stage", cause: ErrTooSlow}
	}
	if state.stopped.Load() {
		return nil, tooLong()
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := run()
		done <- outcome{value, err}
	}()
	// Counting ticks, not reading the clock, forgives a process that was suspended.
	const ticks = 30
	ticker := time.NewTicker(limit / ticks)
	defer ticker.Stop()
	for spent := 0; spent < ticks; {
		select {
		case result := <-done:
			return result.value, result.err
		case <-ticker.C:
			if !state.waiting.Load() {
				spent++
			}
		}
	}
	state.stopped.Store(true)
	return nil, tooLong()
}
