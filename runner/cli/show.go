package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

func (a *app) showCommand() *cobra.Command {
	var folder string
	var open bool
	command := &cobra.Command{
		Use:     "show NAME[@VERSION]",
		Short:   "Print one version's metrics, or open its report",
		Example: "  xp show square-regions\n  xp show square-regions@v2 --open",
		Args:    versionCount(1),
		RunE: func(_ *cobra.Command, names []string) error {
			version, err := runner.FindVersion(folder, names[0])
			if err != nil {
				return err
			}
			if open {
				if err := openInBrowser(filepath.Join(version.Folder, results.ReportFile)); err != nil {
					return err
				}
				if !a.json {
					return nil
				}
			}
			return a.show(version)
		},
	}
	versionArguments(command, &folder)
	command.Flags().BoolVar(&open, "open", false, "open the report in a browser (BROWSER, or the system's)")
	return command
}

func (a *app) show(version runner.Version) error {
	if a.json {
		return a.showJSON(version)
	}
	header, err := results.Version(version.Folder).Header()
	if err != nil {
		return err
	}
	r, err := runner.OpenVersion(version)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%s: %s\n", version.Name, oneLine(cmp.Or(r.Title, r.Name)))
	points := stages.Counted(r.PointCount, "point")
	fmt.Fprintf(a.stdout, "%s, %s, created %s, commit %s\n", r.Status, points, created(header), commit(header.Git))
	for _, tag := range version.Tags() {
		fmt.Fprintln(a.stdout, "tag", tagText(tag))
	}
	var params []string
	for _, param := range r.SharedParams() {
		params = append(params, param.Label+"="+showParam(param.Value))
	}
	if params != nil {
		fmt.Fprintln(a.stdout, "parameters:", strings.Join(params, " "))
	}
	for _, problem := range shortened(problemsOf(r), maxFailures) {
		fmt.Fprintln(a.stdout, oneLine(problem))
	}
	a.printMetrics(r, nil)
	fmt.Fprintln(a.stdout, version.Folder)
	return nil
}

func problemsOf(r *runner.Results) (problems []string) {
	for _, note := range r.Notes {
		problems = append(problems, "note: "+note)
	}
	if r.OK() {
		return problems
	}
	add := func(point runner.Point) {
		for _, message := range point.Errors {
			problems = append(problems, stageAt("failed", point.Label)+": "+message)
		}
		for _, expectation := range point.Unmet {
			problems = append(problems, stageAt("unmet", point.Label)+": "+expectation)
		}
	}
	for point := range r.Points() {
		add(point)
	}
	if summary, found := r.Summary(); found {
		add(summary)
	}
	return problems
}

func (a *app) showJSON(version runner.Version) error {
	m, err := results.Version(version.Folder).Manifest()
	if err != nil {
		return err
	}
	shown := struct {
		listed
		Points  []any `json:"points"`
		Summary any   `json:"summary,omitempty"`
	}{listed: listed{Version: version.Name, Results: version.Folder, Tags: version.Tags(), Header: &m.Header}}
	for point := range m.Points() {
		shown.Points = append(shown.Points, results.PointJSON(point))
	}
	if m.Summary != nil {
		shown.Summary = results.PointJSON(m.Summary)
	}
	return a.printJSON(shown)
}

func openInBrowser(path string) error {
	path, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return err
	}
	opener := cmp.Or(os.Getenv("BROWSER"), systemOpener())
	if err := exec.Command(opener, path).Start(); err != nil {
		return fmt.Errorf("cannot start %s; open %s yourself, or set BROWSER", opener, path)
	}
	return nil
}

func systemOpener() string {
	switch runtime.GOOS {
	case "darwin":
		return "open"
	case "windows":
		return "explorer"
	}
	return "xdg-open"
}
