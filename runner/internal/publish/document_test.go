package publish

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"
)

func toHTML(t interface{ Fatal(...any) }, markdown string) string {
	var out bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := converter.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// A comment is in prose if goldmark leaves it a comment.
func TestCommentsAgreeWithGoldmark(t *testing.T) {
	marks := rapid.SampledFrom([]string{" ", "  ", "    ", "> ", ">", "- ", "1. ", "*   ", "2) "})
	rests := rapid.SampledFrom([]string{"", "", "```", "````", "~~~", "``` go", "---", "===", "text", "# a @", "@", "a @", "a `@` @", "a ``@ ` @`` @", "a ` @", `a \@ @`, "a \\` @"})
	rapid.Check(t, func(t *rapid.T) {
		var text string
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		for range rapid.IntRange(1, 8).Draw(t, "lines") {
			start, rest := strings.Join(rapid.SliceOfN(marks, 0, 2).Draw(t, "marks"), ""), rests.Draw(t, "rest")
			if rest == "" && strings.ContainsAny(start, "-*12") {
				rest = "item" // goldmark departs from CommonMark after empty items
			}
			text += start + rest + newline
		}
		count := strings.Count(text, "@")
		for i := range count {
			text = strings.Replace(text, "@", fmt.Sprintf("<!-- %02d -->", i), 1)
		}
		var want []int
		rendered := toHTML(t, text)
		for i := range count {
			if comment := fmt.Sprintf("<!-- %02d -->", i); strings.Contains(rendered, comment) {
				want = append(want, strings.Index(text, comment))
			}
		}
		if got := comments(text); !slices.Equal(got, want) {
			t.Fatalf("in %q the comments are at %v, not %v", text, got, want)
		}
	})
}

func TestEscapedTextStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b c", "_", "__", "*", "`", `\`, "|", "[", "]", "(x)", "!", "<b>", "&amp;", "~", "<!-- /xp -->", "--", ">", "é", "#"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")
		g := &grid{headings: []string{"h"}, numeric: []bool{false}, cells: [][]printed{{{value: text}}}}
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
