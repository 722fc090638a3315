package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner/internal/reference"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

func (a *app) stagesCommand() *cobra.Command {
	var markdown bool
	command := &cobra.Command{
		Use:               "stages [NAME]",
		Short:             "List the kinds of stage, or describe one",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(a.kindNames(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(_ *cobra.Command, names []string) error {
			switch {
			case markdown:
				reference.Markdown(a.stdout, a.kinds)
				return nil
			case len(names) == 1:
				return a.describeStage(names[0])
			}
			return a.listStages()
		},
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print the whole reference as Markdown")
	return command
}

func (a *app) kindNames() []string {
	names := make([]string, len(a.kinds))
	for i, kind := range a.kinds {
		names[i] = kind.Name
	}
	return names
}

func (a *app) listStages() error {
	var rows [][]string
	var described []reference.Stage
	for _, kind := range a.kinds {
		rows = append(rows, []string{kind.Name, kind.Doc})
		described = append(described, reference.Describe(kind))
	}
	if a.json {
		return a.printJSON(map[string]any{"stages": described})
	}
	a.printTable(append(rows, []string{spec.NestedKind.Name, spec.NestedKind.Doc}))
	fmt.Fprintln(a.stdout, "\n`xp stages NAME` describes one.")
	return nil
}

func (a *app) describeStage(name string) error {
	i := slices.Index(a.kindNames(), name)
	if i < 0 && name == spec.NestedKind.Name {
		return a.printStage(reference.DescribeNested())
	}
	if i < 0 {
		return badCall("there is no kind of stage %q; %s", name, stages.Suggest(name, a.kindNames()))
	}
	return a.printStage(reference.Describe(a.kinds[i]))
}

func (a *app) printStage(stage reference.Stage) error {
	if a.json {
		return a.printJSON(stage)
	}
	fmt.Fprintf(a.stdout, "%s: %s\n", stage.Name, stage.Doc)
	for _, section := range stage.Sections() {
		if len(section.Value) > 0 {
			fmt.Fprintf(a.stdout, "\n%s\n", section.Label)
		}
		for _, item := range section.Value {
			if item.Default != "" {
				item.Type += "; default " + item.Default
			} else if item.Required {
				item.Type += "; required"
			}
			if item.Type != "" {
				item.Name += " (" + item.Type + ")"
			}
			fmt.Fprintf(a.stdout, "  %s\n      %s\n", item.Name, item.Doc)
		}
	}
	return nil
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of specs, for editors",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return writeJSON(a.stdout, reference.Schema(a.kinds)) },
	}
}
