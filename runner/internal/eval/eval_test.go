package eval

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

// Some of these are called after built-ins, as users' parameters will be.
var names = map[string]any{
	"count": 3, "max": 5, "mean": 2, "log": 1, "size": 10, "word": "ten",
	"share": 1.0, "empty": nil, "gaps": []any{3, nil, 1, 2}, "diverged": []any{1, 2, math.NaN(), 5},
	"list": []any{3, 1, 2}, "table": map[string]any{"c": 3, "b": 2, "a": 1, "d": 4, "e": 5},
}

func scope(name, _ string) (any, error) {
	if value, known := names[name]; known {
		return value, nil
	}
	return nil, Unknown(name, slices.Sorted(maps.Keys(names)))
}

func evaluate(text string) (any, error) {
	e, err := ParseBare(text)
	if err != nil {
		return nil, err
	}
	return e.Eval(scope)
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"7 / 2":                           "3.5",
		"list[4 / 2]":                     "2",
		"1..size / 5":                     "[1, 2]",
		"mean([2, 4]) % 2":                "1",
		"7.5 % 2":                         "1.5",
		"9007199254740993 % 2":            "1",
		"2^62 * 8 > 0":                    "true",
		"count + max + mean":              "10",
		"max(max, count) + log(log)":      "5",
		"count(list, # > 1) + count":      "5",
		"let size = 1; size + count":      "4",
		"${size} * 2":                     "20",
		`"http://" + word`:                `"http://ten"`,
		"keys(table)":                     `["a", "b", "c", "d", "e"]`,
		"values(table)":                   "[1, 2, 3, 4, 5]",
		"toPairs(table)[0]":               `["a", 1]`,
		`get(table, "z") ?? table?.y`:     "null",
		`get(table, "a")`:                 "1",
		"list[-1]":                        "2",
		"uniq([2, 1, 2.0])":               "[2, 1]",
		"[mean([]), median([]), sd([1])]": "[null, null, null]",
		"[median(list), sd(list)]":        "[2, 1]",
		"[sqrt(16), log2(8), round(2.567, 2), floor(7 / 2)]":            "[4, 3, 2.57, 3]",
		"[near(1, 1.1, 0.2), near(1, 1.1, 0.01), near(0.1 + 0.2, 0.3)]": "[true, false, true]",
		"near(sqrt(-1), 1, 1e9)":                                        "false",
		"linspace(0, 0.3, 4)":                                           "[0.0, 0.1, 0.2, 0.3]",
		"geomspace(0.001, 0.1, 3)":                                      "[0.001, 0.01, 0.1]",
	} {
		if got, err := evaluate(text); err != nil || Canonical(got) != want {
			t.Errorf("%s gives %s, %v; want %s", text, Canonical(got), err, want)
		}
	}
}

func checkValues(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if e, err := Parse(text); err == nil {
			if _, err := e.Check(func(string, string) (any, error) { return nil, nil }); err != nil {
				t.Errorf("%s does not pass the check: %v", text, err)
			}
		}
		got, err := evaluate(text)
		if err != nil && want != "an error" || err == nil && Canonical(got) != want {
			t.Errorf("%s gives %s, %v; want %s", text, Canonical(got), err, want)
		}
	}
}

func TestOnlyAWrittenPointOrFloatKeepsAPoint(t *testing.T) {
	checkValues(t, map[string]string{
		"[2^12, 6 / 3, 1e3, size * 0.5, 0.5 + 0.5]":                                           "[4096, 2, 1000, 5, 1]",
		"[10.0, -1.0, float(size), share, max(share, 0.5)]":                                   "[10.0, -1.0, 10.0, 1.0, 1.0]",
		`[string(share), toJSON(share)]`:                                                      `["1.0", "1.0"]`,
		"[share == 1, share in list, list[share], take(list, share), share..2, list[share:]]": "[true, true, 1, [3], [1, 2], [1, 2]]",
		"linspace(0.5, 1, 2)":                                                                 "[0.5, 1.0]",
		"linspace(0, 4, 3)":                                                                   "[0, 2, 4]",
		"1..5 / 2":                                                                            "an error",
	})
}

func TestIntegersAreExactOrAnError(t *testing.T) {
	checkValues(t, map[string]string{
		"9223372036854775807 + 2":                 "an error",
		"-9223372036854775807 - 3":                "an error",
		"sum([9223372036854775807, 2])":           "an error",
		"3^40":                                    "an error",
		"3037000501 * 3037000501":                 "an error",
		"int(1e30)":                               "an error",
		"int(sqrt(-1))":                           "an error",
		"bitshl(3, 70)":                           "an error",
		"3^39":                                    "4052555153018976267",
		"2^64 == 18446744073709551616.0":          "true",
		"94906267 * 94906267":                     "9007199515875289",
		"9007199254740993 / 1":                    "9007199254740993",
		"floor(9007199254740993)":                 "9007199254740993",
		"round(9007199254740993)":                 "9007199254740993",
		"mean([9007199254740993])":                "9007199254740993",
		`fromJSON("9007199254740993")`:            "9007199254740993",
		"9007199254740993 > 9007199254740992.0":   "true",
		"max(9007199254740992, 9007199254740993)": "9007199254740993",
		"123456789123 * 1e9 > 1e20":               "true",
		"abs(-9223372036854775807 - 1) > 0":       "true",
	})
}

func TestStatisticsSkipEmptyCellsAndKeepNaN(t *testing.T) {
	checkValues(t, map[string]string{
		"[min(gaps), max(gaps), sum(gaps), mean(gaps), median(gaps), sd(gaps), sum(gaps, #)]":           "[1, 3, 6, 2, 2, 1, 6]",
		"[min(diverged), max(diverged), sum(diverged), mean(diverged), median(diverged), sd(diverged)]": "[NaN, NaN, NaN, NaN, NaN, NaN]",
		"[min([nil]), sum([nil]), sum([])]": "[null, null, 0]",
		"sort(diverged)":                    "[1, 2, 5, NaN]",
		`sort(diverged, "desc")`:            "[5, 2, 1, NaN]",
		`sortBy(gaps, #, "desc")`:           "[3, 2, 1, null]",
		`sortBy(diverged, [0, #], "desc")`:  "[5, 2, 1, NaN]",
		"sortBy(list, -#)":                  "[3, 2, 1]",
	})
}

func TestMapsKeepTheirOrder(t *testing.T) {
	checkValues(t, map[string]string{
		"{z: 1, a: 2}":                       `{"z": 1, "a": 2}`,
		"keys({z: 1, a: 2})":                 `["z", "a"]`,
		"merge({z: 1, a: 2}, {b: 3, z: 4})":  `{"z": 4, "a": 2, "b": 3}`,
		"fromPairs(toPairs({z: 1, a: 2}))":   `{"z": 1, "a": 2}`,
		"fromJSON(toJSON({z: [1.0], a: 2}))": `{"z": [1.0], "a": 2}`,
		"string({z: 1.0, a: 2})":             `"{\"z\":1.0,\"a\":2}"`,
		"{z: 1, a: 2} == {a: 2, z: 1.0}":     "true",
		`let m = {z: {y: 1}}; [len(m), "z" in m, get(m, "q"), m?.z?.y, m?.q?.y, type(m)]`: `[1, true, null, 1, null, "map"]`,
	})
}

func TestChainsOfComparisons(t *testing.T) {
	checkValues(t, map[string]string{
		"0 < table.a < 2":              "true",
		"0 < table.b * 2 <= size < 4":  "false",
		"all(list, 0 < # + count < 7)": "true",
		"table.a > 0 ?: false":         "true",
		strings.Repeat("(0 < ", 60) + "1" + strings.Repeat(" < 2)", 60): "an error",
	})
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]struct {
		offset int
		says   string
	}{
		"":                   {0, "empty"},
		"7 // 2":             {2, "floor(a / b)"},
		"1 / 0":              {2, "division by zero"},
		"1 % 0":              {2, "division by zero"},
		"1 + sise":           {4, `did you mean "size"`},
		`"é" + sise`:         {6, "unknown name"},
		"table.z":            {6, `unknown field "z"; there are: a, b`},
		"list[3]":            {4, "no item 3 in a list of 3"},
		"size.x":             {5, "10 has no field"},
		"size(1)":            {0, "10 is not a function"},
		"word + size":        {5, "+ cannot be used between text and number"},
		"sqrt(word)":         {0, `expected a number, not the text "ten"`},
		"sqrt(1, 2)":         {0, "one argument, not 2"},
		"now()":              {0, "same result at any time"},
		"$env":               {0, "not available"},
		"size = 1":           {5, `"=" cannot stand here`},
		"size <":             {5, "ends too soon"},
		`"a${size}"`:         {0, "not filled in"},
		"len(1..1000000000)": {5, "builds more than"},
	} {
		_, err := evaluate(text)
		own, ok := errors.AsType[*Error](err)
		if !ok || own.Offset != want.offset || !strings.Contains(err.Error(), want.says) {
			t.Errorf("%s gives %#v; want %q at %d", text, err, want.says, want.offset)
		}
	}
}

func TestWorkIsBoundedBySteps(t *testing.T) {
	for _, body := range []string{"count(n, # > 0) > 0", "-1 in n", "n == n", "sort(n)[0] > 0", "max(n) > 0"} {
		e, err := Parse("let n = 1..1000; count(n, " + body + ")")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := evaluator(e.program, scope, 500_000)(); !errors.Is(err, ErrTooSlow) {
			t.Errorf("%s gives %v", body, err)
		}
		if _, err := e.Eval(scope); err != nil {
			t.Errorf("%s gives %v within the real limit", body, err)
		}
	}
}

func TestStrictComparisonsRefuseEmptyValues(t *testing.T) {
	for text, refused := range map[string]bool{
		"empty != 5": true, `empty not in ["a"]`: true, "empty < 1": true, "near(empty, 1)": true, "-empty > 0": true,
		"empty == nil": false, "empty == nil || empty != 5": false, "(empty ?? 1) != 5": false,
		"count(gaps, # == 1) == 1": false,
	} {
		e, _ := Parse(text)
		if _, err := e.EvalStrict(scope); errors.Is(err, ErrEmptyValue) != refused || !refused && err != nil {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestTemplates(t *testing.T) {
	for text, want := range map[string]string{
		"${size}":                "10",
		"${list}\n":              "[3, 1, 2]",
		"${size}x${size / 4}":    `"10x2.5"`,
		" ${size}":               `" 10"`,
		"$${size} is ${size}":    `"${size} is 10"`,
		"$size costs $5":         `"$size costs $5"`,
		`${ {"a": "}"}.a } ends`: `"} ends"`,
	} {
		template, err := ParseTemplate(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := template.Eval(scope); err != nil || Canonical(got) != want {
			t.Errorf("%q gives %s, %v; want %s", text, Canonical(got), err, want)
		}
	}
	if _, err := ParseTemplate("a ${size"); err == nil || !strings.Contains(err.Error(), "never closed") {
		t.Errorf("an open ${ gives %v", err)
	}
}

func TestCheckSeesBranchesThatAreNotTaken(t *testing.T) {
	for text, want := range map[string]string{
		"true || sise > 1":   `did you mean "size"`,
		"true ? 1 : table.z": `unknown field "z"`,
		"true ? 1 : sqr(2)":  `unknown function "sqr"; did you mean "sqrt"`,
		"true || word > 1":   "> cannot be used between text and number",
	} {
		e, err := Parse(text)
		if err == nil {
			_, err = e.Check(scope)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %s", text, err, want)
		}
	}
}

// BenchmarkCondition evaluates what a stage might ask of every image or row.
func BenchmarkCondition(b *testing.B) {
	e, err := Parse("size % 3 == 1 && count * size > 5 && max + 1 < size")
	if err != nil {
		b.Fatal(err)
	}
	evaluate := e.Evaluator(scope)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := evaluate(); err != nil {
			b.Fatal(err)
		}
	}
}
