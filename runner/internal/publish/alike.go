package publish

import (
	"bytes"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// differs says how a published file differs from this content, unless another machine could have made one from the other.
func (c content) differs(published []byte, name string) string {
	if bytes.Equal(unixText(published), unixText(c.data)) {
		return ""
	}
	if alike := map[string]func(a, b []byte) bool{".png": alikePNG, ".svg": alikeSVG, ".pdf": alikePDF}[strings.ToLower(path.Ext(name))]; alike != nil {
		if alike(published, c.data) {
			return ""
		}
		return "the run draws another picture"
	}
	if bytes.IndexByte(c.data, 0) >= 0 {
		return "the run gives another file"
	}
	return c.textDiffers(string(unixText(published)))
}

// numeral matches a number as xp prints it, also for LaTeX.
var numeral = pattern(`-?\d+(?:\.\d+)?(?:[eE][-+]?\d+|\\times10\^\{-?\d+\})?`)

// tokens is a text cut into its numbers, and the words around them.
type tokens struct{ numbers, words []string }

func tokenize(text string, numeral *regexp.Regexp) tokens {
	var t tokens
	done := 0
	for _, found := range numeral.FindAllStringIndex(text, -1) {
		t.words, t.numbers, done = append(t.words, text[done:found[0]]), append(t.numbers, text[found[0]:found[1]]), found[1]
	}
	t.words = append(t.words, text[done:])
	return t
}

func valueOf(numeral string) float64 {
	x, err := strconv.ParseFloat(strings.TrimSuffix(strings.Replace(numeral, `\times10^{`, "e", 1), "}"), 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// textDiffers lets a number pass if it is what a float within the tolerance would have printed. So 0.97 may stand
// for 0.98 where the float is 0.975, and nowhere else.
func (c content) textDiffers(published string) string {
	text := string(unixText(c.data))
	old, now := tokenize(published, numeral()), tokenize(text, numeral())
	if !slices.Equal(old.words, now.words) {
		return firstDifference(published, text)
	}
	var bounds []tokens
	for _, bound := range c.bounds {
		if t := tokenize(string(unixText(bound)), numeral()); len(t.numbers) == len(now.numbers) {
			bounds = append(bounds, t)
		}
	}
	for i, written := range old.numbers {
		x, y := valueOf(written), valueOf(now.numbers[i])
		low, high := y, y
		for _, bound := range bounds {
			low, high = min(low, valueOf(bound.numbers[i])), max(high, valueOf(bound.numbers[i]))
		}
		// A float may also have come out whole, and the floats in a command's file have no bounds.
		fractional := strings.ContainsAny(written+now.numbers[i], ".eE")
		if written != now.numbers[i] && !(low < high && low <= x && x <= high) && !(fractional && x != y && math.Abs(x-y) <= c.tolerance*math.Abs(y)) {
			return fmt.Sprintf("it has %s where the run gives %s", written, now.numbers[i])
		}
	}
	return ""
}

func firstDifference(published, text string) string {
	old, now := append(strings.Split(published, "\n"), ""), append(strings.Split(text, "\n"), "")
	line := 0
	for line < min(len(old), len(now))-1 && slices.Equal(tokenize(old[line], numeral()).words, tokenize(now[line], numeral()).words) {
		line++
	}
	return fmt.Sprintf("it has %.80q where the run gives %.80q", old[line], now[line])
}
