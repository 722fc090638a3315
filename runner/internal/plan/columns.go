package plan

import (
	"slices"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// sweepColumns returns the names that the sweep table may have.
func (p *Plan) sweepColumns() []string {
	var metrics []string
	for _, metric := range p.Spec.Metrics {
		metrics = append(metrics, metric.Key)
	}
	return slices.Concat(metrics, p.paramNames(), spec.OwnColumns)
}

func columnNames(columns []stages.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// columnsOf returns the names that a table input may have, or nil if only running will tell.
func (r *resolver) columnsOf(input *Input) []string {
	if input.Stage == spec.SweepTable {
		return r.plan.columnsOfPoints(input.Output.Name)
	}
	source := r.graph.resolved[r.plan.stageNamed[input.Stage]]
	if source != nil && source.columns != nil {
		return source.columns
	}
	if source != nil && source.innerColumns[input.Output.Name] != nil {
		return source.innerColumns[input.Output.Name]
	}
	if input.Output.Columns == nil {
		return nil
	}
	names := columnNames(input.Output.Columns)
	if r.step.Stage.InSummary {
		for _, swept := range r.plan.Swept {
			names = append(names, swept, "param_"+swept)
		}
		names = append(names, r.plan.Spec.Sweep.Names...) // which stand for Swept if the sweep has mistakes
	}
	return names
}

// checkColumns refuses settings that name a column which none of the step's inputs has, so that a slip in the
// summary does not wait for the whole sweep.
func (r *resolver) checkColumns() {
	var known []string
	for _, input := range r.step.Inputs {
		if input.columns == nil {
			return
		}
		known = append(known, input.columns...)
	}
	check := func(node *spec.Node, name string) {
		if !slices.Contains(known, name) {
			r.fail(node.Errorf("the table has no column %q", name).WithHint("%s", stages.Suggest(name, known)))
		}
	}
	for _, field := range r.step.Stage.Kind.Fields() {
		if !field.NamesColumns || known == nil {
			continue
		}
		setting := r.step.Stage.Settings[field.Name]
		if field.Syntax.Form == driver.LabelledForm && setting != nil { // its labels are new columns
			if setting.Template != nil {
				return
			}
			for _, entry := range setting.Entries {
				known = append(known, entry.Key)
			}
		}
		setting.Walk(func(node *spec.Node) {
			switch {
			case node.Broken || node.Template != nil:
			case node.Expression == nil:
				check(node, node.Text)
			default:
				for _, ref := range node.Expression.Refs {
					if !r.visible(ref) && !slices.Contains(known, ref.Name+"."+ref.Member) {
						check(node, ref.Name)
					}
				}
			}
		})
	}
}

// reshape learns the columns of a summary step's table from those of its input.
func (r *resolver) reshape() {
	step := r.step
	complete := !r.partial && !step.Stage.Broken
	if step.Stage.InSummary && complete && len(step.Inputs) == 1 && step.Inputs[0].columns != nil {
		step.columns = step.Pending.Reshape(step.Inputs[0].columns)
	}
}

// tableWith returns an example of a table that has those columns, with cells of any type.
func tableWith(columns []string) any {
	row := map[string]any{}
	for _, column := range columns {
		row[column] = nil
	}
	return []any{row}
}
