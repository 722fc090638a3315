package stages

import (
	"reflect"

	"github.com/xp/xp/stages/driver"
)

// Expr is a setting that the stage evaluates many times, such as once for each image. The expression sees the spec's
// parameters and, before them, Env: a struct whose fields have `expr:"name"` tags, or a [Row].
// Result is bool, float64, string or any. The zero Expr is one that was not given.
type Expr[Env, Result any] struct {
	program driver.Program
}

// Row is the Env of an expression that reads a table's cells by their columns' names.
type Row = map[string]any

// Given reports whether the spec or a default gave the expression.
func (e Expr[Env, Result]) Given() bool { return e.program != nil }

// Text returns the expression as it was written.
func (e Expr[Env, Result]) Text() string { return e.program.Text() }

// Reads reports whether the expression may use a name. Its result depends on nothing but the names that it reads.
func (e Expr[Env, Result]) Reads(name string) bool { return e.program.Reads(name) }

// Evaluator returns a function that evaluates the expression, for use by one goroutine.
func (e Expr[Env, Result]) Evaluator() func(Env) (Result, error) {
	evaluate := e.program.Evaluator()
	return func(env Env) (Result, error) {
		value, err := evaluate(env)
		result, _ := value.(Result) // the program checks the type; nil is an empty cell
		return result, err
	}
}

// Func returns an Expr that calls f, for Go code that calls a stage without a spec.
func Func[Env, Result any](f func(Env) Result) Expr[Env, Result] {
	return Expr[Env, Result]{funcProgram(func(env any) (any, error) { return f(env.(Env)), nil })}
}

type funcProgram func(any) (any, error)

func (funcProgram) Text() string                        { return "a Go function" }
func (funcProgram) Reads(string) bool                   { return true }
func (f funcProgram) Evaluator() func(any) (any, error) { return f }

type expression interface {
	signature() (env, result reflect.Type)
}

func (Expr[Env, Result]) signature() (env, result reflect.Type) {
	return reflect.TypeFor[Env](), reflect.TypeFor[Result]()
}

func (e *Expr[Env, Result]) assign(argument any) error {
	e.program = argument.(driver.Program)
	return nil
}
