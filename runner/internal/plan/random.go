package plan

import (
	"errors"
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

// Distributions lists what a parameter of a random sweep or a search may be drawn from, in the order of search.Kind.
var Distributions = []string{"uniform", "log_uniform", "int", "choice"}

// dimension is the range of one parameter.
type dimension struct {
	search.Dimension
	options []any // of a choice
}

// value returns the parameter's value for a number of the range.
func (d dimension) value(number float64) any {
	if d.Kind == search.Choice {
		return d.options[int(number)]
	}
	return eval.Whole(number)
}

// draw returns a random number of the range. Rounding makes labels short, and the same on every processor.
func (d dimension) draw(r *rand.Rand) float64 {
	switch d.Kind {
	case search.Uniform:
		return d.Round(uniform(r, d.Low, d.High))
	case search.LogUniform:
		return d.Round(math.Exp(uniform(r, math.Log(d.Low), math.Log(d.High))))
	}
	return float64(int(d.Low) + r.IntN(int(d.High)-int(d.Low)+1))
}

func uniform(r *rand.Rand, low, high float64) float64 {
	return low + float64((high-low)*r.Float64()) // the conversion rules out a fused operation, which rounds otherwise
}

// stream returns the random numbers of one parameter at one point.
func stream(seed int, name string, step int) *rand.Rand {
	var key digest.Key
	key.Add(strconv.Itoa(seed), name, strconv.Itoa(step))
	return rand.New(rand.NewChaCha8(key.Sum()))
}

// random gives each parameter of each point a stream of its own, so that raising count, or adding or pinning
// a parameter, leaves the other values as they were.
func (e *expander) random(section spec.Entry) {
	if !section.Get("count").Given() {
		e.fail(section.Errorf("a random sweep needs `count`, its number of points"))
		return
	}
	drawn := axis{length: min(e.wholeSetting(section, "count", 1), MaxPoints+1)}
	seed := e.wholeSetting(section, "seed", math.MinInt)
	e.plan.DrawSeeds = append(e.plan.DrawSeeds, seed)
	for _, entry := range spec.RangedParams(section) {
		d := e.dimension(entry)
		at := func(step int) (any, bool) { return d.value(d.draw(stream(seed, entry.Key, step))), true }
		drawn.columns = append(drawn.columns, newColumn(entry, at))
	}
	e.add(drawn)
}

// wholeSetting returns a setting of a random sweep or a search, which is 1 by default.
func (e *expander) wholeSetting(section spec.Entry, key string, least int) int {
	node := section.Get(key)
	if !node.Given() {
		return 1
	}
	if node.Kind == spec.Map {
		e.fail(node.Errorf("this must be a whole number, not %s", node.Describe()).
			WithHint("a parameter called %s goes under %s.params", key, section.Key))
		return 1
	}
	return e.whole(node, least)
}

func (e *expander) whole(node *spec.Node, least int) int {
	value, err := node.Eval(e.base.Scope)
	number, whole := eval.Integer(value)
	switch {
	case errors.Is(err, ErrLater):
	case err != nil:
		e.fail(err)
	case !whole:
		e.fail(node.Errorf("this must be a whole number, not %s", eval.Describe(value)))
	case number < least:
		e.fail(node.Errorf("this must be at least %d", least))
	}
	return max(number, least)
}

func among(options []any) dimension { return dimension{search.Among(len(options)), options} }

// dimension reads a parameter's range. After a mistake it returns one that has a single unknown value.
func (e *expander) dimension(param spec.Entry) dimension {
	notKnown := among([]any{unknown{}})
	if len(param.Entries) != 1 {
		e.fail(param.Errorf("%s needs one distribution", param.Key).
			WithHint("write {uniform: [0, 1]}, {log_uniform: [1e-4, 1]}, {int: [1, 9]} or {choice: [a, b]}"))
		return notKnown
	}
	entry := param.Entries[0]
	values := e.list(entry.Node)
	kind := search.Kind(slices.Index(Distributions, entry.Key))
	switch {
	case kind < 0:
		e.fail(entry.KeyPlace.Errorf("unknown distribution %q", entry.Key).
			WithHint("%s", stages.Suggest(entry.Key, Distributions)))
		return notKnown
	case values == nil || isUnknown(values):
		return notKnown
	case kind == search.Choice:
		return among(values)
	}

	low, lowIsNumber := stages.Number(values[0])
	high, highIsNumber := stages.Number(values[len(values)-1])
	_, lowIsWhole := eval.Integer(low)
	_, highIsWhole := eval.Integer(high)
	switch {
	case len(values) != 2 || !lowIsNumber || !highIsNumber || !(low < high) || math.IsInf(high-low, 0):
		e.fail(entry.Errorf("%s takes two numbers, the lower first", entry.Key))
	case kind == search.LogUniform && low <= 0 || kind == search.Integer && !(lowIsWhole && highIsWhole):
		e.fail(entry.Errorf("log_uniform takes numbers above 0, and int whole ones"))
	default:
		return dimension{Dimension: search.Dimension{Kind: kind, Low: low, High: high}}
	}
	return notKnown
}
