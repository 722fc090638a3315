//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
)

// capped is a project whose processes die beyond 2 GB of memory or 20 seconds of processor time.
func capped(t *testing.T, spec string) *project {
	p := newProject(t, spec)
	p.before = "ulimit -d 2000000; ulimit -t 20; export GOMAXPROCS=2 XP_MEMORY=1GB"
	return p
}

const oneStage = "\nstages:\n  digits: {use: dataset, path: images.csv}\n"

// each repeats a text for 1 ≤ i ≤ n, with <i> and <i-1> filled in.
func each(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		text.WriteString(strings.NewReplacer("<i>", fmt.Sprint(i), "<i-1>", fmt.Sprint(i-1)).Replace(format))
	}
	return text.String()
}

func TestSpecsBeyondTheLimits(t *testing.T) {
	const (
		tooDeep       = "more than 100 levels"
		tooMany       = "more than a million nodes"
		tooManyPoints = "more than a million points"
	)
	for name, c := range map[string]struct{ spec, says string }{
		"4 MB":                {"# " + strings.Repeat("x", 4<<20), "larger than the 4 MB"},
		"101 levels":          {"params: {a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}", tooDeep},
		"a million levels":    {"params: " + strings.Repeat("[", 1_000_000), tooDeep},
		"levels by alias":     {"params:\n  a0: &a0 1\n" + each(200, "  a<i>: &a<i> [*a<i-1>]\n"), tooDeep},
		"levels by parameter": {"params:\n  a0: 1\n" + each(10_000, "  a<i>: ['${a<i-1>}']\n"), tooDeep},
		"a million items":     {"params: {a: [" + strings.Repeat("1,", 1_000_001) + "]}", tooMany},
		"alias bomb":          {"params:\n  a0: &a0 1\n" + each(50, "  a<i>: &a<i> [*a<i-1>, *a<i-1>]\n"), tooMany},
		"merge bomb": {
			"params:\n  a0: &a0 {k: 1}\n" + each(50, "  a<i>: &a<i> {<<: [*a<i-1>, *a<i-1>]}\n"), tooMany,
		},
		"text bomb": {
			"params:\n  a: &a " + strings.Repeat("x", 1<<20) + "\n  b: [" + strings.Repeat("*a,", 100_000) + "]",
			"of text",
		},
		"key bomb": {
			"params:\n  a: &a {? " + strings.Repeat("x", 1<<20) + " : 1}\n  b: [" + strings.Repeat("*a,", 100_000) +
				"]",
			"of text",
		},
		"alias cycle":   {"params: &a {b: *a}", "refer to itself"},
		"merge cycle":   {"params: &a {<<: *a}", "refer to itself"},
		"extends cycle": {"extends: spec.yaml", "extends itself"},
		"parameter cycle": {
			"params:\n  a0: ${a20000}\n" + each(20_000, "  a<i>: ${a<i-1>}\n"), "depends on itself",
		},
		"a grid":            {"sweep: {grid: {a: '${1..1000}', b: '${0..1000}'}}", tooManyPoints},
		"a grid beyond 2⁶⁴": {"sweep:\n  grid:\n" + each(40, "    a<i>: ${1..65536}\n"), tooManyPoints},
		"many long axes":    {"sweep:\n  grid:\n" + each(5000, "    a<i>: ${1..1000000}\n"), tooManyPoints},
		"a wide zip":        {"sweep:\n  zip:\n" + each(5000, "    a<i>: ${1..1000000}\n"), "items"},
		"random points":     {"sweep: {random: {count: 1e15, a: {uniform: [0, 1]}}}", tooManyPoints},
		"lists that double": {"params:\n  a0: [1]\n" + each(60, "  a<i>: ${[a<i-1>, a<i-1>]}\n"), "items"},
		"text that doubles": {"params:\n  a0: x\n" + each(60, "  a<i>: ${a<i-1>}${a<i-1>}\n"), "longer than 4 MB"},
		"many long lists":   {"params:\n" + each(5000, "  a<i>: ${1..1000000}\n"), "items"},
		"many long texts":   {"params:\n  a: ${repeat('x', 1000000)}\n" + each(20_000, "  a<i>: x${a}\n"), "items"},
		"a list of lists":   {"params:\n  a: ${1..1000000}\n  b:\n" + strings.Repeat("  - ${a}\n", 5000), "items"},
		"many runaways": {
			"params:\n" + each(100, "  a<i>: '${let r = 1..99999; count(r, count(r, # > 0) > 0)}'\n"),
			"million steps",
		},
		"many long settings": {
			"summary:\n" + each(5000, "  a<i>: {use: select, images: digits, indices: '${1..1000000}'}\n"),
			"items",
		},
		"a slow sweep": {
			"sweep:\n  grid: {a: '${1..9999}'}\n  exclude: let r = 1..99999; any(r, any(r, a < 0))",
			"million steps",
		},
		"many expressions": {
			"params:\n  a: 1\n  b: " + strings.Repeat("${a}", 900_000), "more than 100000 expressions",
		},
		"open quotes":         {"title: |\n  ${" + strings.Repeat(`{\"`, 100_000), "never closed"},
		"open braces":         {"expect: |\n  " + strings.Repeat("${", 90_000), "cannot stand here"},
		"many mistakes":       {"params:\n" + each(20_000, "  a<i>: ${b<i>}\n"), "unknown name"},
		"mistakes on a line":  {"params: {a: [" + strings.Repeat("'${1 +}', ", 50_000) + "]}", "ends too soon"},
		"a late syntax error": {"params:\n" + each(200_000, "  a<i>: 1\n") + "  b: [\n", "not valid YAML"},
	} {
		t.Run(name, func(t *testing.T) {
			capped(t, c.spec+oneStage).startRun().exits(2, c.says)
		})
	}
}

func TestRunawayExpressions(t *testing.T) {
	const builds, runs = "builds more than", "million steps"
	doubled := "let a0 = [1]; " + each(60, "let a<i> = [a<i-1>, a<i-1>]; ")
	for name, c := range map[string]struct{ expression, says string }{
		"a range":         {"1..1000000000000", builds},
		"nested ranges":   {"map(1..9999, map(1..9999, map(1..9999, #)))", builds},
		"nested loops":    {"let r = 1..99999; count(r, count(r, # > 0) > 0)", runs},
		"a doubled list":  {doubled + "a60", "items"},
		"its text":        {doubled + "string(a60)", "items"},
		"its JSON":        {doubled + "toJSON(a60)", "items"},
		"its items":       {doubled + "flatten(a60)", "items"},
		"its median":      {doubled + "median(a60)", "items"},
		"doubled text":    {"let a0 = 'x'; " + each(60, "let a<i> = a<i-1> + a<i-1>; ") + "a60", builds},
		"text in a loop":  {"reduce(1..60, #acc + #acc, 'x')", builds},
		"repeat":          {"repeat(repeat('x', 1000000), 1000000)", builds},
		"replace":         {"replace(repeat('x', 1000000), 'x', repeat('x', 1000000))", builds},
		"join":            {"join(map(1..100000, ''), repeat('x', 1000000))", builds},
		"escapes":         {strings.Repeat("toJSON(", 60) + "'x'" + strings.Repeat(")", 60), builds},
		"texts in a loop": {"let a = repeat('x', 1000000); len(map(1..1000000, upper(a)))", builds},
		"lists in a loop": {"let a = repeat('x', 1000000); len(map(1..1000000, string([a])))", builds},
		"spaced numbers":  {"[" + strings.Repeat("linspace(0, 1, 200000), ", 1000) + "]", builds},
		"a slow pattern":  {"repeat('a', 1000000) matches repeat('a?', 20000) + 'b'", runs},
		"a huge pattern":  {"'a' matches '((a{1000}){1000}){1000}'", "pattern is not valid"},
		"brackets":        {strings.Repeat("(", 1_000_000) + "1" + strings.Repeat(")", 1_000_000), "depth"},
		"a long sum":      {strings.Repeat("1+", 1_000_000) + "1", "nodes"},
	} {
		t.Run(name, func(t *testing.T) {
			capped(t, "params:\n  a: |-\n    ${"+c.expression+"}"+oneStage).startRun().exits(2, c.says)
		})
	}
}

func TestOutputsThatWouldNotFit(t *testing.T) {
	for _, stage := range []string{
		"use: resize, images: digits, height: 1000000, width: 1000000",
		"use: resize, images: digits, height: 4294967296, width: 4294967296",
		"use: regions, images: digits, height: 8, width: 8, per_image: 1000000000",
		"use: sheet, images: digits, scale: 1000000",
		"use: dataset, path: images.csv, height: 1000000, width: 1000000",
	} {
		t.Run(stage, func(t *testing.T) {
			capped(t, oneStage+"  huge: {"+stage+"}").startRun().exits(1, "huge: ")
		})
	}
}

// Work that grew with the square of these sizes would be far beyond the cap.
func TestLargeSpecsWithinTheLimits(t *testing.T) {
	n := rounds(30_000)
	for name, spec := range map[string]string{
		"parameters": "params:\n  a0: 0\n" + each(n, "  a<i>: ${a<i-1> + 1}\n") + oneStage,
		"list items": "params:\n  a: [" + strings.Repeat("1,", 10*n) + "]" + oneStage,
		"templates":  "params:\n  a: 1\n  b: [" + strings.Repeat("'${a}',", n) + "]" + oneStage,
		"a chain": oneStage + "  a0: {use: invert, images: digits}\n" +
			each(n, "  a<i>: {use: invert, images: a<i-1>}\n"),
		"a backward chain": oneStage + each(n, "  a<i-1>: {use: invert, images: a<i>}\n") +
			fmt.Sprintf("  a%d: {use: invert, images: digits}\n", n),
		"branches": "params: {pick: a1}" + oneStage + "  last: {use: mean, images: '${pick}'}\n" +
			each(n, "  a<i>: {use: invert, images: digits}\n"),
		"metrics":      oneStage + "metrics:\n  a0: digits.count\n" + each(n, "  a<i>: a<i-1> + 1\n"),
		"expectations": oneStage + "expect:\n" + each(n, "  - digits.count != -<i>\n"),
		"summary stages": oneStage + "summary:\n  a0: {use: rows, table: sweep}\n" +
			each(n, "  a<i>: {use: rows, table: a<i-1>, save: false}\n"),
		"points": oneStage + "  few: {use: select, images: digits, take: '${a % 2}'}\nsweep:\n  points:\n" +
			each(n, "    - {a: <i>}\n"),
	} {
		t.Run(name, func(t *testing.T) {
			capped(t, spec).run()
		})
	}
}
