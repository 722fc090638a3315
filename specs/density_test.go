package specs_test

import (
	"os"
	"path/filepath"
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

		// Every step climbs, until Laplace's codes begin to cross the corner of |z|. From then on every hundred do.
		climb := r.numbers(folder+"/ascent/history.csv", "log_likelihood")
		for step := 1; step < len(climb); step++ {
			earlier := step - 1
			if point["prior"] == "laplace" && step > 1000 {
				earlier = step - 100
			}
			if climb[step] <= climb[earlier] {
				t.Fatalf("%s: gradient ascent went from %v at step %d to %v at step %d", folder, climb[earlier],
					earlier, climb[step], step)
			}
		}

		for _, stage := range []string{"figure", "growth"} {
			if _, err := os.Stat(filepath.Join(r.Folder, folder, stage, "figure.png")); err != nil {
				t.Error(err)
			}
		}
	}
}
