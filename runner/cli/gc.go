package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

func (a *app) gcCommand() *cobra.Command {
	var folder, age, size string
	var dryRun bool
	command := &cobra.Command{
		Use:   "gc",
		Short: "Trim the cache by age or size",
		Long: "Gc removes what the cache used longest ago, " +
			"and the folders that failed or interrupted commands left.\n" +
			"It spares what running or submitted work needs, and checkpoints younger than --max-age. " +
			"It never touches results.",
		Example: "  xp gc\n  xp gc --max-size 10GB\n  xp gc --max-age 7d --dry-run",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.gc(folder, age, size, dryRun) },
	}
	cacheFlag(command, &folder)
	command.Flags().StringVar(&age, "max-age", "30d", "remove what has not been used for this `time`")
	command.Flags().StringVar(&size, "max-size", "", "remove more until the cache has this `size`, such as 10GB")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would go")
	return command
}

func (a *app) gc(folder, age, size string, dryRun bool) error {
	maxAge, err := driver.ParseTime(age)
	if err != nil {
		return badCall("--max-age: %v", err)
	}
	const anySize = -1
	limits := cache.Limits{Age: maxAge, Size: anySize, DryRun: dryRun}
	if size != "" {
		limits.Size, err = machine.ParseBytes(size)
		if err != nil {
			return badCall("--max-size: %v", err)
		}
	}
	c, err := cache.Open(folder)
	if err != nil {
		return err
	}
	t, err := c.Trim(limits)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(t)
	}
	a.printTrimmed(c.Dir, t, dryRun)
	return nil
}

func (a *app) printTrimmed(folder string, t cache.Trimmed, dryRun bool) {
	verb := "Removed"
	if dryRun {
		verb = "Would remove"
	}
	what := fmt.Sprintf("%d of %d entries", t.Removed, t.Removed+t.Kept)
	if folders := len(t.RemovedFolders) + len(t.KeptFolders); folders > 0 {
		what += fmt.Sprintf(" and %d of %d commands' folders", len(t.RemovedFolders), folders)
	}
	removed := stages.FormatBytes(float64(t.RemovedBytes))
	left := stages.FormatBytes(float64(t.KeptBytes))
	fmt.Fprintf(a.stdout, "%s %s (%s) from %s, leaving %s.\n", verb, what, removed, folder, left)
	if t.InUse > 0 {
		fmt.Fprintf(a.stdout, "Running or submitted work uses %d of those that stay.\n", t.InUse)
	}
	a.printSection(strings.ToLower(verb), shortened(folderLines(t.RemovedFolders), maxRows))
	a.printSection("staying", shortened(folderLines(t.KeptFolders), maxRows))
}

func folderLines(folders []cache.WorkFolder) (lines []string) {
	for _, folder := range folders {
		what := "folder"
		if folder.Checkpoint {
			what = "checkpoint"
		}
		size := stages.FormatBytes(float64(folder.Bytes))
		stage := stageAt(folder.Stage, folder.Point)
		lines = append(lines, fmt.Sprintf("the %s of %s in %s, %s", what, stage, folder.Spec, size))
	}
	return lines
}
