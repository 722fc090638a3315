package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/eval"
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
		Short: "List past versions with their findings, tags and overrides",
		RunE:  func(_ *cobra.Command, names []string) error { return a.list(folder, names) },
	}
	versionArguments(command, &folder)
	return command
}

// listed is one version in list --json.
type listed struct {
	Version string       `json:"version"`
	Results string       `json:"results"`
	Tags    []runner.Tag `json:"tags,omitempty"`
	Error   string       `json:"error,omitempty"`
	*results.Header
}

func (a *app) list(folder string, names []string) error {
	found, err := runner.Versions(folder, names...)
	if err != nil {
		return err
	}
	versions := []listed{}
	for _, version := range found {
		entry := listed{Version: version.Name, Results: version.Folder, Tags: version.Tags()}
		entry.Header, err = results.Version(version.Folder).HeaderWithHeadline()
		if err != nil {
			entry.Error = err.Error()
		}
		versions = append(versions, entry)
	}
	if a.json {
		return a.printJSON(jsonObject{"versions": versions})
	}
	if len(versions) == 0 {
		fmt.Fprintf(a.stdout, "There are no results in %s yet.\n", folder)
		return nil
	}
	rows := [][]string{{"version", "created", "status", "points", "commit", "tags", "overrides", "results"}}
	for _, version := range versions {
		rows = append(rows, version.row())
	}
	a.printTable(withoutEmptyColumns(rows))
	return nil
}

func (v listed) row() []string {
	var tags, headline []string
	for _, tag := range v.Tags {
		tags = append(tags, oneLine(tag.Name))
	}
	if v.Header == nil {
		return []string{v.Version, "", "", "", "", strings.Join(tags, " "), "", oneLine(v.Error)}
	}
	const (
		digits       = 5
		longestValue = 30
		maxValues    = 4
	)
	for _, pair := range v.Headline {
		if number, isFloat := pair.Value.(float64); isFloat {
			pair.Value = eval.Rounded(number, digits)
		}
		headline = append(headline, oneLine(pair.Label)+"="+cutTo(showCell(pair.Value), longestValue))
	}
	return []string{
		v.Version,
		created(v.Header),
		string(v.Status),
		fmt.Sprint(v.PointCount),
		commit(v.Git),
		strings.Join(tags, " "),
		oneLine(strings.Join(v.Overrides, " ")),
		strings.Join(shortened(headline, maxValues), " "),
	}
}

// withoutEmptyColumns drops the columns that have nothing but their heading, which is in the first row.
func withoutEmptyColumns(rows [][]string) [][]string {
	for column := len(rows[0]) - 1; column >= 0; column-- {
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	return rows
}

func created(header *results.Header) string { return header.Created.Local().Format(minuteLayout) }

func commit(git *results.Git) string {
	switch {
	case git == nil:
		return "-"
	case git.Dirty:
		return fmt.Sprintf("%.7s+dirty", oneLine(git.Commit))
	}
	return fmt.Sprintf("%.7s", oneLine(git.Commit))
}
