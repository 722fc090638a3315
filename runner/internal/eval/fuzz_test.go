package eval

import (
	"errors"
	"flag"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// Every run tries the same cases, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

type fatalfer interface{ Fatalf(string, ...any) }

var fuzzNames = map[string]any{
	"n":     3,
	"x":     0.5,
	"word":  "abc",
	"yes":   true,
	"list":  []any{1, 2.5},
	"table": []any{map[string]any{"a": 1}},
	"m":     map[string]any{"k": "v"},
}

func fuzzScope(name, _ string) (any, error) {
	if value, known := fuzzNames[name]; known {
		return value, nil
	}
	return nil, Unknown(name, []string{"n"})
}

var internals = regexp.MustCompile(`goroutine \d|\x00`)

// checkText reads text as a template and as a bare expression. Each must give the same plain data twice, or an error
// within the text.
func checkText(t fatalfer, text string) {
	sound := func(err error) bool {
		if own, ok := errors.AsType[*Error](err); ok && (own.Offset < 0 || own.Offset > utf8.RuneCountInString(text)) {
			t.Fatalf("%q has %v at %d", text, err, own.Offset)
		}
		if err != nil && internals.MatchString(err.Error()) && !strings.ContainsAny(text, "\x00\\") {
			t.Fatalf("%q has the error %q", text, err)
		}
		return err == nil
	}
	steady := func(evaluate func(Scope) (any, error)) {
		if first, err := evaluate(fuzzScope); sound(err) {
			if second, _ := evaluate(fuzzScope); Canonical(first) != Canonical(second) {
				t.Fatalf("%q gives %v and then %v", text, first, second)
			}
		}
	}
	names := Canonical(fuzzNames)
	if template, err := ParseTemplate(text); sound(err) {
		sound(template.Check(fuzzScope))
		steady(template.Eval)
	}
	if expression, err := ParseBare(text); sound(err) {
		_, err := expression.Check(fuzzScope)
		sound(err)
		steady(expression.Eval)
	}
	if Canonical(fuzzNames) != names {
		t.Fatalf("%q changes what it reads", text)
	}
}

func FuzzExpression(f *testing.F) {
	for _, text := range []string{
		"a ${n + 1} $${b} ${{a: '}'}.a}", "let y = n; map(1..y, # * x)[0] ?? m?.k", "word matches '('",
		"table[0].a in list ? 'é' : word[1:]", "list | sort() | uniq() | string()",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) { // a spec is
			checkText(t, text)
		}
	})
}

func expressions(depth int) *rapid.Generator[string] {
	atoms := rapid.SampledFrom([]string{
		"n", "x", "word", "yes", "list", "table", "m", "unknown", "0", "-1", "2", "1e300",
		"9223372036854775807", "''", "'('", "nil", "[]", "{}", "#", "{b: 1, a: 2, c: 3}",
	})
	if depth == 0 {
		return atoms
	}
	inner := expressions(depth - 1)
	forms := rapid.SampledFrom([]string{
		"A", "F()", "F(A)", "F(A)", "F(A, A)", "F(A, A)", "F(A, A, A)", "(A O A)", "(A O A)",
		"A[A]", "A[A:A]", "A.a", "A?.k", "A(A)", "(A ? A : A)",
		"-A", "not A", "[A, A]", "(let n = A; A)", "${A}",
	})
	operators := rapid.SampledFrom(strings.Fields("+ - * / % ^ == < && ?? .. in matches contains"))
	return rapid.Custom(func(t *rapid.T) string {
		return regexp.MustCompile(`[AFO]`).ReplaceAllStringFunc(forms.Draw(t, "form"), func(hole string) string {
			fillers := map[string]*rapid.Generator[string]{
				"A": inner,
				"F": rapid.SampledFrom(Functions()),
				"O": operators,
			}
			return fillers[hole].Draw(t, hole)
		})
	})
}

func TestAnyExpressionGivesDataOrAPlacedError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkText(t, expressions(2).Draw(t, "expression")) })
}

func TestAnyTextCanBeWrittenInATemplate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`${}'"\ aé`+"\n"))).Draw(t, "text")
		template, err := ParseTemplate(strings.ReplaceAll(text, "${", "$${"))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := template.Eval(fuzzScope); got != text || err != nil {
			t.Fatalf("%q comes back as %q, %v", text, got, err)
		}
	})
}
