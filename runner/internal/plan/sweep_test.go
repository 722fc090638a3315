package plan

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

const sweeping = "params: {a: 0, b: 0, c: 0, n: 2}\nstages: {one: {use: make, value: '${[a, b, c]}'}}\nsweep: "

func labels(p *Plan) (all []string) {
	for point := range p.Points() {
		all = append(all, point.Label())
	}
	return all
}

func TestPointsAndTheirOrder(t *testing.T) {
	for _, c := range []struct{ sweep, set, want string }{
		{"{grid: {b: [2, 1], a: '${1..n}'}}", "", "b=2,a=1 b=2,a=2 b=1,a=1 b=1,a=2"},
		{"{zip: {a: [1, 2], b: [x, y]}}", "", "a=1,b=x a=2,b=y"},
		{"{points: [{a: 1}, {b: 2}]}", "", "a=1,b=0 a=0,b=2"},
		{"{points: '${map(1..2, ({a: #}))}'}", "", "a=1 a=2"},
		{"{points: [{a: 1}, {a: 2}], zip: {b: [3, 4]}}", "", "a=1,b=3 a=1,b=4 a=2,b=3 a=2,b=4"},
		{"{grid: {a: [1, 2], b: [1, 2]}, exclude: [a > b, a + b == 4]}", "", "a=1,b=1 a=1,b=2"},
		{"{grid: {a: [1, 1.0, 1e0, 2]}}", "", "a=1 a=1.0 a=2"},
		{"{grid: {n: '${[n, 2 * n]}'}}\nmetrics: {}", "one.value=${n}", "n=2 n=4"},

		{"{grid: {a: '${1..n}'}}", "n=3", "a=1 a=2 a=3"},
		{"{grid: {a: [1, 2], b: [1, 2]}}", "a=7", "a=7,b=1 a=7,b=2"},
		{"{grid: {a: [1, 2], b: [1, 2]}}", "a=[7]", "a=7,b=1 a=7,b=2"},
		{"{grid: {a: [1, 2]}}", "b=[3,4]", "a=1,b=3 a=1,b=4 a=2,b=3 a=2,b=4"},
		{"{zip: {a: [1, 2], b: [3, 4]}}", "a=7", "b=3,a=7 b=4,a=7"},
		{"{points: [{a: 1, b: 1}, {a: 2, b: 1}]}", "a=7", "b=1,a=7"},
		{"{random: {count: 9, a: {uniform: [0, 1]}}}", "a=7", "a=7"},
		{"{grid: {n: [1, 2]}}\nmetrics: {m: n}", "n=1", "n=1"}, // no stage reads it, but pinned it makes no replicates
	} {
		if got := strings.Join(labels(mustPlan(t, sweeping+c.sweep, strings.Fields(c.set)...)), " "); got != c.want {
			t.Errorf("%s with %q has the points %s; want %s", c.sweep, c.set, got, c.want)
		}
	}
}

func TestSweepMistakes(t *testing.T) {
	for sweep, want := range map[string]string{
		"{a: [1, 2]}":                                    "put a under `grid:`",
		"{gird: {a: [1]}}":                               `did you mean "grid"`,
		"{grid: {one.value: [1, 2]}}":                    "declare one under params",
		"{grid: {a: []}}":                                "no values",
		"{grid: {a: 1..5}}":                              "write ${1..5}",
		"{grid: {n: [1, 2]}}":                            "no stage that runs reads the swept parameter n",
		"{grid: {n: [1, 2]}}\nmetrics: {m: n}":           "no stage that runs reads the swept parameter n",
		"{grid: {a: [1]}, zip: {a: [1]}}":                "a is swept twice",
		"{grid: {a: [1, 2], b: '${[a, 2 * a]}'}}":        "the values of b depend on a",
		"{grid: {a: [1, 2]}, exclude: a > 0}":            "excludes every point",
		"{grid: {a: [1, 2]}, exclude: a}":                "true or false",
		"{zip: {a: [1, 2], b: [1]}}":                     "b has 1 values, and a has 2",
		"{points: [3]}":                                  "a point is a map",
		"{points: [{z: 1}, {a: 1}]}":                     "has no z",
		"{random: {a: {int: [1, 2]}}}":                   "needs `count`",
		"{random: {count: 2, a: [1, 2]}}":                "needs one distribution",
		"{random: {count: 2, a: {unifrom: [1, 2]}}}":     `did you mean "uniform"`,
		"{random: {count: 2, a: {uniform: [2, 1]}}}":     "the lower first",
		"{random: {count: 2, a: {log_uniform: [0, 1]}}}": "above 0",
	} {
		_, err := tryPlan(t, sweeping+sweep)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "a.yaml:") != 1 {
			t.Errorf("%s gives\n%v\nwant only %q", sweep, err, want)
		}
	}
}

func TestRandomSweep(t *testing.T) {
	draw := func(count, seed int, set ...string) *Plan {
		const ranges = "a: {log_uniform: [1e-4, 1]}, b: {int: [1, 3]}, c: {choice: [x, y]}"
		sweep := fmt.Sprintf("{random: {count: %d, seed: %d, %s}}", count, seed, ranges)
		return mustPlan(t, sweeping+sweep, set...)
	}
	many := draw(400, 1)
	if few := labels(draw(5, 1)); !slices.Equal(few, labels(many)[:5]) || slices.Equal(few, labels(draw(5, 2))) {
		t.Errorf("the first points must follow the seed, and not the count: %v", few)
	}
	if pinned := draw(5, 1, "b=9").Point(4); pinned.param("a").value != many.Point(4).param("a").value {
		t.Error("pinning one parameter changed another's values")
	}
	counts := map[any]int{}
	for point := range many.Points() {
		a, _ := stages.Number(point.param("a").value)
		counts[fmt.Sprint("decade ", math.Floor(math.Log10(a)))]++
		counts[point.param("b").value]++
		counts[point.param("c").value]++
	}
	want := map[any]float64{
		"decade -4": 100, "decade -3": 100, "decade -2": 100, "decade -1": 100,
		1: 133, 2: 133, 3: 133,
		"x": 200, "y": 200,
	}
	for value, count := range counts {
		if math.Abs(float64(count)-want[value]) > 0.3*want[value] {
			t.Errorf("%v is drawn %d times, not about %v", value, count, want[value])
		}
	}
}

func TestLabelsAreDistinctAndSafe(t *testing.T) {
	p := mustPlan(t, sweeping+"{grid: {a: [1, 2], b: [1, 2]}}")
	long := strings.Repeat("x", 300)
	value := rapid.OneOf(rapid.String().AsAny(), rapid.SampledFrom([]any{
		1, "1", 1.0, "1.0", 1.0000001, 1e-7, true, "true", nil, "", "null",
		"a/b", "a_b", `a\b`, "A", "a", "a.", "a ", "..", "1,b=2", "é", "e\u0301",
		long, long + "y", []any{1, 2}, "[1,2]", map[string]any{"a": 1},
	}))
	seen := map[string]string{}
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			point, values := p.Point(0), []any{value.Draw(t, "a"), value.Draw(t, "b")}
			point.param("a").value, point.param("b").value = values[0], values[1]
			label := point.Label()
			badOnWindows := strings.ContainsAny(label, `/\:*?"<>| `) || strings.HasSuffix(label, ".")
			if !filepath.IsLocal(label) || len(label) > 120 || badOnWindows {
				t.Fatalf("%q is no safe name for a folder", label)
			}
			if other, taken := seen[strings.ToLower(label)]; taken && other != eval.Canonical(values) {
				t.Fatalf("%s and %s share %s", other, eval.Canonical(values), label)
			}
			seen[strings.ToLower(label)] = eval.Canonical(values)
		}
	})
}

func TestTitleListsTheValuesOfASweptParameter(t *testing.T) {
	const titled = sweeping + "{grid: {a: [1, 2], b: [3, 4]}}\ntitle: ${a} of ${2 * n}"
	for set, want := range map[string]string{
		"":        "1, 2 of 4",
		"a=7":     "7 of 4",
		"a=1..20": "1, 2, 3, 4, 5, 6, 7, 8, … of 4",
	} {
		if got := mustPlan(t, titled, strings.Fields(set)...).Title; got != want {
			t.Errorf("with %q the title is %q, not %q", set, got, want)
		}
	}
}
