package plan

import (
	"errors"
	"time"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Step is a stage at one point, with its settings evaluated. Points share steps, so a Step never changes.
type Step struct {
	Stage   *spec.Stage
	LeftOut Reason // why it does not run; empty if it does

	// Settings and Params are data for the key: the settings after defaults, and the parameters
	// that the stage's own expressions and scripts read.
	Settings, Params stages.Labelled[any]
	Inputs           []*Input
	Paths            []*Path
	Outputs          []stages.Output
	Pending          stages.Call // with placeholders for its inputs
	After            []string    // the stages that it needs, through inputs or settings

	Caption   string
	Saved     []string // the outputs that go into the results folder
	Resources Resources

	// Inner is the plan of a stage that is a spec. Saved then names inner stages or outputs, unless it SavesAll.
	Inner    *Plan
	SavesAll bool
	// PointsFrom lists those of Inputs whose rows are the inner sweep's points.
	PointsFrom []*Input
	// StandIn is given for an inner stage whose place an outer one takes.
	StandIn *StandIn

	joined       map[string]bool     // the outputs that are gathered over the points of an inner spec
	innerColumns map[string][]string // those that the tables of an inner spec may have, by output
	arguments    map[string]any      // as for Kind.Bind, but with *Input and *Path
	columns      []string            // those that a summary step's table may have, if it is known from its input's
	mistakes     []error
	outputsKnown bool
	saveExplicit bool // its `save` asks for outputs, so it runs even if nothing uses it

	dependsOn  sweptSet // the swept parameters that can change its outputs: those in its settings and its `if`
	varies     bool     // there are such parameters, or a step that it needs varies
	readsSwept bool     // it reads a swept parameter anywhere, also in its caption, save or resources
	fixed      bool     // points share it, and it does not vary
}

// Reason says why a step does not run.
type Reason string

const (
	ByCondition Reason = "its `if` is false"
	NeedsAbsent Reason = "it needs a stage that has no result"
	Unpicked    Reason = "no input picks it"
	Later       Reason = "it needs a stage that has not run yet"
)

// IsFinal reports whether the step is left out for good, and does not just wait for a later wave.
func (r Reason) IsFinal() bool { return r != "" && r != Later }

// ErrLater and ErrEmpty are what a [View] answers for an output that is not there yet, or never will be.
var (
	ErrLater = errors.New(string(Later))
	ErrEmpty = errors.New(string(NeedsAbsent))
)

// View returns one output of a stage as expressions see it. The sweep table is the stage "sweep", with any output
// but "ranking".
// For a table it may return the *stages.Table, which saves a map for every row where only some rows are read.
type View func(stage, output string) (any, error)

// Input is one use of another stage's output.
type Input struct {
	Label  string // the setting, such as images or inputs.data
	Stage  string // or "sweep"
	Output stages.Output
	Member string // of a figure set
	// As is the type that the setting gets: Output.Stored(), or that of one of Output.Views.
	As *stages.Type

	columns []string // those that a table may have; nil if they are not known
}

// Path is a file, folder or glob that a step reads.
type Path struct {
	stages.Path
	Label string
	Keep  bool // results folders hold a copy

	listing listingKey
}

// Resources is what a step asks of the machine. Zero means that it does not say.
type Resources struct {
	CPUs, GPUs int
	Memory     int64
	Time       time.Duration
}

// Mistake returns what is wrong with the step. Only a step whose settings come from outputs or from a search can have
// a mistake that the plan did not refuse.
func (s *Step) Mistake() error {
	if len(s.mistakes) == 0 {
		return nil
	}
	return s.mistakes[0]
}

// IsFixed reports whether all points of a sweep have this very Step: neither it nor any step that it needs reads a
// swept parameter.
func (s *Step) IsFixed() bool { return s.fixed }

// Output returns the output of that name.
func (s *Step) Output(name string) (stages.Output, bool) {
	for _, output := range s.Outputs {
		if output.Name == name {
			return output, true
		}
	}
	return stages.Output{}, false
}

// Bind fills in the stage, with what input and path return for each of the step's Inputs and Paths.
func (s *Step) Bind(input func(*Input) any, path func(*Path) stages.Path) (stages.Call, error) {
	var fill func(argument any) any
	fill = func(argument any) any {
		switch a := argument.(type) {
		case *Input:
			return input(a)
		case *Path:
			return path(a)
		case []any:
			items := make([]any, len(a))
			for i, item := range a {
				items[i] = fill(item)
			}
			return items
		case stages.Labelled[any]:
			entries := make(stages.Labelled[any], len(a))
			for i, entry := range a {
				entries[i] = stages.Entry[any]{Label: entry.Label, Value: fill(entry.Value)}
			}
			return entries
		}
		return argument
	}
	arguments := make(map[string]any, len(s.arguments))
	for name, argument := range s.arguments {
		arguments[name] = fill(argument)
	}
	return s.Stage.Kind.Bind(arguments)
}

// PlaceOf says where in the spec a stage's error belongs: at the setting that it names, or else at the stage.
func (s *Step) PlaceOf(err error) diag.Place {
	if bad, ok := errors.AsType[*stages.SettingError](err); ok && s.Stage.Settings[bad.Setting] != nil {
		return s.Stage.Settings[bad.Setting].Place
	}
	return s.Stage.Place
}
