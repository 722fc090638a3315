package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/expr-lang/expr/builtin"
	"gonum.org/v1/gonum/stat"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// The statistics and sorts follow the rules of the stages summarize and rows: empty cells are skipped,
// a NaN makes a statistic NaN, and both sort last in either direction.

func oneList(arguments []any) ([]any, error) {
	if len(arguments) != 1 {
		return nil, wrongCount(1, len(arguments))
	}
	list, isList := asList(arguments[0])
	if !isList {
		return nil, unexpected("a list", arguments[0])
	}
	return list, nil
}

// statistic makes a function of numbers, or lists of them. It is empty where there are none.
func statistic(of func(sample []any) (any, error)) function {
	return func(arguments ...any) (any, error) {
		sample, err := appendNumbers(nil, arguments)
		switch {
		case err != nil || len(sample) == 0:
			return nil, err
		case slices.ContainsFunc(sample, isNaN):
			return math.NaN(), nil
		}
		return of(sample)
	}
}

func appendNumbers(sample, items []any) ([]any, error) {
	sample = slices.Grow(sample, len(items))
	for _, item := range items {
		switch item.(type) {
		case nil:
		case int, float64:
			sample = append(sample, item)
		default:
			inner, isList := asList(item)
			if !isList {
				return nil, unexpected("a number", item)
			}
			var err error
			sample, err = appendNumbers(sample, inner)
			if err != nil {
				return nil, err
			}
		}
	}
	return sample, nil
}

func least(sample []any) (any, error)    { return slices.MinFunc(sample, stages.CompareCells), nil }
func greatest(sample []any) (any, error) { return slices.MaxFunc(sample, stages.CompareCells), nil }

// sum is 0 for an empty list. For a list of empty cells it is empty, since nothing was measured.
func sum(arguments ...any) (any, error) {
	list, err := oneList(arguments)
	if err != nil || len(list) == 0 {
		return 0, err
	}
	return statistic(total)(list)
}

func total(sample []any) (any, error) {
	exact := bigOf(0)
	term := bigOf(0)
	for _, item := range sample {
		n, isInt := item.(int)
		if !isInt {
			return Whole(floatTotal(sample)), nil
		}
		exact.Add(exact, term.SetInt64(int64(n)))
	}
	return exactly(exact)
}

func floatTotal(sample []any) (total float64) {
	for _, item := range sample {
		x, _ := stages.Number(item)
		total += x
	}
	return total
}

func mean(sample []any) (any, error) {
	sum, err := total(sample)
	if err != nil { // a mean need not be whole
		sum = floatTotal(sample)
	}
	return divide(sum, len(sample))
}

func median(sample []any) (any, error) {
	slices.SortFunc(sample, stages.CompareCells)
	return mean(sample[(len(sample)-1)/2 : len(sample)/2+1])
}

// standardDeviation is that of a sample. It is empty for fewer than two numbers.
func standardDeviation(sample []any) (any, error) {
	if len(sample) < 2 {
		return nil, nil
	}
	x := make([]float64, len(sample))
	for i, item := range sample {
		x[i], _ = stages.Number(item)
	}
	return Whole(stat.StdDev(x, nil)), nil
}

func sortList(arguments ...any) (any, error) {
	if len(arguments) == 0 {
		return nil, wrongCount(1, 0)
	}
	list, err := oneList(arguments[:1])
	if err != nil {
		return nil, err
	}
	return sortByKeys(list, list, arguments[1:])
}

// sortPairs is given each item of a list after its key, and perhaps a direction. It stands for sortBy.
func sortPairs(arguments ...any) (any, error) {
	pairs := arguments[0].([]any)
	keys := make([]any, len(pairs))
	items := make([]any, len(pairs))
	for i, pair := range pairs {
		keys[i] = pair.([]any)[0]
		items[i] = pair.([]any)[1]
	}
	return sortByKeys(items, keys, arguments[1:])
}

// sortByKeys returns items in the order of their keys. Items with equal keys stay in their order.
func sortByKeys(items, keys, direction []any) (any, error) {
	descending := len(direction) == 1 && direction[0] == "desc"
	if len(direction) > 1 || len(direction) == 1 && !descending && direction[0] != "asc" {
		return nil, errors.New(`the direction of a sort is "asc" or "desc"`)
	}
	if err := driver.CheckTextOrder(keys...); err != nil {
		return nil, err
	}
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if sign := compareKeys(keys[i], keys[j], descending); sign != 0 {
			return sign
		}
		return i - j
	})
	sorted := make([]any, len(items))
	for i, from := range order {
		sorted[i] = items[from]
	}
	return sorted, nil
}

func compareKeys(a, b any, descending bool) int {
	first, isList := a.([]any)
	if second, both := b.([]any); isList && both {
		return slices.CompareFunc(first, second, func(a, b any) int { return compareKeys(a, b, descending) })
	}
	sortsLast := a == nil || b == nil || isNaN(a) || isNaN(b)
	if descending && !sortsLast {
		return stages.CompareCells(b, a)
	}
	return stages.CompareCells(a, b)
}

// uniq takes linear time, where expr's takes quadratic.
func uniq(arguments ...any) (any, error) {
	list, err := oneList(arguments)
	if err != nil {
		return nil, err
	}
	distinct := []any{}
	seen := map[string]bool{}
	for _, item := range list {
		plain, err := Plain(item) // as for ==, 2.0 is 2
		if err != nil {
			return nil, err
		}
		if text := Canonical(plain); !seen[text] {
			seen[text] = true
			distinct = append(distinct, item)
		}
	}
	return distinct, nil
}

func length(value any) (any, error) {
	switch value := value.(type) {
	case Rows:
		return value.Len(), nil
	case nil, int, float64, bool:
		return nil, unexpected("a list, a map or text", value)
	}
	return builtin.Len(value), nil
}

// listEnd makes first or last, which are empty for an empty list.
func listEnd(name string, index int) function {
	ofList := builtin.Builtins[builtin.Index[name]].Func
	return one(func(list any) (any, error) {
		rows, isRows := list.(Rows)
		switch {
		case !isRows:
			return ofList(list)
		case rows.Len() == 0:
			return nil, nil
		}
		return member(rows, index)
	})
}

// wholeRange stands for first..last, whose ends are known to be ints.
func wholeRange(a, b any) (any, error) {
	first, last, _ := twoInts(a, b)
	if last < first {
		return []int{}, nil
	}
	if uint(last-first) >= maxBuilt {
		return nil, errBuildsTooMuch
	}
	list := make([]int, last-first+1)
	for i := range list {
		list[i] = first + i
	}
	return list, nil
}

// integer lets through a whole number, where expr would refuse 2.0 or cut 2.5 short.
func integer(value any) (any, error) {
	n, whole := Integer(value)
	if !whole {
		return nil, unexpected("a whole number", value)
	}
	return n, nil
}

// position checks that a list of count items has one at index. A negative index counts from the end.
func position(index any, count int) (int, error) {
	i, whole := Integer(index)
	if !whole {
		message := fmt.Sprintf("a list has no item %s", Canonical(index))
		return 0, &Error{Message: message, Hint: "pick one by its position first, as in list[0]"}
	}
	if i >= count || i < -count {
		return 0, fmt.Errorf("there is no item %d in a list of %d; positions count from 0", i, count)
	}
	if i < 0 {
		i += count
	}
	return i, nil
}
