package reference

import (
	"strings"

	"github.com/xp/xp/runner/internal/spec"
)

// DescribeNested puts `use: spec` into words. Its settings and outputs are the runner's, and no kind declares them.
func DescribeNested() Stage {
	stage := Stage{Name: spec.NestedKind.Name, Doc: spec.NestedKind.Doc, Inputs: []Item{}}
	for _, setting := range spec.NestedSettings {
		stage.Settings = append(stage.Settings, Item{Name: setting.Label, Doc: setting.Value})
	}
	sections := strings.Join(spec.InnerSections, ", ")
	stage.Settings = append(stage.Settings, Item{Name: sections, Doc: "its sections, which override those of the file"})
	stage.Outputs = []Item{
		{Name: spec.SweepTable, Type: "table", Doc: "a row for each inner point, with its parameters and metrics"},
		{Name: spec.RankingTable, Type: "table", Doc: "the inner settings, best first, with minimize or maximize"},
		{Name: "STAGE.OUTPUT", Doc: "an output of an inner stage, gathered if it differs between the inner points"},
		{Name: spec.MetricsGroup + ".NAME", Doc: "a metric, if there is no inner sweep"},
		{Name: spec.FindingsGroup + ".NAME", Doc: "a finding"},
	}
	return stage
}
