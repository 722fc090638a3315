package publish

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// pattern compiles on first use, so that commands which publish nothing do not pay for it.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// format is one of printf's verbs, with the text around it.
type format struct {
	node          *spec.Node
	before, after string
	flags         string // with the width and precision
	verb          byte
}

var formatSyntax = pattern(`^((?:[^%]|%%)*)%([-+ 0]*\d{0,2}(?:\.\d{1,2})?)([defgsv])((?:[^%]|%%)*)$`)

func parseFormat(node *spec.Node) (*format, error) {
	parts := formatSyntax().FindStringSubmatch(node.Text)
	if parts == nil {
		return nil, node.Errorf("%q is not a format", node.Text).WithHint("write one of %%d, %%.2f, %%.3g, %%.1e and %%s, with any text around it, and %%%% for a percent sign")
	}
	return &format{node, strings.ReplaceAll(parts[1], "%%", "%"), strings.ReplaceAll(parts[4], "%%", "%"), parts[2], parts[3][0]}, nil
}

// printed is a value as text, in parts, since LaTeX sets a number as mathematics.
type printed struct {
	before, value, after string
	numeric              bool
}

func (p printed) String() string { return p.before + p.value + p.after }

// print writes a value. Without a format a float has all its digits if full is set, and otherwise six, or all before its point.
func (f *format) print(value any, full bool) (printed, error) {
	x, isNumber := stages.Number(value)
	_, isInt := value.(int)
	p := printed{value: stages.FormatCell(value), numeric: isNumber}
	switch {
	case value == nil || math.IsNaN(x) || math.IsInf(x, 0):
		return p, nil
	case f == nil && isNumber && !isInt && !full:
		if p.value = strconv.FormatFloat(x, 'g', 6, 64); math.Abs(x) >= 1e5 && math.Abs(x) < 1e15 {
			p.value = strconv.FormatFloat(x, 'f', 0, 64)
		}
	case f == nil || f.verb == 's' || f.verb == 'v':
	case !isNumber:
		return p, f.node.Errorf("the format %s is for numbers, and this is %q", f.node.Text, p.value).WithHint("use %%s, or no format")
	case f.verb == 'd' && isInt:
		p.value = fmt.Sprintf("%"+f.flags+"d", value)
	case f.verb == 'd':
		flags, _, _ := strings.Cut(f.flags, ".")
		p.value = fmt.Sprintf("%"+flags+".0f", math.Round(x))
	default:
		p.value = fmt.Sprintf("%"+f.flags+string(f.verb), x)
	}
	if isNumber && strings.Trim(p.value, "-0. ") == "" {
		p.value = strings.Replace(p.value, "-", "", 1)
	}
	if f != nil {
		p.before, p.after = f.before, f.after
	}
	return p, nil
}
