package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

func (a *app) checkCommand() *cobra.Command {
	var options runner.Options
	command := &cobra.Command{
		Use:   "check SPEC...",
		Short: "Report every mistake in specs, without running them",
		RunE:  func(_ *cobra.Command, paths []string) error { return a.check(paths, options) },
	}
	specFlags(command, &options)
	return command
}

func (a *app) check(paths []string, options runner.Options) error {
	experiments, err := a.loadWithDocuments(paths, options)
	if err != nil {
		return err
	}
	var checked []map[string]any
	for _, x := range experiments {
		stageCount, points := x.Size()
		facts := map[string]any{"spec": x.Path(), "name": x.Name(), "stages": stageCount, "points": points}
		checked = append(checked, facts)
		if !a.json {
			size := stages.Counted(stageCount, "stage") + " at " + stages.Counted(points, "point")
			fmt.Fprintf(a.stdout, "%s: ok, %s\n", x.Path(), size)
		}
	}
	if a.json {
		return a.printJSON(map[string]any{"specs": checked, "mistakes": []mistake{}})
	}
	return nil
}
