package plan

import (
	"errors"
	"runtime"
	"slices"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// script gives a script the parameters that it names.
func (r *resolver) script(node *spec.Node) (*setting, error) {
	script := stages.Script{Text: node.Text, Params: map[string]string{}}
	for _, name := range node.Variables {
		if !r.plan.isParam(name) || r.setsVariable(name) {
			continue
		}
		value, err := r.scope(name, "")
		if errors.Is(err, ErrLater) { // the rest of the stage can be checked without it
			r.fail(err)
			continue
		}
		if err != nil {
			return nil, node.Locate(err)
		}
		text := eval.Text(value)
		if err := checkVariableSize(node, name, text); err != nil {
			return nil, err
		}
		script.Params[name] = text
		r.keyBy(name, value)
	}
	return &setting{script, script.Text}, nil
}

// longestVariable returns the most bytes that name=value may have in a program's environment.
func longestVariable() int {
	switch runtime.GOOS {
	case "linux":
		return 128<<10 - 1
	case "windows":
		return 32<<10 - 2
	}
	return 1 << 20 // on macOS, for all variables and arguments together
}

func checkVariableSize(node *spec.Node, name, value string) error {
	size := len(name) + len("=") + len(value)
	if size <= longestVariable() {
		return nil
	}
	has := stages.FormatBytes(float64(size))
	limit := stages.FormatBytes(float64(longestVariable()))
	return node.Errorf("$%s has %s, and a variable may have %s at most", name, has, limit).
		WithHint("put the values in a file, list that under `files`, and pass its name")
}

// setsVariable reports whether a summary stage has its own value for a swept parameter, as a key in one of its maps.
func (r *resolver) setsVariable(name string) bool {
	stage := r.step.Stage
	return !r.visible(eval.Ref{Name: name}) && slices.ContainsFunc(stage.Kind.Fields(), func(field driver.Field) bool {
		return field.Syntax.Form == driver.MapForm && stage.Settings[field.Name].Get(name).Given()
	})
}
