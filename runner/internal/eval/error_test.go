package eval

import (
	"regexp"
	"strings"
	"testing"
)

func failureOf(text string) string {
	expression, err := Parse(text)
	if err == nil {
		_, err = expression.Eval(func(string, string) (any, error) { return nil, nil })
	}
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestNoErrorSpeaksOfGo(t *testing.T) {
	goWords := regexp.MustCompile(`interface|reflect|runtime|eval\.|strconv|` +
		`\[\]|<nil>|float64|\b(int|bool|string)([^(]|$)`)
	forms := []string{
		"!$a", "$a && $b", "$a || $b", "$a ? 1 : 2", "$a[$b]", "$a?.[$b]", "$a[1:]", "$a in $b", "$a contains $b",
	}
	for _, name := range Functions() {
		forms = append(forms, name+"($a)", name+"($a, $b)")
	}
	values := []string{"nil", "1", "0.5", "'a'", "true", "[nil]", "(1..2)", "({a: 1})"}
	for _, form := range forms {
		name, _, _ := strings.Cut(form, "(")
		seen := map[string]bool{}
		for _, a := range values {
			for _, b := range values {
				text := strings.NewReplacer("$a", a, "$b", b).Replace(form)
				message := failureOf(text)
				word := goWords.FindString(strings.ReplaceAll(message, name, ""))
				if word != "" && !seen[word] {
					seen[word] = true
					t.Errorf("%s: %s", text, message)
				}
			}
		}
	}
}

func TestAnEmptyCellIsNoTruthValue(t *testing.T) {
	const want = "expected true or false, not an empty value"
	if got := failureOf("count([{ok: true}, {ok: nil}], .ok)"); !strings.Contains(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTextThatSpellsANumberNeverPassesForOne(t *testing.T) {
	for _, text := range []string{
		`"9.5" != 9.5`, `9.5 == "9.5"`, `"9.5" < 10`, `"9.5" < "10.2"`, `"9.5" in [9.5]`, `2 not in ["2"]`,
		`sort(["9.5", "failed", "10.2"])`, `sortBy([{e: "9"}, {e: "10"}], .e)`,
		`sort(["nan", "1"], "desc")`, `min(["9.5"])`,
	} {
		if got := failureOf(text); !strings.Contains(got, "float(…)") {
			t.Errorf("%s gives the error %q", text, got)
		}
	}
	for _, text := range []string{`"9.5" == "9.5"`, `"auto" == 3`, `sort(["010", "007"])`, `float("9.5") < 10`} {
		if got := failureOf(text); got != "" {
			t.Errorf("%s: %s", text, got)
		}
	}
}
