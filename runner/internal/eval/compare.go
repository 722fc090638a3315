package eval

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/vm/runtime"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// ErrEmptyValue is the cause of an error about an empty value where a number, text or the like was needed.
var ErrEmptyValue = errors.New("a value is empty")

// unexpected is the complaint about an argument of the wrong type.
func unexpected(wanted string, given any) error {
	err := &Error{Message: fmt.Sprintf("expected %s, not %s", wanted, Describe(given))}
	if given == nil {
		err.cause = ErrEmptyValue
	}
	if _, spells := driver.SpelledNumber(given); spells && strings.HasSuffix(wanted, "number") {
		err.Hint = driver.NumericTextHint
	}
	return err
}

// mismatch is the complaint about the operands of an operator.
func mismatch(operator string, a, b any) error {
	err := &Error{Message: fmt.Sprintf("%s cannot be used between %s and %s", operator, typeName(a), typeName(b))}
	if a == nil || b == nil {
		err.cause = ErrEmptyValue
	}
	if isNumberAndItsText(a, b) {
		err.Hint = driver.NumericTextHint
	}
	return err
}

// isNumberAndItsText reports whether one value is a number, and the other text that spells one.
func isNumberAndItsText(a, b any) bool {
	if _, isNumber := stages.Number(a); !isNumber {
		a, b = b, a
	}
	if _, isNumber := stages.Number(a); !isNumber {
		return false
	}
	_, spells := driver.SpelledNumber(b)
	return spells
}

// equality makes == or !=. "9.5" != 9.5 would hold, and nobody means that.
func equality(operator string, whenEqual bool) function {
	return comparison(func(a, b any) (bool, error) {
		if isNumberAndItsText(a, b) {
			return false, mismatch(operator, a, b)
		}
		return equal(a, b) == whenEqual, nil
	})
}

func typeName(value any) string {
	switch value.(type) {
	case int, float64:
		return "number"
	case string:
		return "text"
	case bool:
		return "a truth value"
	}
	return Describe(value)
}

func isNaN(value any) bool {
	x, isFloat := value.(float64)
	return isFloat && math.IsNaN(x)
}

func bothNumbers(a, b any) bool {
	_, isNumber := stages.Number(a)
	_, both := stages.Number(b)
	return isNumber && both
}

// comparison makes an operator. Where both operands may be large, it is given the evaluation after them.
func comparison(compare func(a, b any) (bool, error)) function {
	return func(arguments ...any) (any, error) {
		a, b := arguments[0], arguments[1]
		if _, isNumber := stages.Number(a); !isNumber && len(arguments) > 2 {
			if _, err := walked(arguments[2], a, 1); err != nil {
				return nil, err
			}
		}
		return compare(a, b)
	}
}

// ordering makes one of <, <=, > and >=. holds is given the sign of the first operand minus the second.
func ordering(operator string, holds func(order int) bool) function {
	return comparison(func(a, b any) (bool, error) {
		if x, y, both := twoInts(a, b); both {
			return holds(cmp.Compare(x, y)), nil
		}
		_, isText := a.(string)
		_, alsoText := b.(string)
		if !bothNumbers(a, b) && !(isText && alsoText) {
			return false, mismatch(operator, a, b)
		}
		if isText {
			if err := driver.CheckTextOrder(a, b); err != nil {
				return false, err
			}
		}
		return !isNaN(a) && !isNaN(b) && holds(stages.CompareCells(a, b)), nil
	})
}

// equal compares numbers by value, lists item by item, and maps whatever their order.
func equal(a, b any) bool {
	if x, y, both := twoInts(a, b); both {
		return x == y
	}
	if bothNumbers(a, b) {
		return !isNaN(a) && stages.CompareCells(a, b) == 0
	}
	switch a.(type) {
	case nil, int, float64, bool, string:
		return a == b
	}
	if first, isList := asList(a); isList {
		second, both := asList(b)
		return both && slices.EqualFunc(first, second, equal)
	}
	first, isMap := AsMap(a)
	second, both := AsMap(b)
	if !isMap || !both || len(first.keys) != len(second.keys) {
		return false
	}
	for key, value := range first.All() {
		if other, found := second.Get(key); !found || !equal(value, other) {
			return false
		}
	}
	return true
}

// isIn is given the evaluation, an item and a collection. It reports whether a list has the item, or a map that key.
func isIn(arguments ...any) (any, error) {
	item, collection := arguments[1], arguments[2]
	if m, isMap := collection.(Map); isMap {
		_, found := m.Get(stages.FormatCell(item))
		return found, nil
	}
	list := reflect.ValueOf(collection)
	if list.Kind() != reflect.Slice {
		return runtime.In(item, collection), nil
	}
	size, err := Items(item)
	if err != nil {
		return nil, err
	}
	state := arguments[0].(*evaluation)
	var doubt error
	for i := range list.Len() {
		if err := state.spend(size); err != nil {
			return nil, err
		}
		member := list.Index(i).Interface()
		if equal(item, member) {
			return true, nil
		}
		if doubt == nil && isNumberAndItsText(item, member) {
			doubt = mismatch("in", item, member)
		}
	}
	return false, doubt
}

// matchesComputed is given the evaluation, a text, and a pattern that was not known when the expression was compiled.
func matchesComputed(arguments ...any) (any, error) {
	if arguments[1] == nil || arguments[2] == nil {
		return false, nil
	}
	text, isText := arguments[1].(string)
	pattern, both := arguments[2].(string)
	if !isText || !both {
		return nil, mismatch("matches", arguments[1], arguments[2])
	}
	const stepsToCompile = 20 // for each character of the pattern
	if err := arguments[0].(*evaluation).spend(len(pattern) * (len(text) + stepsToCompile)); err != nil {
		return nil, err
	}
	return regexp.MatchString(pattern, text)
}
