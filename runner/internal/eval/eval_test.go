package eval

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/expr-lang/expr/vm"
)

// Some of these are called after built-ins, as users' parameters will be.
var names = map[string]any{
	"count": 3, "max": 5, "mean": 2, "log": 1, "size": 10, "word": "ten",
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
		"linspace(0, 0.3, 4)":                                           "[0, 0.1, 0.2, 0.3]",
		"geomspace(0.001, 0.1, 3)":                                      "[0.001, 0.01, 0.1]",
	} {
		if got, err := evaluate(text); err != nil || Canonical(got) != want {
			t.Errorf("%s gives %s, %v; want %s", text, Canonical(got), err, want)
		}
	}
}

func TestWholeFloatsAreIntegers(t *testing.T) {
	for text, want := range map[string]any{"2^12": 4096, "6 / 3": 2, "10.0": 10, "1e3": 1000, "2^60": float64(1 << 60), "2^-1": 0.5} {
		if got, _ := evaluate(text); got != want {
			t.Errorf("%s gives the %T %v, not the %T %v", text, got, got, want, want)
		}
	}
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
		if own, ok := errors.AsType[*Error](err); !ok || own.Offset != want.offset || !strings.Contains(err.Error(), want.says) {
			t.Errorf("%s gives %#v; want %q at %d", text, err, want.says, want.offset)
		}
	}
}

func TestLoopsStopAtTheTimeLimit(t *testing.T) {
	e, err := Parse("let n = 1..20000; count(n, count(n, count(n, # > 0) > 0) > 0)")
	if err != nil {
		t.Fatal(err)
	}
	state, stopped := &evaluation{scope: scope}, make(chan struct{})
	_, err = state.within(30*time.Millisecond, func() (any, error) {
		defer close(stopped)
		return new(vm.VM).Run(e.program, state)
	})
	if <-stopped; err == nil || !strings.Contains(err.Error(), "ran for more than") {
		t.Errorf("got %v", err)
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
