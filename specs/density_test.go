package specs_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestDensityPriors(t *testing.T) {
	r := run(t, "density/priors.yaml")
	for _, point := range r.table("metrics.csv") {
		folder := "points/prior=" + point["prior"]
		history := r.table(folder + "/model/history.csv")
		if last := history[len(history)-1]["log_likelihood"]; last != point["log_likelihood"] {
			t.Errorf("%s: the history ends at %s, but L is %s", folder, last, point["log_likelihood"])
		}

		previous := -1e9
		for _, row := range r.table(folder + "/ascent/history.csv") {
			logLikelihood, err := strconv.ParseFloat(row["log_likelihood"], 64)
			if err != nil || logLikelihood <= previous {
				t.Fatalf("%s: gradient ascent went from %v to %s at step %s", folder, previous, row["log_likelihood"], row["step"])
			}
			previous = logLikelihood
		}

		for _, stage := range []string{"figure", "growth"} {
			if _, err := os.Stat(filepath.Join(r.Folder, folder, stage, "figure.png")); err != nil {
				t.Error(err)
			}
		}
	}
}
