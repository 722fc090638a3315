package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/machine"
)

func (a *app) removeCommand() *cobra.Command {
	var folder string
	var force bool
	command := &cobra.Command{
		Use:     "rm VERSION...",
		Short:   "Delete versions",
		Long:    "Rm deletes versions, but none that is tagged or published. Their numbers are never used again.",
		Example: "  xp rm training@v2 training@v3",
		Args:    argumentCount(1, anyNumber),
		RunE: func(command *cobra.Command, references []string) error {
			return a.remove(command.Context(), folder, references, force)
		},
	}
	versionArguments(command, &folder)
	command.Flags().BoolVar(&force, "force", false, "delete tagged and published versions too")
	return command
}

func (a *app) remove(ctx context.Context, folder string, references []string, force bool) error {
	var versions []runner.Version
	var names []string
	for _, reference := range references {
		version, err := runner.FindVersion(folder, reference)
		if err != nil {
			return err
		}
		// Elsewhere NAME, and NAME@ too, is the latest version. Here it might be taken for all of them.
		_, which, _ := strings.Cut(reference, "@")
		if which == "" && filepath.Base(reference) != filepath.Base(version.Folder) {
			return badCall("say which version of %s is to go, such as %s", reference, version.Name)
		}
		isSame := func(other runner.Version) bool { return machine.SameFile(other.Folder, version.Folder) }
		if !slices.ContainsFunc(versions, isSame) {
			versions = append(versions, version)
			names = append(names, version.Name)
		}
	}
	if err := runner.Remove(ctx, versions, force); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(jsonObject{"removed": names})
	}
	for _, name := range names {
		fmt.Fprintln(a.stdout, "removed", name)
	}
	return nil
}
