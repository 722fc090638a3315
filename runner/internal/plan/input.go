package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Reference is a stage, one of its outputs, or one figure of a set: stage, stage.output or stage.output[member].
type Reference struct {
	Stage, Output, Member string
}

var reference = regexp.MustCompile(`^([\w-]+)(?:\.([^\[\]]+))?(?:\[["']?(.+?)["']?\])?$`)

// ParseReference splits a reference into its parts.
func ParseReference(text string) (Reference, error) {
	parts := reference.FindStringSubmatch(text)
	if parts == nil {
		return Reference{}, fmt.Errorf("%q does not name a stage; write STAGE or STAGE.OUTPUT", text)
	}
	return Reference{parts[1], parts[2], parts[3]}, nil
}

// parseReference is ParseReference, but quick for a bare name, which is read at every point.
func (p *Plan) parseReference(text string) (Reference, error) {
	if p.stageNamed[text] != nil {
		return Reference{Stage: text}, nil
	}
	if text == spec.RankingTable && p.HasRanking() {
		return rankingReference, nil
	}
	return ParseReference(text)
}

// SweepOutput is the sweep table, as if a stage gave it.
var SweepOutput = stages.Output{Name: "table", Type: stages.TableType}

func (r *resolver) input(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	ref, err := r.plan.parseReference(node.Text)
	if err != nil {
		return nil, node.Errorf("%v", err)
	}
	outputs, known, err := r.outputsAt(ref)
	if err != nil {
		return nil, node.Locate(err)
	}
	input := &Input{Label: from.label, Stage: ref.Stage, Member: ref.Member}
	r.step.Inputs = append(r.step.Inputs, input)
	if known {
		input.Output, err = ref.Choose(outputs, syntax, from.label)
		if err != nil {
			return nil, node.Wrap(err)
		}
		input.As = typeTaken(input.Output, syntax)
	}
	input.columns = r.columnsOf(input)
	if known && r.isJoined(ref.Stage, input.Output.Name) {
		if err := input.joinOverPoints(node, syntax); err != nil {
			return nil, err
		}
	}
	return &setting{input, "an input"}, nil
}

// joinOverPoints prepares an input whose stage differs from point to point.
func (in *Input) joinOverPoints(node *spec.Node, syntax *driver.Syntax) error {
	if syntax.Bytes && in.Output.Type.Gather != nil {
		in.As = in.Output.Type // a program gets one table, and not a folder of them
	}
	if in.As == stages.TableType {
		in.Output.Columns = nil // it gains the swept parameters
	}
	if in.As.Gather != nil {
		return nil
	}
	const message = "%s.%s differs from point to point, and a summary cannot join values of type %s"
	return node.Errorf(message, in.Stage, in.Output.Name, in.As.Name).
		WithHint("make numbers metrics and read the table `sweep`; draw images at each point; " +
			"or make them again in the summary")
}

// canRead says why a stage cannot have the named one as an input, or returns nil.
func (p *Plan) canRead(reader *spec.Stage, name string) error {
	switch stage := p.stageNamed[name]; {
	case !reader.InSummary && (name == spec.SweepTable || stage != nil && stage.InSummary):
		return madeAfterPoints(name)
	case name == spec.SweepTable || stage != nil:
		return nil
	case p.isParam(name):
		return fmt.Errorf("there is no stage %q; to let the parameter choose one, write ${%s}", name, name)
	case name == spec.RankingTable && p.Goal == nil:
		return fmt.Errorf("there is no stage %q, and only a sweep with `minimize` or `maximize` has that table", name)
	}
	others := slices.DeleteFunc(p.StageNames(), func(other string) bool { return other == reader.Name })
	if reader.InSummary {
		others = append(others, spec.SweepTable)
	}
	return fmt.Errorf("there is no stage %q; %s", name, stages.Suggest(name, others))
}

func madeAfterPoints(name string) error {
	return fmt.Errorf("%s is made after all points, so only a stage under `summary` can read it", name)
}

// outputsOf makes the step wait for the named stage, and returns its outputs if they are known.
func (r *resolver) outputsOf(name string) (outputs []stages.Output, known bool, err error) {
	if err := r.plan.canRead(r.step.Stage, name); err != nil {
		return nil, false, err
	}
	if name == spec.SweepTable {
		return []stages.Output{SweepOutput}, true, nil
	}
	stage := r.plan.stageNamed[name]
	needed, err := r.after(stage)
	if err != nil {
		return nil, false, err
	}
	if needed != nil {
		return needed.Outputs, needed.outputsKnown, nil
	}
	outputs, known = r.plan.Outputs(stage)
	if !known {
		r.leaveOut(NeedsAbsent) // it runs at no point
	}
	return outputs, known, nil
}

// Choose returns the output that a reference means, among those that suit a syntax. label names what it is for.
func (ref Reference) Choose(outputs []stages.Output, syntax *driver.Syntax, label string) (stages.Output, error) {
	if ref.Output != "" {
		i := slices.IndexFunc(outputs, func(o stages.Output) bool { return o.Name == ref.Output })
		if i < 0 {
			hint := stages.Suggest(ref.Output, outputNames(outputs))
			return stages.Output{}, fmt.Errorf("%s has no output %q; %s", ref.Stage, ref.Output, hint)
		}
		outputs = outputs[i : i+1]
	}
	fitting := outputsWhere(outputs, func(o stages.Output) bool {
		hasMembers := o.Type == stages.FigureType
		return typeTaken(o, syntax) != nil && (ref.Member == "" || hasMembers) && mayHaveColumns(o, syntax.Columns)
	})
	// Where the type leaves a choice, prefer in turn: an output that has the type as its own, one that is not
	// a mere count beside a table, and one that is called after the input.
	preferences := []func(stages.Output) bool{
		func(o stages.Output) bool { return syntax.Takes(o.Type.Name) },
		func(o stages.Output) bool { return !o.Type.Single() },
		func(o stages.Output) bool { return o.Name == label },
	}
	for i := 0; i < len(preferences) && len(fitting) > 1; i++ {
		if preferred := outputsWhere(fitting, preferences[i]); len(preferred) > 0 {
			fitting = preferred
		}
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		choices := joinWords(references(ref.Stage, fitting), "or")
		return stages.Output{}, fmt.Errorf("%s has several outputs that would do; write %s", ref.Stage, choices)
	case len(outputs) == 0:
		return stages.Output{}, fmt.Errorf("%s has no outputs", ref.Stage)
	}
	return stages.Output{}, ref.wrongType(outputs, syntax, label)
}

// typeTaken returns the type as which an input takes an output: its own, or that of a view. It is nil if none fits.
func typeTaken(output stages.Output, syntax *driver.Syntax) *stages.Type {
	if syntax.Bytes && syntax.Takes(output.Stored().Name) {
		return output.Stored()
	}
	for _, view := range output.Views {
		if syntax.First && view.Type.Name == syntax.Accepts[0] {
			return view.Type
		}
	}
	if syntax.Takes(output.Type.Name) {
		return output.Type
	}
	for _, view := range output.Views {
		if syntax.Takes(view.Type.Name) {
			return view.Type
		}
	}
	if stored := output.Stored(); syntax.Takes(stored.Name) {
		return stored
	}
	return nil
}

func (ref Reference) wrongType(outputs []stages.Output, syntax *driver.Syntax, label string) error {
	wanted := joinWords(syntax.Accepts, "or")
	if len(syntax.Columns) > 0 {
		wanted += " with the columns " + joinWords(syntax.Columns, "and")
	} else if ref.Member != "" {
		wanted = "figure, since it names a member"
	}
	given := outputNames(outputs)
	for i, output := range outputs {
		if output.Name != output.Type.Name {
			given[i] += " (" + output.Type.Name + ")"
		}
	}
	return fmt.Errorf("%s takes the type %s, but %s gives %s", label, wanted, ref.Stage, joinWords(given, "and"))
}

// mayHaveColumns is false if an output is known to lack one of the wanted columns.
func mayHaveColumns(output stages.Output, wanted []string) bool {
	for _, name := range wanted {
		if output.Columns != nil && !slices.Contains(columnNames(output.Columns), name) {
			return false
		}
	}
	return true
}

func outputsWhere(outputs []stages.Output, wanted func(stages.Output) bool) []stages.Output {
	var found []stages.Output
	for _, output := range outputs {
		if wanted(output) {
			found = append(found, output)
		}
	}
	return found
}

func outputNames(outputs []stages.Output) []string {
	var names []string
	for _, output := range outputs {
		names = append(names, output.Name)
	}
	return names
}

// references writes stage.output for each output.
func references(stage string, outputs []stages.Output) []string {
	var texts []string
	for _, output := range outputs {
		texts = append(texts, stage+"."+output.Name)
	}
	return texts
}

// joinWords writes "a, b or c".
func joinWords(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
