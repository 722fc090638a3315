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

func (a *app) tagCommand() *cobra.Command {
	var folder, note string
	var force, remove bool
	command := &cobra.Command{
		Use:     "tag VERSION TAG",
		Short:   "Name a version, so that NAME@TAG finds it",
		Example: "  xp tag training submitted -m 'the numbers of table 2'\n  xp show training@submitted",
		Args:    argumentCount(2, 2),
		RunE: func(_ *cobra.Command, arguments []string) error {
			version, err := runner.FindVersion(folder, arguments[0])
			if err != nil {
				return err
			}
			if remove {
				err = version.RemoveTag(arguments[1])
			} else {
				err = version.AddTag(runner.Tag{Name: arguments[1], Note: note}, force)
			}
			if err != nil {
				return err
			}
			return a.printTags(version)
		},
	}
	versionArguments(command, &folder)
	command.Flags().StringVarP(&note, "message", "m", "", "a `note` to keep with the tag")
	command.Flags().BoolVar(&force, "force", false, "move the tag if another version has it")
	command.Flags().BoolVarP(&remove, "delete", "d", false, "take the tag from the version")
	return command
}

func (a *app) printTags(version runner.Version) error {
	tags := version.Tags()
	if a.json {
		return a.printJSON(jsonObject{"version": version.Name, "tags": append([]runner.Tag{}, tags...)})
	}
	if len(tags) == 0 {
		fmt.Fprintln(a.stdout, version.Name, "has no tags")
	}
	for _, tag := range tags {
		fmt.Fprintln(a.stdout, version.Name, "has the tag", tagText(tag))
	}
	return nil
}

func tagText(tag runner.Tag) string {
	if tag.Note == "" {
		return oneLine(tag.Name)
	}
	return oneLine(tag.Name + ": " + tag.Note)
}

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
