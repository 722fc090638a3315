package cli

import (
	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

func (a *app) exportCommand() *cobra.Command {
	var folder, format, stage string
	command := &cobra.Command{
		Use:   "export [NAME...]",
		Short: "Print a row for each point of every version, for pandas or R",
		Long: "Export prints the parameters, metrics and seconds of every point: of all specs, of some, " +
			"or of single versions.\n" +
			"In CSV, text that a spreadsheet would run gets a leading '. JSON has all text as it is.",
		Example: "  xp export training > runs.csv\n  xp export training@submitted --format json\n" +
			"  xp export selection --stage cv",
		RunE: func(_ *cobra.Command, names []string) error {
			if a.json {
				format = "json"
			}
			return a.export(folder, names, format, stage)
		},
	}
	versionArguments(command, &folder)
	command.Flags().StringVar(&format, "format", "csv", "csv or json")
	command.Flags().StringVar(&stage, "stage", "", "print the points of this `stage` that is a spec, such as its folds")
	return command
}

func (a *app) export(folder string, names []string, format, stage string) error {
	if format != "csv" && format != "json" {
		return badCall("--format takes csv or json, not %q", format)
	}
	versions, err := runner.Versions(folder, names...)
	if err != nil {
		return err
	}
	if len(versions) == 0 {
		return badCall("there are no results in %s; run a spec first, or name the folder with --results", folder)
	}
	var table *stages.Table
	if stage == "" {
		table, err = runner.Export(versions)
	} else {
		table, err = runner.ExportStage(versions, stage)
	}
	if err != nil {
		return err
	}
	if format == "json" {
		return results.WriteRecords(a.stdout, table)
	}
	return table.WriteSpreadsheet(a.stdout)
}
