package publish

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// picks reports whether the request's `at` matches a point with these parameters.
func (r *request) picks(params stages.Labelled[any]) bool {
	for _, wanted := range r.at {
		value, _ := params.Get(wanted.Key)
		if !isWanted(value, wanted.Node) || r.exactAt[wanted.Key] && !isExactly(value, wanted.Node) {
			return false
		}
	}
	return true
}

// isExactly reports whether a parameter is spelt as it is in `at`, where 3.0 is not 3.
func isExactly(value any, wanted *spec.Node) bool {
	written, _ := wanted.Eval(nil) // it cannot fail: its ${…} were never compiled
	return eval.Text(value) == eval.Text(written)
}

// isWanted reports whether a parameter has the value that is written in `at`, where 3.0 also stands for 3.
func isWanted(value any, wanted *spec.Node) bool {
	written, _ := wanted.Eval(nil) // it cannot fail: its ${…} were never compiled
	text := stages.FormatCell(written)
	if _, isText := value.(string); isText && wanted.Kind == spec.Scalar {
		text = wanted.Text
	}
	if stages.FormatCell(value) == text {
		return true
	}
	const largestExact = 1 << 53
	have, isNumber := stages.Number(value)
	want, err := strconv.ParseFloat(text, 64)
	return isNumber && err == nil && have == want && math.Abs(have) < largestExact
}

// findPoints counts the plan's points that `at` matches, and explains why if there are none.
func (r *resolver) findPoints() error {
	var mistakes diag.List
	onlyKnown(r.at, r.plan.Swept, "swept parameter", &mistakes)
	if err := mistakes.Err(); err != nil {
		return err
	}
	r.findExactValues()
	for point := range r.plan.Points() {
		if !r.picks(point.Swept()) {
			continue
		}
		if r.matching == 0 {
			r.example = point.Swept()
		}
		r.matching++
	}
	if r.matching > 0 || len(r.at) == 0 {
		return nil
	}
	for _, wanted := range r.at {
		if err := r.checkSomePointHas(wanted); err != nil {
			return err
		}
	}
	return r.settings.Get("at").Errorf("no point of the sweep has these values together")
}

// findExactValues notes the values of `at` that some point has as they are written. With points at both 3 and 3.0,
// each then stands for itself alone.
func (r *resolver) findExactValues() {
	r.exactAt = map[string]bool{}
	for _, wanted := range r.at {
		for point := range r.plan.Points() {
			value, _ := point.Swept().Get(wanted.Key)
			if isWanted(value, wanted.Node) && isExactly(value, wanted.Node) {
				r.exactAt[wanted.Key] = true
				break
			}
		}
	}
}

func (r *resolver) checkSomePointHas(wanted spec.Entry) error {
	values := map[string]bool{}
	for point := range r.plan.Points() {
		value, _ := point.Swept().Get(wanted.Key)
		if isWanted(value, wanted.Node) {
			return nil
		}
		values[eval.Text(value)] = true
	}
	known := slices.Sorted(maps.Keys(values))
	return wanted.Errorf("no point has this %s", wanted.Key).WithHint("%s", stages.Suggest("", known))
}

// needOnePoint refuses something that differs between points, unless `at` picks one.
func (r *resolver) needOnePoint(what string) error {
	if r.matching == 1 {
		return nil
	}
	syntax := "at: {%s}"
	between := ": "
	if r.form == markerForm {
		syntax = "| at %s"
		between = "="
	}
	var pairs []string
	for _, param := range r.example {
		pairs = append(pairs, param.Label+between+eval.Text(param.Value))
	}
	example := fmt.Sprintf(syntax, strings.Join(pairs, ", "))
	return fmt.Errorf("%s differs from point to point, and %d points match; pick one with `%s`, "+
		"or publish from the summary", what, r.matching, example)
}
