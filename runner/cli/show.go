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
			version, err := findVersion(folder, names[0])
			if err != nil {
				return err
			}
			if open {
				if err := openInBrowser(version.Path(results.ReportFile)); err != nil || !a.json {
					return err
				}
			}
			return a.show(version)
		},
	}
	versionArguments(command, &folder)
	command.Flags().BoolVar(&open, "open", false, "open the report in a browser (BROWSER, or the system's)")
	return command
}

func (a *app) show(version results.Version) error {
	m, err := version.Manifest()
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			listed
			Points  []*results.Point `json:"points"`
			Summary *results.Point   `json:"summary,omitempty"`
		}{listed{Version: version.Name(), Results: string(version), Header: &m.Header}, m.Points, m.Summary})
	}
	fmt.Fprintf(a.stdout, "%s: %s\n", version.Name(), oneLine(cmp.Or(m.Title, m.Name)))
	fmt.Fprintf(a.stdout, "%s, %s, created %s, commit %s\n", m.Status, stages.Counted(len(m.Points), "point"), created(&m.Header), commit(m.Git))
	var params, problems []string
	for _, param := range m.SharedParams() {
		params = append(params, param.Label+"="+showCell(param.Value))
	}
	if params != nil {
		fmt.Fprintln(a.stdout, "parameters:", strings.Join(params, " "))
	}
	for _, note := range m.Notes() {
		problems = append(problems, "note: "+note)
	}
	for _, point := range m.AllPoints() {
		where := strings.TrimSuffix(" at "+point.Label, " at ")
		for _, message := range point.Errors {
			problems = append(problems, "failed"+where+": "+message)
		}
		for _, expectation := range point.Expectations {
			if expectation.Verdict == results.NotMet {
				problems = append(problems, fmt.Sprintf("unmet%s: %s (%s)", where, expectation.Text, expectation.Detail))
			}
		}
	}
	for _, problem := range shortened(problems, maxFailures) {
		fmt.Fprintln(a.stdout, oneLine(problem))
	}
	a.printMetrics(m)
	fmt.Fprintln(a.stdout, version)
	return nil
}

func openInBrowser(path string) error {
	path, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return err
	}
	opener := cmp.Or(os.Getenv("BROWSER"), map[string]string{"darwin": "open", "windows": "explorer"}[runtime.GOOS], "xdg-open")
	if err := exec.Command(opener, path).Start(); err != nil {
		return fmt.Errorf("cannot start %s; open %s yourself, or set BROWSER", opener, path)
	}
	return nil
}
