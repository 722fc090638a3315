package publish

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// format is one of printf's verbs, with the text around it. A nil *format writes values in the default way.
type format struct {
	node          *spec.Node
	before, after string
	flags         string // with the width and precision
	verb          string
}

var formatSyntax = driver.LazyRegexp(`^((?:[^%]|%%)*)%([-+ 0]*\d{0,2}(?:\.\d{1,2})?)([defgsv])((?:[^%]|%%)*)$`)

func parseFormat(node *spec.Node) (*format, error) {
	parts := formatSyntax().FindStringSubmatch(node.Text)
	if parts == nil {
		const hint = "write one of %d, %.2f, %.3g, %.1e and %s, with any text around it, and %% for a percent sign"
		return nil, node.Errorf("%q is not a format", node.Text).WithHint("%s", hint)
	}
	return &format{
		node:   node,
		before: strings.ReplaceAll(parts[1], "%%", "%"),
		flags:  parts[2],
		verb:   parts[3],
		after:  strings.ReplaceAll(parts[4], "%%", "%"),
	}, nil
}

// printed is a value as text. It is kept in parts, since LaTeX sets a number as mathematics.
type printed struct {
	before, value, after string
	spread               string // what follows ±, if anything does
	numeric              bool
	parts                []printed // of a map, in place of all the above
}

func (p printed) String() string {
	if p.parts != nil {
		var text strings.Builder
		for _, part := range p.parts {
			text.WriteString(part.String())
		}
		return text.String()
	}
	if p.spread != "" {
		return p.before + p.value + " ± " + p.spread + p.after
	}
	return p.before + p.value + p.after
}

// print writes a value. Without a format a float has all its digits if allDigits is set.
func (f *format) print(value any, allDigits bool) (printed, error) {
	x, isNumber := stages.Number(value)
	_, isFloat := value.(float64)
	p := printed{value: stages.FormatCell(value), numeric: isNumber}
	if value == nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return p, nil
	}
	if f == nil {
		if isFloat && !allDigits {
			p.value = shortFloat(x)
		}
		return p.withoutNegativeZero(), nil
	}

	p.before = f.before
	p.after = f.after
	switch {
	case f.verb == "s" || f.verb == "v":
	case !isNumber:
		return p, f.node.Errorf("the format %s is for numbers, and this is %q", f.node.Text, p.value).
			WithHint("use %%s, or no format")
	case f.verb != "d":
		p.value = fmt.Sprintf("%"+f.flags+f.verb, x)
	case isFloat:
		flags, _, _ := strings.Cut(f.flags, ".")
		p.value = fmt.Sprintf("%"+flags+".0f", math.Round(x))
	default:
		p.value = fmt.Sprintf("%"+f.flags+"d", value)
	}
	return p.withoutNegativeZero(), nil
}

// printParameter is print, but without a format 1.0 keeps its decimal point, since a program may tell it from 1.
func (f *format) printParameter(value any, allDigits bool) (printed, error) {
	p, err := f.print(value, allDigits)
	if f == nil && p.value == stages.FormatCell(value) {
		p.value = stages.FormatParameter(value)
	}
	return p, err
}

// shortFloat writes six digits, or all those before the point.
func shortFloat(x float64) string {
	if size := math.Abs(x); size >= 1e5 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// withoutNegativeZero turns the -0.00 that a tiny negative number rounds to into 0.00.
func (p printed) withoutNegativeZero() printed {
	if p.numeric && strings.Trim(p.value, "-0. ") == "" {
		p.value = strings.Replace(p.value, "-", "", 1)
	}
	return p
}
