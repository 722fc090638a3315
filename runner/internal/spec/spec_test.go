package spec

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
)

func parse(text string) (*Node, error) { return parseYAML(diag.NewSource("a.yaml", "", text)) }

func data(t testing.TB, node *Node) string {
	t.Helper()
	value, err := node.Eval(nil)
	if err != nil {
		t.Fatal(err)
	}
	return eval.Canonical(value)
}

// write makes files in a new current folder.
func write(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestValuesAreWhatTheyLookLike(t *testing.T) {
	for text, want := range map[string]string{
		"[2.7, 1e-3, 10.0, 1_000, -.5]":       "[2.7, 0.001, 10.0, 1000, -0.5]",
		"[010, 0x10, 2024-01-02, 1:30]":       `[10, "0x10", "2024-01-02", "1:30"]`,
		"[no, on, true, .inf, 1e999]":         `["no", "on", true, ".inf", "1e999"]`,
		`["1", 'true', !!str 2]`:              `["1", "true", "2"]`,
		"[1, null, 3]":                        "[1, null, 3]",
		"123456789012345678901234567890":      `"123456789012345678901234567890"`,
		"---\na: 1\n---\n":                    `{"a": 1}`,
		"- &a {x: 1, y: 2}\n- {y: 3, <<: *a}": `[{"x": 1, "y": 2}, {"x": 1, "y": 3}]`,
		"<<: [{x: 1}, {x: 2, y: 2}]":          `{"x": 1, "y": 2}`,
	} {
		if node, err := parse(text); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := data(t, node); got != want {
			t.Errorf("%q is read as %s, not %s", text, got, want)
		}
	}
}

func TestBadYAMLHasAPlaceAndAHint(t *testing.T) {
	for text, want := range map[string][2]string{
		"a: 1\nb: 2\na: 3":            {"3:1", "also on line 1"},
		"a: 1\n---\nb: 2":             {"3:1", "second YAML document"},
		"a: &a [*a]":                  {"1:8", "alias refer to itself"},
		"<<: 3":                       {"1:5", "merges maps"},
		"a: 1\nb: [${x}]":             {"2:5", "needs quotes"},
		"a: 1\nb: {k: ${x}}":          {"2:8", "needs quotes"},
		"a: x ? 1 : 2":                {"1:10", "'a ? b : c'"},
		"a: Results: all":             {"1:11", "put the whole value in quotes"},
		`a: "x" == y`:                 {"1:4", "other kind of quotes"},
		"a: !done":                    {"1:4", "`not`"},
		"a: ! done":                   {"1:4", "`not`"},
		"a:\n\tb: 1":                  {"2:1", "not tabs"},
		"a:\n  use:rows\n  b: 1":      {"2:6", "space after the colon"},
		"a:\n  b:\n    c: 1\n   d: 2": {"4:4", "indentation"},
		"a: {{x}}":                    {"1:5", "${name}"},
		"a: caf\xe9":                  {"1:7", "UTF-8"},
	} {
		_, err := parse(text)
		place := "a.yaml:" + want[0] + ":"
		if err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%q gives\n%v\nwant %q", text, err, want)
		}
	}
}

func TestAnyTextSurvivesTheCompleteSpec(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		"", "1", "1e3", "010", "null", "true", "<<", "! x", "a: b", " a\n", "\n\ta", "a #b", "a\r\nb", "[",
		"2024-01-02",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(awkward, rapid.String())
		items := []any{text.Draw(t, "text"), rapid.Int().Draw(t, "int"), eval.Whole(rapid.Float64().Draw(t, "float"))}
		value := map[string]any{text.Draw(t, "key"): items}
		var written strings.Builder
		if err := (&Spec{root: FromData(value, diag.Place{})}).WriteYAML(&written); err != nil {
			t.Fatal(err)
		}
		node, err := parse(written.String())
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := node.Eval(nil); eval.Canonical(got) != eval.Canonical(value) {
			t.Fatalf("%s came back as %s from\n%s", eval.Canonical(value), eval.Canonical(got), &written)
		}
	})
}

func TestExtends(t *testing.T) {
	write(t, map[string]string{
		"lib/_root.yaml": "name: root\ntitle: Root\npublish: {a.csv: a}\ndocuments: [a.md]\n" +
			"params: {kept: 1, gone: 2, list: [1, 2], deep: {a: 1, b: 2}}",
		"lib/_base.yaml": "extends: _root.yaml\nparams: {deep: {b: 3}}",
		"leaf.yaml":      "\ufeffextends: lib/_base.yaml\nparams: {gone: null, list: [3], deep: {c: 4}}",
		"loop.yaml":      "extends: ./loop.yaml",
	})
	var files []string
	root, err := readExtended("leaf.yaml", &files)
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"title": "Root", "params": {"kept": 1, "list": [3], "deep": {"a": 1, "b": 3, "c": 4}}}`
	if got := data(t, root); got != want || len(files) != 3 {
		t.Errorf("got %s from %v, want %s", got, files, want)
	}
	_, err = readExtended("loop.yaml", new([]string))
	if err == nil || !strings.Contains(err.Error(), "extends itself") {
		t.Errorf("a loop gives %v", err)
	}
}

func TestOverrides(t *testing.T) {
	const params = "params: {n: 1, word: a, list: [1], opt: {rate: 1}}\nstages: {fit: {use: x}}"
	for _, c := range []struct{ set, section, key, want string }{
		{"n=2.5", "params", "n", "2.5"},
		{"word=007", "params", "word", `"007"`},
		{"word=", "params", "word", `""`},
		{"word=a=b: c #d", "params", "word", `"a=b: c #d"`},
		{"word='a' or 'b'", "params", "word", `"'a' or 'b'"`},
		{`n="[1]"`, "params", "n", `"[1]"`},
		{"list=[2, 3]", "params", "list", "[2, 3]"},
		{"opt.rate=2", "params", "opt", `{"rate": 2}`},
		{"fit.beam=2", "stages", "fit", `{"use": "x", "beam": 2}`},
		{"n=[2,3]", "sweep", "grid", `{"n": [2, 3]}`},
		{"n=2..4", "sweep", "grid", `{"n": [2, 3, 4]}`},
	} {
		root, _ := parse(params)
		if err := (&Spec{root: root}).override(c.set); err != nil {
			t.Errorf("%s: %v", c.set, err)
		} else if got := data(t, root.Get(c.section).Get(c.key)); got != c.want {
			t.Errorf("--set %s makes %s %s, not %s", c.set, c.key, got, c.want)
		}
	}
	for set, want := range map[string]string{
		"wrod=1":    `did you mean "word"`,
		"opt.rat=1": `did you mean "rate"`,
		"n.x=1":     `n has no key "x"`,
		"n":         "name=value",
		"n=[1":      "not valid YAML",
	} {
		root, _ := parse(params)
		if err := (&Spec{root: root}).override(set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--set %s gives %v; want %s", set, err, want)
		}
	}
}

func TestFindSkipsWhatIsNoSpec(t *testing.T) {
	const spec = "stages: {}"
	write(t, map[string]string{
		"a.yaml": spec, "deep/b.yml": "extends: ../a.yaml", "broken.yaml": "stages: [",
		"_base.yaml": spec, ".hidden/c.yaml": spec,
		"environment.yaml":          "dependencies: [numpy]",
		"results/a/v0001/spec.yaml": spec, "results/a/v0001/manifest.json": "{}",
	})
	got, err := Find([]string{"."})
	if err != nil || !slices.Equal(got, []string{"a.yaml", "broken.yaml", filepath.Join("deep", "b.yml")}) {
		t.Errorf("found %v, %v", got, err)
	}
}
