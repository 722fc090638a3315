package spec

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages/builtin"
)

// Every run tries the same cases, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

type fatalfer interface{ Fatalf(string, ...any) }

var fuzzKinds = builtin.Stages()

const fuzzBase = `
params: {size: 8, word: a, list: [1, 2], nested: {rate: 0.5, inner: {x: 1}}}
stages:
  digits: {use: dataset, name: mnist}
  few: {use: select, images: digits, take: "${size}", where: label == 1}
sweep:
  grid: {seed: [1, 2]}
  points: [{depth: 1}, {depth: 2}]
  random: {count: 2, rate: {uniform: [0, 1]}}
`

// checkLoad reads any text with any overrides. Each mistake must have a place, and a spec without one must read back
// from what it writes.
func checkLoad(t fatalfer, path, text string, overrides ...string) {
	load := func(text []byte, overrides []string) (*Spec, error) {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatalf("%v", err)
		}
		var mistakes diag.List
		s, err := Load(path, overrides, fuzzKinds, &mistakes)
		return s, errors.Join(err, mistakes.Err())
	}
	s, err := load([]byte(text), overrides)
	if err != nil {
		if said := err.Error(); strings.Contains(said, "panicked") || strings.Contains(said, "goroutine ") {
			t.Fatalf("%s", said)
		}
		return
	}
	var written bytes.Buffer
	if err := s.WriteYAML(&written); err != nil {
		t.Fatalf("writing it: %v", err)
	}
	again, err := load(written.Bytes(), nil)
	if err != nil {
		t.Fatalf("%v\nin what it wrote:\n%s", err, &written)
	}
	if !bytes.Equal(again.Canonical(), s.Canonical()) {
		t.Fatalf("it reads back as\n%s\nnot\n%s\nfrom\n%s", again.Canonical(), s.Canonical(), &written)
	}
}

func FuzzLoad(f *testing.F) {
	path := filepath.Join(f.TempDir(), "spec.yaml")
	f.Add(fuzzBase)
	f.Add("params:\n  a: &a {b: ~, 'c': |\n    text\n  }\n  d: {<<: *a}\nstages: {s: {use: command, run: 'echo $a'}}\n")
	f.Add("xp: 1\nname: n\nparams:\n  a: &x [1_000, 1e3, .5, '1', no]\n  b: {<<: {k: *x}}\n" +
		"  c: >-\n    folded\nstages:\n  s:\n    use: command\n    if: a[0] > 1\n" +
		"    run: |\n      echo\nmetrics: {m: s.x}\nexpect: [m > 1]\n")
	f.Fuzz(func(t *testing.T, text string) {
		// With extends, however it is spelt, it could name any file.
		if !strings.Contains(text, "extends") && !strings.Contains(text, `\`) {
			checkLoad(t, path, text)
		}
	})
}

func FuzzOverride(f *testing.F) {
	path := filepath.Join(f.TempDir(), "spec.yaml")
	for _, assignment := range []string{
		"size=[1,2]", "seed=3", "word=007", "nested.inner.x={a: 1}", "few.take=1..3",
		"rate='a'", "depth=${size}", "word=\xff",
	} {
		f.Add(assignment, "list=")
	}
	f.Fuzz(func(t *testing.T, first, second string) { checkLoad(t, path, fuzzBase, first, second) })
}

// awkwardText is made of what YAML, numbers and templates give a meaning to.
var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	" ", "\n", "\t", "\r", "\x00", "\u0085", "\u2028", "\ufeff", "\u00a0", "é", "a", "e", "1", "0", "_",
	".", "..", "-", "+", ":", "#", ",", "?", "!", "&", "*", "|", ">", "<<",
	"%", "@", "`", "'", `"`, `\`, "[", "]", "{", "}", "$", "~", "=", "---",
	"null", "true", "0x", ".inf", "2001-01-01", "${size}",
}), 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })

func awkwardData(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{
		awkwardText.AsAny(),
		rapid.Int().AsAny(),
		rapid.Map(rapid.Float64(), eval.Whole),
		rapid.Bool().AsAny(),
		rapid.Just[any](nil),
	}
	if depth > 0 {
		choices = append(choices, rapid.SliceOfN(awkwardData(depth-1), 0, 3).AsAny())
		choices = append(choices, rapid.MapOfN(awkwardText, awkwardData(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestAnyDataReadsBackAsItWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &Spec{root: FromData(map[string]any{"value": awkwardData(2).Draw(t, "data")}, diag.Place{})}
		var written strings.Builder
		if err := s.WriteYAML(&written); err != nil {
			t.Fatal(err)
		}
		root, err := parseYAML(diag.NewSource("spec.yaml", "", written.String()))
		if err != nil || !bytes.Equal(root.canonical(nil), s.Canonical()) {
			t.Fatalf("%s does not read back from %q: %v", s.Canonical(), written.String(), err)
		}
	})
}

func TestAnyOverrideIsRefusedOrReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spec.yaml")
	names := rapid.SampledFrom([]string{
		"size", "word", "list", "nested", "nested.rate", "nested.inner.x", "seed", "depth", "rate",
		"few.take", "few.where", "few.use", "few.if", "", "few.",
	})
	assignment := rapid.Custom(func(t *rapid.T) string {
		return names.Draw(t, "name") + "=" + awkwardText.Draw(t, "value")
	})
	rapid.Check(t, func(t *rapid.T) {
		checkLoad(t, path, fuzzBase, rapid.SliceOfN(assignment, 1, 2).Draw(t, "overrides")...)
	})
}

// A value of the wrong shape anywhere in a spec is a mistake, never a crash, also for the overrides that meet it.
func TestAnyShapeAnywhereIsRefusedOrReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spec.yaml")
	rapid.Check(t, func(t *rapid.T) {
		root, _ := parseYAML(diag.NewSource("spec.yaml", "", fuzzBase)) // FuzzLoad reads it
		node := root
		for depth := range rapid.IntRange(1, 4).Draw(t, "depth") {
			if len(node.Entries) > 0 {
				node = rapid.SampledFrom(node.Entries).Draw(t, "key "+strconv.Itoa(depth)).Node
			}
		}
		*node = *FromData(awkwardData(1).Draw(t, "data"), node.Place)
		var text strings.Builder
		if err := (&Spec{root: root}).WriteYAML(&text); err != nil {
			t.Fatal(err)
		}
		assignments := []string{"size=[1,2]", "seed=1", "rate=1", "depth=[3]", "nested.rate=1", "few.take=1"}
		overrides := rapid.SliceOfN(rapid.SampledFrom(assignments), 0, 2).Draw(t, "overrides")
		checkLoad(t, path, text.String(), overrides...)
	})
}
