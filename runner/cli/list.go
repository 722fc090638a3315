package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/results"
)

// versionArguments sets a command up to take the names of versions.
func versionArguments(command *cobra.Command, folder *string) {
	resultsFlag(command, folder)
	command.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return results.Names(*folder), cobra.ShellCompDirectiveNoFileComp
	}
}

// versionCount refuses more than so many names of versions, or none.
func versionCount(most int) cobra.PositionalArgs {
	return func(command *cobra.Command, names []string) error {
		if len(names) == 0 || len(names) > most {
			return fmt.Errorf("write `%s %s`; `%[1]s list` shows the names", command.Root().Name(), command.Use)
		}
		return nil
	}
}

func (a *app) listCommand() *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   "list [NAME...]",
		Short: "List past versions, of all specs or of some",
		RunE:  func(_ *cobra.Command, names []string) error { return a.list(folder, names) },
	}
	versionArguments(command, &folder)
	return command
}

// listed is one version in list --json.
type listed struct {
	Version string `json:"version"`
	Results string `json:"results"`
	Error   string `json:"error,omitempty"`
	*results.Header
}

func (a *app) list(folder string, names []string) error {
	found, err := runner.Versions(folder, names...)
	if err != nil {
		return err
	}
	versions := []listed{}
	for _, version := range found {
		entry := listed{Version: version.Name, Results: version.Folder}
		if entry.Header, err = results.Version(version.Folder).Header(); err != nil {
			entry.Error = err.Error()
		}
		versions = append(versions, entry)
	}
	if a.json {
		return a.printJSON(map[string]any{"versions": versions})
	}
	if len(versions) == 0 {
		fmt.Fprintf(a.stdout, "There are no results in %s yet.\n", folder)
		return nil
	}
	rows := [][]string{{"version", "created", "status", "points", "commit", "overrides"}}
	for _, v := range versions {
		if v.Header == nil {
			rows = append(rows, []string{v.Version, "", "", "", "", oneLine(v.Error)})
			continue
		}
		rows = append(rows, []string{v.Version, created(v.Header), string(v.Status), fmt.Sprint(v.PointCount), commit(v.Git), oneLine(strings.Join(v.Overrides, " "))})
	}
	a.printTable(rows)
	return nil
}

func created(header *results.Header) string { return header.Created.Local().Format("2006-01-02 15:04") }

func commit(git *results.Git) string {
	switch {
	case git == nil:
		return "-"
	case git.Dirty:
		return fmt.Sprintf("%.7s+dirty", oneLine(git.Commit))
	}
	return fmt.Sprintf("%.7s", oneLine(git.Commit))
}
