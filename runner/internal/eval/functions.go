package eval

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/xp/xp/stages"
)

type function = func(arguments ...any) (any, error)

// functions holds what xp adds to expr. Users cannot write a name with a $: only a rewritten expression calls those.
var functions = map[string]function{
	"sqrt":      ofFloat(math.Sqrt),
	"exp":       ofFloat(math.Exp),
	"log":       ofFloat(math.Log),
	"ln":        ofFloat(math.Log),
	"log10":     ofFloat(math.Log10),
	"sin":       ofFloat(math.Sin),
	"cos":       ofFloat(math.Cos),
	"tan":       ofFloat(math.Tan),
	"tanh":      ofFloat(math.Tanh),
	"asin":      ofFloat(math.Asin),
	"acos":      ofFloat(math.Acos),
	"atan":      ofFloat(math.Atan),
	"atan2":     ofFloats(math.Atan2),
	"hypot":     ofFloats(math.Hypot),
	"pow":       two(power),
	"sd":        statistic(standardDeviation),
	"glob":      glob,
	"near":      near,
	"linspace":  spaced(func(x float64) float64 { return x }, func(x float64) float64 { return x }),
	"geomspace": spaced(math.Log10, func(x float64) float64 { return math.Pow(10, x) }),

	// These replace the built-in that they are named after.
	"$abs":       one(absolute),
	"$bitshl":    two(shiftLeft),
	"$ceil":      toWhole(math.Ceil),
	"$first":     listEnd("first", 0),
	"$floor":     toWhole(math.Floor),
	"$fromJSON":  one(fromJSON),
	"$fromPairs": fromPairs,
	"$int":       one(toInt),
	"$keys":      listing(func(key, _ any) any { return key }),
	"$last":      listEnd("last", -1),
	"$len":       one(length),
	"$log2":      ofFloat(math.Log2),
	"$max":       statistic(greatest),
	"$mean":      statistic(mean),
	"$median":    statistic(median),
	"$merge":     merge,
	"$min":       statistic(least),
	"$round":     round,
	"$sort":      sortList,
	"$sortBy":    sortPairs,
	"$string":    one(toString),
	"$sum":       sum,
	"$toJSON":    one(toJSON),
	"$toPairs":   listing(func(key, value any) any { return []any{key, value} }),
	"$uniq":      uniq,
	"$values":    listing(func(_, value any) any { return value }),

	// These replace an operator.
	"$+":  plus,
	"$-":  two(subtract),
	"$*":  two(multiply),
	"$/":  two(divide),
	"$%":  two(remainder),
	"$^":  two(power),
	"$**": two(power),
	"$..": two(wholeRange),
	"$<":  ordering("<", func(order int) bool { return order < 0 }),
	"$<=": ordering("<=", func(order int) bool { return order <= 0 }),
	"$>":  ordering(">", func(order int) bool { return order > 0 }),
	"$>=": ordering(">=", func(order int) bool { return order >= 0 }),
	"$==": equality("==", true),
	"$!=": equality("!=", false),
	"$in": isIn,

	// These replace other syntax, or prepare an argument.
	"$name":            lookUp,
	"$member":          two(member),
	"$call":            invoke,
	"$negate":          one(negate),
	"$makeMap":         makeMap,
	"$pair":            two(func(a, b any) (any, error) { return []any{a, b}, nil }),
	"$integer":         one(integer),
	"$unordered":       one(func(value any) (any, error) { return unordered(value), nil }),
	"$unpacked":        one(func(value any) (any, error) { return unordered(Unpacked(value)), nil }),
	"$matchesComputed": matchesComputed,
	"$notOne":          func(arguments ...any) (any, error) { return nil, wrongCount(1, len(arguments)) },
	"$present":         one(present),

	// These keep an evaluation within its limits.
	"$step":    step,
	"$scanned": scanned,
	"$walked":  walked,
	"$built":   built,
	"$listed":  listed,
}

var config = sync.OnceValue(newConfig)

func newConfig() *conf.Config {
	c := conf.CreateNew()
	for name, f := range functions {
		c.Functions[name] = &builtin.Function{Name: name, Func: f}
	}
	return c
}

// Functions returns the names that an expression can call.
func Functions() []string {
	names := slices.Concat(slices.Collect(maps.Keys(functions)), builtin.Names)
	names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '$' || slices.Contains(impure, name) })
	slices.Sort(names)
	return names
}

func wrongCount(wanted, given int) error {
	if wanted == 1 {
		return fmt.Errorf("the function takes one argument, not %d", given)
	}
	return fmt.Errorf("the function takes %d arguments, not %d", wanted, given)
}

func one(f func(a any) (any, error)) function {
	return func(arguments ...any) (any, error) {
		if len(arguments) != 1 {
			return nil, wrongCount(1, len(arguments))
		}
		return f(arguments[0])
	}
}

func two(f func(a, b any) (any, error)) function {
	return func(arguments ...any) (any, error) {
		if len(arguments) != 2 {
			return nil, wrongCount(2, len(arguments))
		}
		return f(arguments[0], arguments[1])
	}
}

// numbers returns between least and most arguments as floats.
func numbers(arguments []any, least, most int) (x [3]float64, err error) {
	if len(arguments) < least || len(arguments) > most {
		return x, wrongCount(min(max(len(arguments), least), most), len(arguments))
	}
	for i, argument := range arguments {
		number, isNumber := stages.Number(argument)
		if !isNumber {
			return x, unexpected("a number", argument)
		}
		x[i] = number
	}
	return x, nil
}

func ofFloat(f func(float64) float64) function {
	return func(arguments ...any) (any, error) {
		x, err := numbers(arguments, 1, 1)
		return Whole(f(x[0])), err
	}
}

func ofFloats(f func(a, b float64) float64) function {
	return func(arguments ...any) (any, error) {
		x, err := numbers(arguments, 2, 2)
		return Whole(f(x[0], x[1])), err
	}
}

// plus is given the evaluation and two operands. It adds numbers, and joins texts.
func plus(arguments ...any) (any, error) {
	first, isText := arguments[1].(string)
	second, both := arguments[2].(string)
	if !isText || !both {
		return add(arguments[1], arguments[2])
	}
	if err := arguments[0].(*evaluation).build(len(first) + len(second)); err != nil {
		return nil, err
	}
	return first + second, nil
}

// lookUp is given the evaluation and a *Ref.
func lookUp(arguments ...any) (any, error) {
	ref := arguments[1].(*Ref)
	return arguments[0].(*evaluation).scope(ref.Name, ref.Member)
}

func present(value any) (any, error) {
	if value == nil {
		return nil, unexpected("a value", nil)
	}
	return value, nil
}

// member stands for owner.key and owner[key], and refuses a key that is not there.
func member(owner, key any) (any, error) {
	switch owner := unordered(Unpacked(owner)).(type) {
	case map[string]any:
		name := stages.FormatCell(key)
		value, found := owner[name]
		if !found {
			return nil, unknownField(name, slices.Sorted(maps.Keys(owner)))
		}
		return value, nil
	case []any, []int:
		list := reflect.ValueOf(owner)
		if name, isName := key.(string); isName {
			return nil, fieldOfList(name)
		}
		i, err := position(key, list.Len())
		if err != nil {
			return nil, err
		}
		return list.Index(i).Interface(), nil
	case Rows:
		if name, isName := key.(string); isName {
			return nil, fieldOfList(name)
		}
		i, err := position(key, owner.Len())
		if err != nil {
			return nil, err
		}
		return owner.Row(i), nil
	case nil:
		return nil, &Error{Message: "an empty value has no field " + Canonical(key), cause: ErrEmptyValue}
	case int, float64, bool, string:
		return nil, fmt.Errorf("%s has no field %s", Describe(owner), Canonical(key))
	}
	return runtime.Fetch(owner, key), nil
}

func unknownField(name string, known []string) *Error {
	hint := stages.Suggest(name, known)
	isKeyOfIt := func(other string) bool { return strings.HasPrefix(other, name+".") }
	if i := slices.IndexFunc(known, isKeyOfIt); i >= 0 {
		hint = fmt.Sprintf("a name that has a dot goes in brackets, as in [%q]", known[i])
	}
	return &Error{Message: fmt.Sprintf("unknown field %q", name), Hint: hint}
}

func fieldOfList(name string) *Error {
	return &Error{
		Message: fmt.Sprintf("a list or a table has no field %q", name),
		Hint:    fmt.Sprintf("write map(TABLE, .%s) for the whole column, or TABLE[0].%[1]s for its first cell", name),
	}
}

// Unknown returns the error for a name that is not among known.
func Unknown(name string, known []string) *Error {
	return &Error{Message: fmt.Sprintf("unknown name %q", name), Hint: stages.Suggest(name, known)}
}

// invoke calls a function that a value's view or a stage offers.
func invoke(arguments ...any) (any, error) {
	callee, given := arguments[0], arguments[1:]
	// This is pixel(row, column), which runs for every image.
	if pixel, ok := callee.(func(int, int) (any, error)); ok && len(given) == 2 {
		if row, column, both := twoInts(given[0], given[1]); both {
			return pixel(row, column)
		}
	}
	f := reflect.ValueOf(callee)
	if f.Kind() != reflect.Func {
		return nil, fmt.Errorf("%s is not a function", Describe(callee))
	}
	if f.Type().NumIn() != len(given) {
		return nil, wrongCount(f.Type().NumIn(), len(given))
	}
	in := make([]reflect.Value, len(given))
	for i, argument := range given {
		wanted := f.Type().In(i)
		if number, ok := stages.Number(argument); ok && wanted.Kind() == reflect.Float64 {
			argument = number
		} else if n, whole := Integer(argument); whole {
			argument = n
		}
		in[i] = reflect.ValueOf(argument)
		if argument == nil || !in[i].Type().AssignableTo(wanted) {
			return nil, fmt.Errorf("argument %d must be of type %v, not %s", i+1, wanted, Describe(argument))
		}
	}
	out := f.Call(in)
	err, _ := out[len(out)-1].Interface().(error)
	return out[0].Interface(), err
}
