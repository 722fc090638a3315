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

// This file reads references, and chooses the output that one means.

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
	for _, preference := range preferences {
		if len(fitting) < 2 {
			break
		}
		if preferred := outputsWhere(fitting, preference); len(preferred) > 0 {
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
