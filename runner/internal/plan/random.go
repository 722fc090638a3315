package plan

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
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
	count, seed := e.whole(section.Get("count"), 1), 1
	if given := section.Get("seed"); given.Given() {
		seed = e.whole(given, math.MinInt)
	}
	var columns []column
	for _, entry := range spec.RandomParams(section) {
		draw := e.distribution(entry)
		columns = append(columns, column{entry.Key, entry.KeyPlace, entry.Node, func(step int) (any, bool) {
			var stream digest.Key
			stream.Add(strconv.Itoa(seed), entry.Key, strconv.Itoa(step))
			return draw(rand.New(rand.NewChaCha8(stream.Sum()))), true
		}})
	}
	e.add(min(count, MaxPoints+1), columns...)
}

func (e *expander) whole(node *spec.Node, least int) int {
	value, err := node.Eval(e.base.Scope)
	number, whole := value.(int)
	switch {
	case err != nil:
		e.fail(err)
	case !whole:
		e.fail(node.Errorf("this must be a whole number, not %s", eval.Describe(value)).WithHint("a parameter called count or seed goes under random.params"))
	case number < least:
		e.fail(node.Errorf("this must be at least %d", least))
	}
	return max(number, least)
}

func (e *expander) distribution(param spec.Entry) func(*rand.Rand) any {
	if len(param.Entries) != 1 {
		e.fail(param.Errorf("%s needs one distribution", param.Key).WithHint("write {uniform: [0, 1]}, {log_uniform: [1e-4, 1]}, {int: [1, 9]} or {choice: [a, b]}"))
		return nil
	}
	entry := param.Entries[0]
	values := e.list(entry.Node)
	if entry.Key == "choice" || values == nil {
		return func(r *rand.Rand) any { return values[r.IntN(len(values))] }
	}
	low, lowOK := stages.Number(values[0])
	high, highOK := stages.Number(values[len(values)-1])
	_, wholeLow := eval.Whole(low).(int)
	_, wholeHigh := eval.Whole(high).(int)
	// Six digits of the range make labels short, and the same on every processor.
	digits := min(15, 6+int(math.Log10(max(1, max(-low, high)/(high-low)))))
	between := func(r *rand.Rand, a, b float64) float64 { return a + float64((b-a)*r.Float64()) }
	tidy := func(x float64) any {
		x, _ = stages.Number(eval.Rounded(x, digits))
		return eval.Whole(min(max(x, low), high))
	}
	switch {
	case entry.Key != "int" && entry.Key != "uniform" && entry.Key != "log_uniform":
		e.fail(entry.KeyPlace.Errorf("unknown distribution %q", entry.Key).WithHint("%s", stages.Suggest(entry.Key, Distributions)))
	case len(values) != 2 || !lowOK || !highOK || low >= high || math.IsInf(high-low, 0):
		e.fail(entry.Errorf("%s takes two numbers, the lower first", entry.Key))
	case entry.Key == "uniform":
		return func(r *rand.Rand) any { return tidy(between(r, low, high)) }
	case entry.Key == "log_uniform" && low > 0:
		return func(r *rand.Rand) any { return tidy(math.Exp(between(r, math.Log(low), math.Log(high)))) }
	case entry.Key == "int" && wholeLow && wholeHigh:
		return func(r *rand.Rand) any { return int(low) + r.IntN(int(high)-int(low)+1) }
	default:
		e.fail(entry.Errorf("log_uniform takes numbers above 0, and int whole ones"))
	}
	return nil
}
