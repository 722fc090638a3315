package eval

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/expr-lang/expr/builtin"

	"github.com/xp/xp/stages"
)

// Arithmetic on two ints is exact, or an error. Any other is in floats, and a whole result is an int,
// so that size * 0.5 serves as a count.

var (
	errDivisionByZero = errors.New("division by zero")
	errOverflow       = &Error{
		Message: "the result has too many digits for a whole number",
		Hint:    "if the last digits do not matter, put float() round one of the numbers",
	}
)

// exactly returns n as an int or, if it is too large for that, as a float that equals it.
func exactly(n *big.Int) (any, error) {
	if n.IsInt64() {
		return int(n.Int64()), nil
	}
	if x, accuracy := n.Float64(); accuracy == big.Exact {
		return x, nil
	}
	return nil, errOverflow
}

func bigOf(n int) *big.Int { return big.NewInt(int64(n)) }

func twoInts(a, b any) (x, y int, both bool) {
	x, aIsInt := a.(int)
	y, bIsInt := b.(int)
	return x, y, aIsInt && bIsInt
}

// inFloats applies an operator to any two numbers.
func inFloats(operator string, a, b any, apply func(x, y float64) float64) (any, error) {
	x, aIsNumber := stages.Number(a)
	y, bIsNumber := stages.Number(b)
	if !aIsNumber || !bIsNumber {
		return nil, mismatch(operator, a, b)
	}
	return Whole(apply(x, y)), nil
}

func add(a, b any) (any, error) {
	x, y, both := twoInts(a, b)
	if !both {
		return inFloats("+", a, b, func(x, y float64) float64 { return x + y })
	}
	if sum := x + y; (sum > x) == (y > 0) { // it has not wrapped round
		return sum, nil
	}
	return exactly(new(big.Int).Add(bigOf(x), bigOf(y)))
}

func subtract(a, b any) (any, error) {
	x, y, both := twoInts(a, b)
	if !both {
		return inFloats("-", a, b, func(x, y float64) float64 { return x - y })
	}
	if difference := x - y; (difference < x) == (y > 0) { // it has not wrapped round
		return difference, nil
	}
	return exactly(new(big.Int).Sub(bigOf(x), bigOf(y)))
}

func multiply(a, b any) (any, error) {
	x, y, both := twoInts(a, b)
	if !both {
		return inFloats("*", a, b, func(x, y float64) float64 { return x * y })
	}
	if math.Abs(float64(x)*float64(y)) < 1<<62 {
		return x * y, nil
	}
	return exactly(new(big.Int).Mul(bigOf(x), bigOf(y)))
}

func isZero(value any) bool {
	x, isNumber := stages.Number(value)
	return isNumber && x == 0
}

func divide(a, b any) (any, error) {
	if a != nil && isZero(b) {
		return nil, errDivisionByZero
	}
	if x, y, both := twoInts(a, b); both && x%y == 0 {
		if y == -1 {
			return negate(x)
		}
		return x / y, nil
	}
	return inFloats("/", a, b, func(x, y float64) float64 { return x / y })
}

// remainder takes any numbers, where expr's takes only ints. It has the sign of the first.
func remainder(a, b any) (any, error) {
	if a != nil && isZero(b) {
		return nil, errDivisionByZero
	}
	x, aIsWhole := Integer(a)
	y, bIsWhole := Integer(b)
	if aIsWhole && bIsWhole {
		return x % y, nil
	}
	return inFloats("%", a, b, math.Mod)
}

func power(a, b any) (any, error) {
	base, exponent, both := twoInts(a, b)
	if !both || exponent < 0 {
		return inFloats("^", a, b, math.Pow)
	}
	if math.IsInf(math.Pow(float64(base), float64(exponent)), 0) {
		return nil, errOverflow
	}
	return exactly(new(big.Int).Exp(bigOf(base), bigOf(exponent), nil))
}

func shiftLeft(a, b any) (any, error) {
	if _, places, both := twoInts(a, b); !both || places < 0 {
		return nil, errors.New("bitshl takes a whole number, and a number of places that is not negative")
	}
	factor, err := power(2, b)
	if _, fits := factor.(int); err != nil || !fits {
		return nil, errOverflow
	}
	return multiply(a, factor)
}

// negate leaves a float a float, since -1.0 is written with a point.
func negate(a any) (any, error) {
	if x, isFloat := a.(float64); isFloat {
		return -x, nil
	}
	if _, isInt := a.(int); !isInt {
		return nil, unexpected("a number", a)
	}
	return subtract(0, a)
}

func absolute(a any) (any, error) {
	x, isNumber := stages.Number(a)
	if !isNumber {
		return nil, unexpected("a number", a)
	}
	if math.Signbit(x) {
		return negate(a)
	}
	return a, nil
}

// toInt refuses a float that no int holds, where expr's gives whatever the processor makes of it.
func toInt(a any) (any, error) {
	if x, isFloat := a.(float64); isFloat && !(math.Abs(x) < 1<<63) {
		return nil, fmt.Errorf("%s cannot be made a whole number", Describe(x))
	}
	return builtin.Int(a), nil
}

// toWhole makes floor or ceil, which leave an int as it is.
func toWhole(f func(float64) float64) function {
	return one(func(a any) (any, error) {
		if _, isInt := a.(int); isInt {
			return a, nil
		}
		return ofFloat(f)(a)
	})
}

// round takes a number of decimals as its second argument.
func round(arguments ...any) (any, error) {
	x, err := numbers(arguments, 1, 2)
	if err != nil {
		return nil, err
	}
	value, decimals := x[0], x[1]
	if _, isInt := arguments[0].(int); isInt && decimals >= 0 {
		return arguments[0], nil
	}
	scale := math.Pow(10, math.Abs(decimals))
	switch {
	case decimals < 0:
		return Whole(math.Round(value/scale) * min(scale, math.MaxFloat64)), nil
	case !isFinite(value * scale):
		return Whole(value), nil
	}
	return Whole(math.Round(value*scale) / scale), nil
}

// near reports whether two numbers differ by a tolerance at most: by default, a billionth of the larger.
func near(arguments ...any) (any, error) {
	x, err := numbers(arguments, 2, 3)
	if err != nil {
		return nil, err
	}
	tolerance := x[2]
	if len(arguments) == 2 {
		tolerance = 1e-9 * max(math.Abs(x[0]), math.Abs(x[1]))
	}
	distance := math.Abs(x[0] - x[1])
	return isFinite(distance) && distance <= tolerance, nil
}

// spaced makes a function of (first, last, count) that lists numbers which are evenly spaced on a scale.
// If either end is a float, all of them are, so that the 1 at the end of some shares is not taken for a count.
func spaced(toScale, fromScale func(float64) float64) function {
	return func(arguments ...any) (any, error) {
		x, err := numbers(arguments, 3, 3)
		if err != nil {
			return nil, err
		}
		count, whole := Integer(x[2])
		if !whole || count < 1 || count > MaxItems {
			return nil, fmt.Errorf("the count must be a whole number from 1 to %d", MaxItems)
		}
		_, _, endsAreInts := twoInts(arguments[0], arguments[1])
		first, last := toScale(x[0]), toScale(x[1])
		list := make([]any, count)
		for i := range list {
			t := float64(i) / float64(max(count-1, 1))
			// The conversions keep the compiler from fusing the operations, which only some processors can.
			value := significant(fromScale(float64(first*(1-t))+float64(last*t)), 12)
			list[i] = value
			if endsAreInts {
				list[i] = Whole(value)
			}
		}
		return list, nil
	}
}
