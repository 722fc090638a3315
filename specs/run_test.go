package specs_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"testing"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/builtin"
)

// cacheDir is shared by the tests, so that MNIST is unpacked once.
var cacheDir string

func TestMain(m *testing.M) {
	var err error
	cacheDir, err = os.MkdirTemp("", "xp-specs-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cacheDir)
	m.Run()
}

// result is a finished run of a shipped spec.
type result struct {
	*runner.Outcome
	t *testing.T
}

// run runs a spec with overrides such as "size=8", and fails the test unless every stage ran and every expectation
// held.
func run(t *testing.T, spec string, overrides ...string) result {
	t.Helper()
	x, err := runner.Load(spec,
		runner.Options{Stages: builtin.Stages(), Set: overrides, Results: t.TempDir(), Cache: cacheDir})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := x.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range outcome.Failures {
		t.Error(failure, failure.Points)
	}
	if !outcome.OK() {
		t.FailNow()
	}
	return result{outcome, t}
}

// table reads a CSV file of the results folder, such as "search/tuples.csv" or "metrics.csv", as rows of cells by
// column.
func (r result) table(name string) []map[string]string {
	r.t.Helper()
	file, err := os.Open(filepath.Join(r.Folder, name))
	if err != nil {
		r.t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		r.t.Fatal(err)
	}
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = map[string]string{}
		for c, column := range records[0] {
			rows[i][column] = record[c]
		}
	}
	return rows
}

// number returns a finding, or a metric of the first point.
func (r result) number(name string) float64 {
	r.t.Helper()
	for _, values := range []stages.Labelled[any]{r.Point(0).Metrics, r.Findings} {
		value, _ := values.Get(name)
		if number, ok := stages.Number(value); ok {
			return number
		}
	}
	r.t.Fatalf("there is no metric or finding %s that is a number", name)
	return 0
}

func TestEverySpecChecks(t *testing.T) {
	paths, err := runner.Find(".")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]string{}
	for _, path := range paths {
		x, err := runner.Load(path, runner.Options{Stages: builtin.Stages()})
		if err != nil {
			t.Error(err)
			continue
		}
		if other, taken := names[x.Name()]; taken {
			t.Errorf("%s and %s are both called %s", other, path, x.Name())
		}
		names[x.Name()] = path
	}
}

func TestStarter(t *testing.T) {
	r := run(t, "starter/experiment.yaml", "size=500")
	if got := r.number("images"); got != 500 || r.table("metrics.csv")[0]["size"] != "500" {
		t.Errorf("the starter took %v images, not 500", got)
	}
}
