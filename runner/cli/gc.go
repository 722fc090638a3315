package cli

import (
	"fmt"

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
		Use:     "gc",
		Short:   "Trim the cache by age or size",
		Long:    "Gc removes the cache's entries that were used longest ago. It spares what running or submitted work needs,\nand never touches results.",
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

func (a *app) gc(folder, age, size string, dryRun bool) (err error) {
	limits := cache.Limits{Size: -1, DryRun: dryRun}
	if limits.Age, err = driver.ParseTime(age); err != nil {
		return badCall("--max-age: %v", err)
	}
	if size != "" {
		if limits.Size, err = machine.ParseBytes(size); err != nil {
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
	verb := map[bool]string{false: "Removed", true: "Would remove"}[dryRun]
	fmt.Fprintf(a.stdout, "%s %d of %d entries (%s) from %s, leaving %s.\n", verb, t.Removed, t.Removed+t.Kept,
		stages.FormatBytes(float64(t.RemovedBytes)), c.Dir, stages.FormatBytes(float64(t.KeptBytes)))
	if t.InUse > 0 {
		fmt.Fprintf(a.stdout, "Running or submitted work uses %d of those that stay.\n", t.InUse)
	}
	return nil
}
