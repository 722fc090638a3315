package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/search"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Distributions lists what a parameter of a random sweep may be drawn from.
var Distributions = []string{"uniform", "log_uniform", "int", "choice"}

// random gives each parameter of each point a stream of its own, so that raising count, or adding or pinning
// a parameter, leaves the other values as they were.
func (e *expander) random(section *spec.Node) {
	if !section.Get("count").Given() {
		e.fail(section.Errorf("a random sweep needs `count`, its number of points"))
		return
	}
	count := e.whole(section.Get("count"), 1)
	seed := 1
	if given := section.Get("seed"); given.Given() {
		seed = e.whole(given, math.MinInt)
	}
	var columns []column
	for _, entry := range spec.RandomParams(section) {
		draw := e.distribution(entry)
		at := func(step int) (any, bool) {
			var stream digest.Key
			stream.Add(strconv.Itoa(seed), entry.Key, strconv.Itoa(step))
			return draw(rand.New(rand.NewChaCha8(stream.Sum()))), true
		}
		columns = append(columns, column{entry.Key, entry.KeyPlace, entry.Node, at})
	}
	e.add(min(count, MaxPoints+1), columns...)
}

func (e *expander) whole(node *spec.Node, least int) int {
	value, err := node.Eval(e.base.Scope)
	number, whole := eval.Integer(value)
	switch {
	case err != nil:
		e.fail(err)
	case !whole:
		e.fail(node.Errorf("this must be a whole number, not %s", eval.Describe(value)).
			WithHint("a parameter called count or seed goes under random.params"))
	case number < least:
		e.fail(node.Errorf("this must be at least %d", least))
	}
	return max(number, least)
}

// distribution returns a function that draws a parameter's value, or nil after a mistake.
func (e *expander) distribution(param spec.Entry) func(*rand.Rand) any {
	if len(param.Entries) != 1 {
		e.fail(param.Errorf("%s needs one distribution", param.Key).
			WithHint("write {uniform: [0, 1]}, {log_uniform: [1e-4, 1]}, {int: [1, 9]} or {choice: [a, b]}"))
		return nil
	}
	entry := param.Entries[0]
	values := e.list(entry.Node)
	switch {
	case values == nil:
		return nil
	case !slices.Contains(Distributions, entry.Key):
		e.fail(entry.KeyPlace.Errorf("unknown distribution %q", entry.Key).
			WithHint("%s", stages.Suggest(entry.Key, Distributions)))
		return nil
	case entry.Key == "choice":
		return func(r *rand.Rand) any { return values[r.IntN(len(values))] }
	}
	return e.between(entry, values)
}

// between returns a function that draws a number between two ends, or nil after a mistake.
func (e *expander) between(entry spec.Entry, ends []any) func(*rand.Rand) any {
	low, lowIsNumber := stages.Number(ends[0])
	high, highIsNumber := stages.Number(ends[len(ends)-1])
	if len(ends) != 2 || !lowIsNumber || !highIsNumber || !(low < high) || math.IsInf(high-low, 0) {
		e.fail(entry.Errorf("%s takes two numbers, the lower first", entry.Key))
		return nil
	}
	first, lowIsWhole := eval.Integer(low)
	last, highIsWhole := eval.Integer(high)
	// Rounding makes labels short, and the same on every processor.
	rounded := func(x float64) any { return eval.Whole(search.Dimension{Low: low, High: high}.Round(x)) }
	switch {
	case entry.Key == "uniform":
		return func(r *rand.Rand) any { return rounded(uniform(r, low, high)) }
	case entry.Key == "log_uniform" && low > 0:
		return func(r *rand.Rand) any { return rounded(math.Exp(uniform(r, math.Log(low), math.Log(high)))) }
	case entry.Key == "int" && lowIsWhole && highIsWhole:
		return func(r *rand.Rand) any { return first + r.IntN(last-first+1) }
	}
	e.fail(entry.Errorf("log_uniform takes numbers above 0, and int whole ones"))
	return nil
}

func uniform(r *rand.Rand, low, high float64) float64 {
	return low + float64((high-low)*r.Float64()) // the conversion rules out a fused operation, which rounds otherwise
}
