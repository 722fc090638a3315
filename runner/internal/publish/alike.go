package publish

// The alike files tell a real change in a published file from what another machine's arithmetic may cause.

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// difference says how a published file differs from this content. It is empty if another machine could have made
// one from the other.
func (c content) difference(published []byte, f form) string {
	if sameBytes(published, c.data) {
		return ""
	}
	var alike bool
	switch f {
	case pngForm:
		alike = alikePNG(published, c.data)
	case svgForm:
		alike = alikeSVG(published, c.data)
	case pdfForm:
		alike = alikePDF(published, c.data)
	default:
		if bytes.IndexByte(c.data, 0) >= 0 {
			return "the run gives another file"
		}
		return c.textDifference(string(unixText(published)))
	}
	if alike {
		return ""
	}
	return "the run draws another picture"
}

// numeral matches a number as xp prints it, also for LaTeX.
var numeral = driver.LazyRegexp(`-?\d+(?:\.\d+)?(?:[eE][-+]?\d+|\\times10\^\{-?\d+\})?`)

// valueOf returns NaN for what is not a number.
func valueOf(numeral string) float64 {
	plain := strings.TrimSuffix(strings.Replace(numeral, `\times10^{`, "e", 1), "}")
	x, err := strconv.ParseFloat(plain, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// textDifference lets a number pass if it is what a float within the tolerance would have printed. So 0.97 may stand
// for 0.98 where the float is 0.975, and nowhere else.
func (c content) textDifference(published string) string {
	text := string(unixText(c.data))
	old := cut(published, numeral())
	fresh := cut(text, numeral())
	if !slices.Equal(old.gaps, fresh.gaps) {
		return firstDifferentLine(published, text)
	}
	var bounds [][]string
	for _, bound := range c.bounds {
		numbers := cut(string(unixText(bound)), numeral()).matches
		if len(numbers) == len(fresh.matches) {
			bounds = append(bounds, numbers)
		}
	}
	for i, was := range old.matches {
		is := fresh.matches[i]
		limits := []float64{valueOf(is)}
		for _, bound := range bounds {
			limits = append(limits, valueOf(bound[i]))
		}
		if was != is && !withinLimits(valueOf(was), limits) && !c.withinTolerance(was, is) {
			return fmt.Sprintf("it has %s where the run gives %s", was, is)
		}
	}
	return ""
}

func withinLimits(x float64, limits []float64) bool {
	low, high := slices.Min(limits), slices.Max(limits)
	return low < high && low <= x && x <= high
}

// withinTolerance is for numbers that have no bounds: those in a command's file, and a float that came out whole.
func (c content) withinTolerance(was, is string) bool {
	eitherIsFloat := strings.ContainsAny(was+is, ".eE")
	x, y := valueOf(was), valueOf(is)
	return eitherIsFloat && x != y && math.Abs(x-y) <= c.tolerance*math.Abs(y)
}

// firstDifferentLine quotes the first line that differs in more than its numbers.
func firstDifferentLine(published, text string) string {
	old := append(strings.Split(published, "\n"), "")
	fresh := append(strings.Split(text, "\n"), "")
	last := min(len(old), len(fresh)) - 1
	line := 0
	for line < last && slices.Equal(cut(old[line], numeral()).gaps, cut(fresh[line], numeral()).gaps) {
		line++
	}
	return fmt.Sprintf("it has %.80q where the run gives %.80q", old[line], fresh[line])
}
