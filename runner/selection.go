package runner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Selection picks points by their parameters. Each item is name=value, several of those with commas between them,
// or a point's label. A point must fit all items, so the empty Selection picks every point.
type Selection []string

func (s Selection) check() error {
	for _, item := range s {
		if !strings.Contains(item, "=") {
			return &SpecError{Err: fmt.Errorf("--at takes name=value, such as seed=1, and not %q", item)}
		}
	}
	return nil
}

// picks reports whether a point fits. params has its parameters as text.
func (s Selection) picks(label string, params map[string]string) bool {
	differs := func(condition string) bool {
		name, wanted, _ := strings.Cut(condition, "=")
		value, known := params[name]
		return !known || !sameValue(wanted, value)
	}
	for _, item := range s {
		// The whole item is tried first, since a value may hold a comma.
		if item == label || !differs(item) {
			continue
		}
		if slices.ContainsFunc(strings.Split(item, ","), differs) {
			return false
		}
	}
	return true
}

// about returns only those conditions that name one of params.
func (s Selection) about(params map[string]string) (part Selection) {
	for _, condition := range strings.Split(strings.Join(s, ","), ",") {
		name, _, _ := strings.Cut(condition, "=")
		if _, known := params[name]; known {
			part = append(part, condition)
		}
	}
	return part
}

// sameValue lets a number be spelt in any way: 1e-3 is 0.001.
func sameValue(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return a == b || errA == nil && errB == nil && x == y
}

// String writes the selection for a message: " at seed=1", or nothing.
func (s Selection) String() string {
	if len(s) == 0 {
		return ""
	}
	return " at " + strings.Join(s, ",")
}
