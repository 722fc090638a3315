package runner

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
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

// picks reports whether a point fits. params has its parameters as a program gets them, and the Selection must spell
// them alike: see speltAsIn.
func (s Selection) picks(label string, params map[string]string) bool {
	holds := func(condition string) bool {
		name, wanted, _ := strings.Cut(condition, "=")
		value, known := params[name]
		return known && value == wanted
	}
	fails := func(condition string) bool { return !holds(condition) }
	for _, item := range s {
		// The whole item is tried first, since a value may hold a comma.
		if item != label && !holds(item) && slices.ContainsFunc(strings.Split(item, ","), fails) {
			return false
		}
	}
	return true
}

// speltAsIn returns the Selection with each number spelt as the points spell it, so that 1e-3 finds 0.001.
// 1 finds 1.0 only if no point has 1, since a program can tell the two apart.
func (s Selection) speltAsIn(points iter.Seq[map[string]string]) Selection {
	if len(s) == 0 {
		return nil
	}
	values := map[string]map[string]bool{} // of the parameters that the Selection names
	for _, condition := range s.conditions() {
		name, _, _ := strings.Cut(condition, "=")
		values[name] = map[string]bool{}
	}
	for params := range points {
		for name, seen := range values {
			if value, known := params[name]; known {
				seen[value] = true
			}
		}
	}

	var respelt Selection
	for _, item := range s {
		if name, wanted, _ := strings.Cut(item, "="); values[name][wanted] {
			respelt = append(respelt, item)
			continue
		}
		conditions := strings.Split(item, ",")
		for i, condition := range conditions {
			if name, wanted, found := strings.Cut(condition, "="); found {
				conditions[i] = name + "=" + spellingAmong(values[name], wanted)
			}
		}
		respelt = append(respelt, strings.Join(conditions, ","))
	}
	return respelt
}

// spellingAmong returns the one of values that wanted stands for, or else wanted.
func spellingAmong(values map[string]bool, wanted string) string {
	number, isNumber := eval.ParseNumber(wanted)
	if values[wanted] || !isNumber {
		return wanted
	}
	if usual := eval.Text(number); values[usual] {
		return usual
	}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		if other, isNumber := eval.ParseNumber(value); isNumber && stages.CompareCells(number, other) == 0 {
			return value
		}
	}
	return wanted
}

// conditions returns each name=value by itself.
func (s Selection) conditions() []string { return strings.Split(strings.Join(s, ","), ",") }

// values returns the value that each condition gives its name.
func (s Selection) values() map[string]string {
	values := map[string]string{}
	for _, condition := range s.conditions() {
		if name, value, found := strings.Cut(condition, "="); found {
			values[name] = value
		}
	}
	return values
}

// about returns only those conditions that name one of params. A comma within a value stays there.
func (s Selection) about(params map[string]string) (part Selection) {
	for _, item := range s {
		if name, wanted, _ := strings.Cut(item, "="); !strings.Contains(wanted, "=") {
			if _, known := params[name]; known {
				part = append(part, item)
			}
			continue
		}
		for condition := range strings.SplitSeq(item, ",") {
			name, _, _ := strings.Cut(condition, "=")
			if _, known := params[name]; known {
				part = append(part, condition)
			}
		}
	}
	return part
}

// String writes the selection for a message: " at seed=1", or nothing.
func (s Selection) String() string {
	if len(s) == 0 {
		return ""
	}
	return " at " + strings.Join(s, ",")
}
