package publish

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// source is where in a run a request's content is.
type source struct {
	typ     *stages.Type // NumberType for any single values
	output  output       // of a figure, a table or a file; its stage may be the sweep table
	numbers []number
	points  []int // those that `at` matches
}

type output struct{ stage, name, member string }

// number is a single value: a stage's output, or else the parameter, metric or finding of that name.
type number struct {
	name   string
	output output
	named  bool // it was asked for by its own name, not as one of a group
}

// accepted returns the names of the types that a form can hold. Any file can be copied as it is.
func accepted(form string) []string {
	switch form {
	case ".png", ".svg", ".pdf":
		return []string{"figure"}
	case ".csv", ".md", ".tex", ".json":
		return []string{"table", "number", "text", "boolean"}
	case markerForm:
		return []string{"figure", "table", "number", "text", "boolean"}
	}
	return nil
}

// resolver finds one request's source.
type resolver struct {
	*request
	plan *plan.Plan
}

func (r *request) resolve(p *plan.Plan) error {
	res := resolver{r, p}
	if err := res.findPoints(); err != nil {
		return err
	}
	for _, from := range r.from {
		if err := res.add(from.Text); err != nil {
			return from.Locate(err)
		}
		if r.source.typ != stages.NumberType && len(r.from) > 1 {
			return from.Errorf("only numbers can share a file, and %s is a %s", from.Text, r.source.typ.Name)
		}
	}
	suits := map[*stages.Type][]string{stages.NumberType: {"format", "prefix"}, stages.TableType: {"format", "columns", "take"}}[r.source.typ]
	for _, entry := range r.settings.Entries {
		if !slices.Contains(append(suits, "from", "at", "tolerance"), entry.Key) {
			return entry.KeyPlace.Errorf("%s does not apply to a %s", entry.Key, r.source.typ.Name)
		}
	}
	if r.source.typ != stages.NumberType {
		return nil
	}
	var names []string
	for _, n := range r.source.numbers {
		names = append(names, n.name)
	}
	return r.checkNames("name", names)
}

func (r resolver) findPoints() error {
	var mistakes diag.List
	if spec.OnlyKeys(r.settings.Get("at"), r.plan.Swept, "swept parameter", &mistakes); mistakes.Err() != nil {
		return mistakes.Err()
	}
	for i := range r.plan.Count() {
		if !slices.ContainsFunc(r.at, func(wanted spec.Entry) bool { return !hasValue(r.plan.Point(i), wanted) }) {
			r.source.points = append(r.source.points, i)
		}
	}
	if r.source.points != nil {
		return nil
	}
	for _, wanted := range r.at {
		values, found := map[string]bool{}, false
		for point := range r.plan.Points() {
			value, _ := point.Scope(wanted.Key, "")
			values[stages.FormatCell(value)], found = true, found || hasValue(point, wanted)
		}
		if !found {
			return wanted.Errorf("no point has this %s", wanted.Key).WithHint("%s", stages.Suggest("", slices.Sorted(maps.Keys(values))))
		}
	}
	return r.settings.Get("at").Errorf("no point of the sweep has these values together")
}

func hasValue(point *plan.Point, wanted spec.Entry) bool {
	value, _ := point.Scope(wanted.Key, "")
	written, _ := wanted.Eval(nil) // its ${…} were never compiled
	text := stages.FormatCell(written)
	if _, isText := value.(string); isText && wanted.Kind == spec.Scalar {
		text = wanted.Text
	}
	x, isNumber := stages.Number(value)
	y, err := strconv.ParseFloat(text, 64)
	return stages.FormatCell(value) == text || isNumber && err == nil && x == y && x < 1<<53
}

// onePoint refuses what differs between the points that match.
func (r resolver) onePoint(what string) error {
	if len(r.source.points) == 1 {
		return nil
	}
	example := "at: {" + r.example(": ") + "}"
	if r.form == markerForm {
		example = "| at " + r.example("=")
	}
	return fmt.Errorf("%s differs from point to point, and %d points match; pick one with `%s`, or publish from the summary", what, len(r.source.points), example)
}

func (r resolver) example(between string) string {
	var pairs []string
	for _, param := range r.plan.Point(r.source.points[0]).Swept() {
		pairs = append(pairs, param.Label+between+stages.FormatCell(param.Value))
	}
	return strings.Join(pairs, ", ")
}

func keys(entries []spec.Entry) []string { return (&spec.Node{Entries: entries}).Keys() }

// add resolves one name. Where the form takes numbers, a metric or finding goes before a stage of its name, and a stage before a parameter.
func (r resolver) add(name string) error {
	s := r.plan.Spec
	groups := map[string][]string{"findings": keys(s.Findings), "metrics": keys(s.Metrics), "params": slices.Concat(keys(s.Params), r.plan.Swept)}
	takesNumbers := slices.Contains(accepted(r.form), "number")
	isFormula := slices.Contains(groups["findings"], name) || slices.Contains(groups["metrics"], name)
	ref, err := plan.ParseReference(name)
	group, isGroup := groups[name]
	switch stage := r.plan.Stage(ref.Stage); {
	case err != nil:
		return fmt.Errorf("%w, or make it a metric and name that", err)
	case stage != nil && !(isFormula && takesNumbers):
		return r.addOutput(stage, ref)
	case !isFormula && !isGroup && name != spec.SweepTable && !slices.Contains(groups["params"], name):
		known := slices.Concat(groups["findings"], groups["metrics"], r.plan.StageNames(), groups["params"], []string{"findings", "metrics", "params", spec.SweepTable})
		return fmt.Errorf("%s has no stage, metric, finding or parameter %q; %s", s.Name, ref.Stage, stages.Suggest(ref.Stage, known))
	case !takesNumbers:
		return fmt.Errorf("%s can be published as .tex, .json, .md or .csv, and %s is none of them", name, r.target.name)
	case isFormula || slices.Contains(groups["params"], name):
		return r.addNumber(number{name: name, named: true})
	case name == spec.SweepTable:
		r.source.typ, r.source.output = stages.TableType, output{stage: name}
		return nil
	case len(group) == 0:
		return fmt.Errorf("%s has no %s", s.Name, name)
	}
	for _, member := range group {
		if err := r.addNumber(number{name: member}); err != nil && name != "params" { // those that vary are left out
			return err
		}
	}
	return nil
}

func (r resolver) addNumber(n number) error {
	r.source.typ = stages.NumberType
	_, varies := r.plan.Scope(n.name, "") // it knows only the parameters that all points share
	if varies != nil && n.output.stage == "" && !slices.Contains(keys(r.plan.Spec.Findings), n.name) {
		if err := r.onePoint(n.name); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(r.source.numbers, func(other number) bool { return other.name == n.name }) {
		r.source.numbers = append(r.source.numbers, n)
	}
	return nil
}

func (r resolver) addOutput(stage *spec.Stage, ref plan.Reference) error {
	outputs, known := r.plan.Outputs(stage)
	if !known {
		return fmt.Errorf("%s runs at no point", stage.Name)
	}
	chosen, err := ref.Choose(outputs, &driver.Syntax{Accepts: append(accepted(r.form), "file")}, r.label())
	if better, unless := ref.Choose(outputs, &driver.Syntax{Accepts: accepted(r.form)}, r.label()); err != nil && accepted(r.form) != nil {
		chosen, err = better, unless
	}
	switch {
	case err != nil && accepted(r.form) == nil:
		return fmt.Errorf("xp publishes .png, .svg, .pdf, .csv, .md, .tex and .json, and other files only as a command wrote them: %w", err)
	case err != nil:
		return err
	case chosen.Type == stages.FileType && r.form == markerForm:
		return fmt.Errorf("%s.%s is a file, which a marker cannot show; read a number from it in a metric, and name that", stage.Name, chosen.Name)
	case stage.InSummary && r.at != nil:
		return fmt.Errorf("%s runs once, in the summary, so `at` has no point to pick", stage.Name)
	case !stage.InSummary && r.plan.Varies(stage):
		if err := r.onePoint(stage.Name); err != nil {
			return err
		}
	}
	found := output{stage.Name, chosen.Name, ref.Member}
	if chosen.Type.Single() {
		return r.addNumber(number{stage.Name + "." + chosen.Name, found, true})
	}
	if r.source.typ, r.source.output = chosen.Type, found; chosen.Columns == nil {
		return nil
	}
	return r.checkNames("column", (&stages.Table{Columns: chosen.Columns}).Names())
}

// label names the request in a message.
func (r *request) label() string {
	if r.form == markerForm {
		return markerForm
	}
	return r.target.name
}
