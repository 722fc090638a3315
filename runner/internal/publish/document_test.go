package publish

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"
)

func toHTML(t interface{ Fatal(...any) }, markdown string) string {
	var out bytes.Buffer
	converter := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()),
	)
	if err := converter.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// In each text, P stands for a comment in prose, I for one in an indented block, and C for one in code.
func TestCommentsInCodeAreToldFromThoseInProse(t *testing.T) {
	for _, sketch := range []string{
		"P\n\na P `C` ``C ` C`` P",
		`a \C \\P`,
		"a `x\ny C` P",
		"```\nC\n```\nP\n~~~ go\nC",
		"\ufeff```\nC\n```\nP",
		"> - a\n>\n>   ```\n>   C\n>   ```\n>   P",
		"- a\n\n    P",
		"!!! note\n\n    a I `C`\n\n    ```\n    C\n    ```\n\n    !!! tip\n\n        I\n\nP",
		"=== \"Tab\"\n\n\tI",
		"<details>\n` P `\n</details>",
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			spellOut := strings.NewReplacer("P", "<!--P-->", "I", "<!--I-->", "C", "<!--C-->", "\n", newline)
			text := spellOut.Replace(sketch)
			comments := findComments([]byte(text))
			if len(comments) != strings.Count(text, commentStart) {
				t.Errorf("%q has %d comments", sketch, len(comments))
			}
			for _, c := range comments {
				want := text[c.offset+len(commentStart)]
				if c.code != (want == 'C') || !c.code && c.indented != (want == 'I') {
					t.Errorf("in %q, %c is %+v", sketch, want, c)
				}
			}
		}
	}
}

func TestEscapedTextStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "b c", "_", "__", "*", "`", `\`, "|", "[", "]", "(x)", "!",
		"<b>", "&amp;", "~", "<!-- /xp -->", "--", ">", "é", "#",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")
		g := grid{{heading: "h", cells: []cell{{printed: printed{value: text}}}}}
		_, cell, _ := strings.Cut(toHTML(t, string(g.markdown())), "<td>")
		cell, _, _ = strings.Cut(cell, "</td>")
		if strings.Contains(cell, "<") || html.UnescapeString(cell) != text {
			t.Fatalf("%q became %q", text, cell)
		}
	})
}

func TestMarkers(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff<!-- xp a: b -->1<!-- /xp -->":             "a: b = 1",
		"x <!-- xp my spec:  b |\n%d -->1<!-- /xp -->":    "my spec: b | %d = 1",
		"<!-- xpath --> <!-- xp-like --> <!-- note -->":   "",
		"\t<!-- xp a: b -->":                              "",
		"\t<!-- xp a: b -->1<!-- /xp -->":                 "a: b = 1",
		"\t<!-- xp a: b -->\n\nprose <!-- /xp -->":        "3:7: this closes no marker",
		"a <!--- xp a: b --->1<!--- /xp --->":             "1:22: this marker is broken",
		"a <!-- XP a: b -->1<!-- /XP -->":                 "1:20: this marker is broken",
		"- a\n\n\t<!-- xp a: b -->1<!-- /xp -->":          "a: b = 1",
		"\n<!-- xp a: -->1<!-- /xp -->":                   "2:1: this marker is broken",
		"é <!-- xp a: b 1<!-- /xp -->":                    "1:3: this marker is broken",
		"<!-- xp a: b -->1<!-- /xp":                       "1:18: this marker is broken",
		"<!-- xp a: b --> <!-- xp a: c -->1<!-- /xp -->":  "1:1: this marker is not closed",
		"<!-- xp a: b -->\n```\n<!-- /xp -->\n```":        "1:1: this marker is not closed",
		"<!-- xp a: b -->1<!-- /xp -->\r\n2<!-- /xp -->":  "2:2: this closes no marker",
		"<!-- xp a: b -->1<!-- /xp -->\n<!-- xp a: b | x": "2:1: this marker is broken",
	} {
		d, err := parseDocument(target{}, text)
		got := ""
		if err != nil {
			got, _, _ = strings.Cut(err.Error()[1:], "\n")
		} else if len(d.markers) > 0 {
			got = fmt.Sprintf("%s: %s = %s", d.markers[0].owner, d.markers[0].request, d.between(d.markers[0]))
		}
		if got != want {
			t.Errorf("%q gives %q, not %q", text, got, want)
		}
	}
}
