package eval

import (
	"fmt"
	"reflect"
)

// The limits of one evaluation. Steps are counted, and not seconds, so that a spec that passes on one machine
// passes on a slower or a busier one. A step is about one term of the expression, or one item of a list.
const (
	maxSteps = 100_000_000
	maxBuilt = 4_000_000 // items or characters

	charactersPerStep = 8
)

// ErrTooSlow is the cause of the error of an expression that takes too many steps.
var ErrTooSlow = fmt.Errorf("the expression takes more than %d million steps", maxSteps/1_000_000)

var errBuildsTooMuch = &Error{Message: fmt.Sprintf("the expression builds more than %d items", maxBuilt)}

// evaluation is what the functions of a rewritten expression know of the run. They get it as their first argument.
type evaluation struct {
	scope     Scope
	stepsLeft int
	built     int // by the functions that expr's own memory budget does not see
}

func (e *evaluation) spend(steps int) error {
	e.stepsLeft -= steps
	if e.stepsLeft < 0 {
		return &Error{Message: ErrTooSlow.Error(), Hint: "do work of that size in a stage", cause: ErrTooSlow}
	}
	return nil
}

func (e *evaluation) build(items int) error {
	e.built += items
	if e.built > maxBuilt {
		return errBuildsTooMuch
	}
	return nil
}

// The functions below take the evaluation, a value and perhaps a weight, and return the value.

// step counts one turn of a loop, whose body has as many terms as the weight.
func step(arguments ...any) (any, error) {
	return arguments[1], arguments[0].(*evaluation).spend(arguments[2].(int))
}

// scanned counts the items of a list or a map, or the characters of a text, that a function is about to go through.
func scanned(arguments ...any) (any, error) {
	size := 0
	switch value := reflect.ValueOf(unordered(arguments[1])); value.Kind() {
	case reflect.String:
		size = 1 + value.Len()/charactersPerStep
	case reflect.Slice, reflect.Map:
		size = value.Len()
	}
	return arguments[1], arguments[0].(*evaluation).spend(size * arguments[2].(int))
}

// walked is like scanned, for a function that also goes through the lists and maps within.
func walked(arguments ...any) (any, error) {
	count, err := Items(arguments[1])
	if err != nil {
		return nil, err
	}
	return arguments[1], arguments[0].(*evaluation).spend(count * arguments[2].(int))
}

// built counts a new value, with all that is in it, against the memory.
func built(arguments ...any) (any, error) {
	count, err := Items(arguments[1])
	if err != nil {
		return nil, err
	}
	return arguments[1], arguments[0].(*evaluation).build(count)
}

// listed counts the length of a new text, list or map against the memory. Its items are shared with another.
func listed(arguments ...any) (any, error) {
	length := reflect.ValueOf(unordered(arguments[1])).Len()
	return arguments[1], arguments[0].(*evaluation).build(length)
}
