package publish_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/publish"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

type oneOut struct {
	Number int `xp:"number"`
}

var one = stages.Define("one", "Gives 1.", func(context.Context, *stages.Work, struct{}) (oneOut, error) {
	return oneOut{Number: 1}, nil
})

func TestOnlyThePublishedVersionHasARecord(t *testing.T) {
	t.Chdir(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	load := func(n int, resultsFolder string) *runner.Experiment {
		const spec = "params: {n: %d}\nstages: {a: {use: one}}\npublish: {n.json: params}"
		must(os.WriteFile("spec.yaml", fmt.Appendf(nil, spec, n), 0o666))
		options := runner.Options{Stages: []*stages.Kind{one}, Results: resultsFolder, Cache: "cache", Documents: true}
		x, err := runner.Load("spec.yaml", options)
		must(err)
		return x
	}
	_, err := runner.Publish(t.Context(), []*runner.Experiment{load(1, "results")}, runner.PublishOptions{})
	must(err)
	for _, resultsFolder := range []string{"results", "elsewhere"} {
		_, err = load(2, resultsFolder).Run(t.Context())
		must(err)
	}

	for version, want := range map[string]string{
		"results/spec/v0001":   "spec.published.json",
		"results/spec/v0002":   "",
		"elsewhere/spec/v0001": "", // it has the published one's name
	} {
		if got := publish.RecordOf(results.Version(filepath.FromSlash(version))); got != want {
			t.Errorf("the record of %s is %q, not %q", version, got, want)
		}
	}
}
