package tables

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/stagetest"
)

// program is an expression, as the runner would hand it over.
type program string

func (p program) Text() string { return string(p) }

func (p program) Reads(string) bool { return true }

func (p program) Evaluator() func(any) (any, error) {
	return func(env any) (any, error) { return expr.Eval(string(p), env) }
}

type settings = map[string]any

func keys(texts ...string) (programs []any) {
	for _, text := range texts {
		programs = append(programs, program(text))
	}
	return programs
}

func runRows(t *testing.T, from *stages.Table, arguments settings) (*stages.Table, error) {
	arguments["table"] = from
	values, err := stagetest.Call(t, Rows, arguments)
	out, _ := values["table"].(*stages.Table)
	return out, err
}

func runs() *stages.Table {
	return table(
		"name size best",
		[]any{
			"a",
			8,
			2.5,
		},
		[]any{"b", 10, nil},
		[]any{"c", 8, 7.0},
		[]any{"d", 10, math.NaN()},
		[]any{"e", 10, -1.0},
		[]any{"f", 8, 7.0},
	)
}

func TestRows(t *testing.T) {
	for _, c := range []struct {
		settings settings
		want     string
	}{
		{settings{}, "abcdef"},
		{settings{"take": 0}, ""},
		{settings{"take": 99, "where": program("size == 10")}, "bde"},
		{settings{"where": program("best > 0")}, "acf"},
		{settings{"where": program("best == nil")}, "b"},
		{settings{"sort_by": keys("best")}, "eacfbd"},
		{settings{"sort_by": keys("-best")}, "cfaebd"},
		{settings{"sort_by": keys("0 - best")}, "cfaebd"},
		{settings{"sort_by": keys("-name"), "take": 2}, "fe"},
		{settings{"sort_by": keys("-size", "best")}, "ebdacf"},
		{settings{"sort_by": keys("-best"), "by": []any{"size"}, "take": 1}, "ce"},
		{settings{"sort_by": keys("best"), "by": []any{"size"}, "take": 2}, "eacb"},
		{settings{"by": []any{"size"}, "take": 2}, "abcd"},
		{settings{"sort_by": keys("[size, -best]"), "where": program("size < 9")}, "cfa"},
	} {
		out, err := runRows(t, runs(), c.settings)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, row := range out.AllRows() {
			got += row[0].(string)
		}
		if delete(c.settings, "table"); got != c.want {
			t.Errorf("%v: got %q, want %q", c.settings, got, c.want)
		}
	}
}

func TestRowsPicksColumnsAndLeavesItsInputAlone(t *testing.T) {
	from := runs()
	out, err := runRows(t, from, settings{"sort_by": keys("-best"), "take": 1, "columns": []any{"size", "name"}})
	got := fmt.Sprint(out.Columns, out.AllRows(), err)
	if got != "[{size integer false} {name text false}] [[8 c]] <nil>" {
		t.Errorf("got %s", got)
	}
	if fmt.Sprint(from.AllRows()) != fmt.Sprint(runs().AllRows()) {
		t.Errorf("the input became %v", from)
	}
}

func TestOnlyAnEmptyCellThatIsReadExcusesAFailure(t *testing.T) {
	from := table("name a", []any{"x", nil})
	_, err := runRows(t, from, settings{"where": program("name > 1")})
	if bad, ok := errors.AsType[*stages.SettingError](err); !ok || bad.Setting != "where" ||
		!strings.Contains(bad.Message, "row 1") {
		t.Errorf("got %v", err)
	}
}

func TestTakingTheFirstMatchesAFullSort(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var cells [][]any
		for i, key := range rapid.SliceOfN(rapid.IntRange(0, 40), 0, 400).Draw(r, "keys") {
			for range 5 {
				cells = append(cells, []any{(key * (len(cells) + i)) % 41, len(cells)})
			}
		}
		take := rapid.IntRange(0, 30).Draw(r, "take")
		out, err := runRows(t, table("key position", cells...), settings{"sort_by": keys("-key"), "take": take})
		want := slices.Clone(cells)
		slices.SortStableFunc(want, func(a, b []any) int { return b[0].(int) - a[0].(int) })
		if want = want[:min(take, len(want))]; err != nil || !slices.EqualFunc(out.AllRows(), want, slices.Equal) {
			r.Fatalf("got %v, %v; want %v", out, err, want)
		}
	})
}

func TestComputedColumnsServeTheOtherSettings(t *testing.T) {
	out, err := runRows(t, runs(), settings{
		"compute": stages.Labelled[any]{
			{Label: "percent", Value: program("100 * best")},
			{Label: "size", Value: program("percent + size")},
		},
		"where":   program(`name != "c"`),
		"sort_by": keys("-percent"),
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := show(out, "percent size"), "700 708; 250 258; -100 -90; <nil> <nil>; NaN NaN;"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLargeIntegersSortExactly(t *testing.T) {
	const huge = 1 << 53
	from := table("id", []any{huge + 1}, []any{float64(huge)}, []any{huge + 3}, []any{huge + 4})
	out, err := runRows(t, from, settings{"sort_by": keys("-id")})
	if err != nil {
		t.Fatal(err)
	}
	got, want := show(out, "id"), "9007199254740996; 9007199254740995; 9007199254740993; 9.00719925e+15;"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
