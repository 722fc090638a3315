// Package reference describes stages and the spec language from their declarations:
// as text, as Markdown and as a JSON Schema.
package reference

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Stage is a kind of stage in words.
type Stage struct {
	Name     string `json:"name"`
	Doc      string `json:"doc"`
	Inputs   []Item `json:"inputs"`
	Settings []Item `json:"settings"`
	Outputs  []Item `json:"outputs"`
}

// Item is an input, a setting or an output.
type Item struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required,omitempty"`
	Default  string `json:"default,omitempty"`
	Doc      string `json:"doc"`
}

// Describe puts a kind's declaration into words.
func Describe(kind *stages.Kind) Stage {
	stage := Stage{Name: kind.Name, Doc: kind.Doc, Inputs: []Item{}, Settings: []Item{}, Outputs: []Item{}}
	for _, field := range kind.Fields() {
		item := Item{
			Name:     field.Name,
			Type:     typeName(field.Syntax),
			Required: field.Required,
			Default:  field.Default,
			Doc:      field.Doc,
		}
		if field.Syntax.Leaf().Form == driver.InputForm {
			stage.Inputs = append(stage.Inputs, item)
		} else {
			stage.Settings = append(stage.Settings, item)
		}
	}
	for _, output := range kind.Outputs() {
		item := Item{Name: output.Name, Type: output.Type.Name, Doc: output.Doc}
		if output.Columns != nil {
			table := stages.Table{Columns: output.Columns}
			item.Doc += " (columns: " + strings.Join(table.Names(), ", ") + ")"
		}
		stage.Outputs = append(stage.Outputs, item)
	}
	if kind.Declares() {
		stage.Outputs = append(stage.Outputs, Item{Name: "…", Doc: "those that its settings name"})
	}
	return stage
}

func typeName(syntax *driver.Syntax) string {
	switch syntax.Form {
	case driver.IntForm:
		return "integer" + limits(syntax)
	case driver.FloatForm:
		return "number" + limits(syntax)
	case driver.ListForm:
		return "list of " + typeName(syntax.Item)
	case driver.MapForm, driver.LabelledForm:
		if syntax.Single {
			return typeName(syntax.Item) + ", or a map of them"
		}
		return "map of " + typeName(syntax.Item)
	}
	if choices := slices.Concat(syntax.Choices, syntax.Accepts); len(choices) > 0 {
		return strings.Join(choices, " / ")
	}
	return formNames[syntax.Form]
}

var formNames = map[driver.Form]string{
	driver.BoolForm:   "true / false",
	driver.TextForm:   "text",
	driver.DataForm:   "value",
	driver.InputForm:  "any output",
	driver.ExprForm:   "expression",
	driver.PathForm:   "path",
	driver.ScriptForm: "shell text",
}

func limits(syntax *driver.Syntax) (text string) {
	signs := []string{"≥", ">", "≤"}
	for i, limit := range []*float64{syntax.Min, syntax.Above, syntax.Max} {
		if limit != nil {
			text += ", " + signs[i] + " " + stages.FormatCell(*limit)
		}
	}
	return strings.TrimPrefix(text, ",")
}

// Sections returns the inputs, settings and outputs under their headings.
func (s Stage) Sections() stages.Labelled[[]Item] {
	return stages.Labelled[[]Item]{
		{Label: "Inputs", Value: s.Inputs},
		{Label: "Settings", Value: s.Settings},
		{Label: "Outputs", Value: s.Outputs},
	}
}

// Markdown writes the reference page for all kinds.
func Markdown(w io.Writer, kinds []*stages.Kind) {
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;").Replace
	fmt.Fprint(w, "# Stages\n\n")
	fmt.Fprint(w, "<!-- Written by `xp stages --markdown`; edit the stages' declarations, not this page. -->\n\n")
	fmt.Fprint(w, "`xp stages NAME` prints the same for one stage. ")
	fmt.Fprint(w, "Every stage also takes `if`, `caption`, `save` and `resources`: ")
	fmt.Fprint(w, "see [the spec language](specs.md).\n\n")
	fmt.Fprint(w, "| `use` | What it does |\n|---|---|\n")
	for _, kind := range kinds {
		fmt.Fprintf(w, "| [`%s`](#%[1]s) | %s |\n", kind.Name, cell(kind.Doc))
	}
	for _, kind := range kinds {
		fmt.Fprintf(w, "\n## %s\n\n%s\n\n| | Name | Type | Default | |\n|---|---|---|---|---|\n", kind.Name, kind.Doc)
		for _, section := range Describe(kind).Sections() {
			heading := section.Label
			for _, item := range section.Value {
				if item.Default != "" {
					item.Default = "`" + item.Default + "`"
				} else if item.Required {
					item.Default = "required"
				}
				cells := []string{heading, "`" + item.Name + "`", item.Type, item.Default, cell(item.Doc)}
				fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
				heading = ""
			}
		}
	}
}
