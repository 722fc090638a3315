package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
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
