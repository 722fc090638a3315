package eval

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/vm/runtime"
	"gonum.org/v1/gonum/stat"

	"github.com/xp/xp/stages"
)

type function = func(arguments ...any) (any, error)

// functions holds what xp adds to expr's built-ins. Names with a $ are inserted by rewrite and guard, and replace
// the operator or built-in that they are named after.
var functions = map[string]function{
	"sqrt": unary(math.Sqrt), "exp": unary(math.Exp), "log": unary(math.Log), "ln": unary(math.Log), "log10": unary(math.Log10),
	"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan), "tanh": unary(math.Tanh),
	"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan), "sd": sd,
	"atan2": binary(math.Atan2), "hypot": binary(math.Hypot), "pow": binary(math.Pow),
	"near": near, "linspace": spaced(func(x float64) float64 { return x }, func(x float64) float64 { return x }),
	"geomspace": spaced(math.Log10, func(x float64) float64 { return math.Pow(10, x) }),

	"$floor": unary(math.Floor), "$ceil": unary(math.Ceil), "$round": round, "$log2": unary(math.Log2),
	"$power": binary(math.Pow), "$times": times, "$divide": divide, "$remainder": remainder,
	"$mean": unlessEmpty("mean"), "$median": unlessEmpty("median"),
	"$string": func(arguments ...any) (any, error) {
		value, err := Plain(arguments[0])
		return stages.FormatCell(value), err
	},
	"$keys":    sorted(func(key, _ any) any { return key }),
	"$values":  sorted(func(_, value any) any { return value }),
	"$toPairs": sorted(func(key, value any) any { return []any{key, value} }),
	"$uniq":    uniq,

	"$name": lookUp, "$member": member, "$call": invoke, "$step": step, "$bounded": bounded, "$built": built,
}

var config = sync.OnceValue(newConfig)

func newConfig() *conf.Config {
	c := conf.CreateNew()
	for name, f := range functions {
		c.Functions[name] = &builtin.Function{Name: name, Func: f}
	}
	return c
}

// numbers returns between least and most arguments as floats.
func numbers(arguments []any, least, most int) (x [3]float64, err error) {
	if len(arguments) < least || len(arguments) > most {
		return x, wrongCount(min(max(len(arguments), least), most), len(arguments))
	}
	for i, argument := range arguments {
		var ok bool
		if x[i], ok = stages.Number(argument); !ok {
			return x, fmt.Errorf("expected a number, not %s", Describe(argument))
		}
	}
	return x, nil
}

func wrongCount(wanted, given int) error {
	if wanted == 1 {
		return fmt.Errorf("the function takes one argument, not %d", given)
	}
	return fmt.Errorf("the function takes %d arguments, not %d", wanted, given)
}

func unary(f func(float64) float64) function {
	return func(arguments ...any) (any, error) {
		x, err := numbers(arguments, 1, 1)
		return Whole(f(x[0])), err
	}
}

func binary(f func(a, b float64) float64) function {
	return func(arguments ...any) (any, error) {
		x, err := numbers(arguments, 2, 2)
		return Whole(f(x[0], x[1])), err
	}
}

// times multiplies in floats, since ints would wrap round. Products up to 2⁵³ are exact.
var times = binary(func(a, b float64) float64 { return a * b })

func divide(arguments ...any) (any, error) {
	x, err := numbers(arguments, 2, 2)
	if err == nil && x[1] == 0 {
		err = errors.New("division by zero")
	}
	return Whole(x[0] / x[1]), err
}

// remainder takes any numbers, where expr's takes only ints. It has the sign of the first.
func remainder(arguments ...any) (any, error) {
	x, err := numbers(arguments, 2, 2)
	if err == nil && x[1] == 0 {
		return nil, errors.New("division by zero")
	}
	a, wholeA := arguments[0].(int)
	if b, wholeB := arguments[1].(int); wholeA && wholeB {
		return a % b, nil
	}
	return Whole(math.Mod(x[0], x[1])), err
}

// unlessEmpty makes one of expr's averages empty for an empty list, as min and max are, and not 0.
func unlessEmpty(name string) function {
	average := builtin.Builtins[builtin.Index[name]].Func
	return func(arguments ...any) (any, error) {
		if len(arguments) == 1 {
			if list := reflect.ValueOf(arguments[0]); list.Kind() == reflect.Slice && list.Len() == 0 {
				return nil, nil
			}
		}
		value, err := average(arguments...)
		if err != nil {
			return nil, err
		}
		return Plain(value)
	}
}

// sd is the standard deviation of a sample. It is empty for fewer than two numbers.
func sd(arguments ...any) (any, error) {
	if len(arguments) != 1 || reflect.ValueOf(arguments[0]).Kind() != reflect.Slice {
		return nil, errors.New("sd takes one list of numbers")
	}
	list := reflect.ValueOf(arguments[0])
	sample := make([]float64, list.Len())
	for i := range sample {
		x, err := numbers([]any{list.Index(i).Interface()}, 1, 1)
		if err != nil {
			return nil, err
		}
		sample[i] = x[0]
	}
	if len(sample) < 2 {
		return nil, nil
	}
	return Whole(stat.StdDev(sample, nil)), nil
}

// round takes a number of decimals as its second argument.
func round(arguments ...any) (any, error) {
	x, err := numbers(arguments, 1, 2)
	scale := math.Pow(10, x[1])
	return Whole(math.Round(x[0]*scale) / scale), err
}

// near reports whether two numbers differ by a tolerance at most: by default, a billionth of the larger.
func near(arguments ...any) (any, error) {
	x, err := numbers(arguments, 2, 3)
	if len(arguments) == 2 {
		x[2] = 1e-9 * max(math.Abs(x[0]), math.Abs(x[1]))
	}
	return math.Abs(x[0]-x[1]) <= x[2], err
}

// spaced makes a function of (first, last, count) that lists numbers which are evenly spaced after to.
func spaced(to, from func(float64) float64) function {
	return func(arguments ...any) (any, error) {
		x, err := numbers(arguments, 3, 3)
		if err != nil {
			return nil, err
		}
		count, whole := Whole(x[2]).(int)
		if !whole || count < 1 || count > MaxItems {
			return nil, fmt.Errorf("the count must be a whole number from 1 to %d", MaxItems)
		}
		list := make([]any, count)
		for i := range list {
			t := float64(i) / float64(max(count-1, 1))
			list[i] = Rounded(from(float64(to(x[0])*(1-t))+float64(to(x[1])*t)), 12)
		}
		return list, nil
	}
}

// sorted makes a function that lists a map's entries in the order of their keys.
func sorted(item func(key, value any) any) function {
	return func(arguments ...any) (any, error) {
		if len(arguments) != 1 || reflect.ValueOf(arguments[0]).Kind() != reflect.Map {
			return nil, errors.New("the function takes one map")
		}
		table := reflect.ValueOf(arguments[0])
		keys := table.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return stages.CompareCells(a.Interface(), b.Interface()) })
		list := make([]any, len(keys))
		for i, key := range keys {
			list[i] = item(key.Interface(), table.MapIndex(key).Interface())
		}
		return list, nil
	}
}

// uniq takes linear time, where expr's takes quadratic.
func uniq(arguments ...any) (any, error) {
	plain, err := Plain(arguments[0])
	list, ok := plain.([]any)
	if err != nil || !ok {
		return nil, errors.Join(err, errors.New("uniq takes a list"))
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(item any) bool {
		text := Canonical(item)
		defer func() { seen[text] = true }()
		return seen[text]
	}), nil
}

func lookUp(arguments ...any) (any, error) {
	state := arguments[0].(*evaluation)
	state.waiting.Store(true)
	defer state.waiting.Store(false)
	return state.scope(arguments[1].(string), arguments[2].(string))
}

func step(arguments ...any) (any, error) {
	if arguments[0].(*evaluation).stopped.Load() {
		return nil, errors.New("stopped")
	}
	return arguments[1], nil
}

// bounded lets through a value that is small enough to be walked in full.
func bounded(arguments ...any) (any, error) {
	_, err := Items(arguments[0])
	return arguments[0], err
}

// built counts a new value against the expression's memory.
func built(arguments ...any) (any, error) {
	state := arguments[0].(*evaluation)
	count, err := Items(arguments[1])
	if state.built += count; err == nil && state.built > memoryLimit {
		err = &Error{Message: buildsTooMuch}
	}
	return arguments[1], err
}

func member(arguments ...any) (any, error) {
	switch owner := arguments[0].(type) {
	case map[string]any:
		name := stages.FormatCell(arguments[1])
		value, found := owner[name]
		if !found {
			return nil, unknownField(name, slices.Sorted(maps.Keys(owner)))
		}
		return value, nil
	case []any, []int:
		count := reflect.ValueOf(owner).Len()
		number, isNumber := stages.Number(arguments[1])
		index, whole := Whole(number).(int)
		if !isNumber || !whole {
			return nil, &Error{Message: fmt.Sprintf("a list has no item %s", Canonical(arguments[1])), Hint: "pick one by its position first, as in list[0]"}
		}
		if index >= count || index < -count {
			return nil, fmt.Errorf("there is no item %d in a list of %d; positions count from 0", index, count)
		}
	case nil, int, float64, bool, string:
		return nil, fmt.Errorf("%s has no field %s", Describe(owner), Canonical(arguments[1]))
	}
	return runtime.Fetch(arguments[0], arguments[1]), nil
}

func unknownField(name string, known []string) *Error {
	return &Error{Message: fmt.Sprintf("unknown field %q", name), Hint: stages.Suggest(name, known)}
}

// invoke calls a function that a value's view or a stage offers.
func invoke(arguments ...any) (any, error) {
	// This is pixel(row, column), which runs for every image.
	if f, ok := arguments[0].(func(int, int) (any, error)); ok && len(arguments) == 3 {
		row, rowOK := arguments[1].(int)
		if column, ok := arguments[2].(int); ok && rowOK {
			return f(row, column)
		}
	}
	f, given := reflect.ValueOf(arguments[0]), arguments[1:]
	if f.Kind() != reflect.Func {
		return nil, fmt.Errorf("%s is not a function", Describe(arguments[0]))
	}
	if f.Type().NumIn() != len(given) {
		return nil, wrongCount(f.Type().NumIn(), len(given))
	}
	in := make([]reflect.Value, len(given))
	for i, argument := range given {
		if number, ok := stages.Number(argument); ok && f.Type().In(i).Kind() == reflect.Float64 {
			argument = number
		} else if ok {
			argument = Whole(number)
		}
		if in[i] = reflect.ValueOf(argument); argument == nil || !in[i].Type().AssignableTo(f.Type().In(i)) {
			return nil, fmt.Errorf("argument %d must be of type %v, not %s", i+1, f.Type().In(i), Describe(argument))
		}
	}
	out := f.Call(in)
	err, _ := out[len(out)-1].Interface().(error)
	return out[0].Interface(), err
}
