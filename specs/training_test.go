package specs_test

import (
	"os/exec"
	"testing"
)

func TestTrainingExample(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the example needs python3")
	}
	r := run(t, "examples/training/training.yaml")
	rates := r.table("summary/by_rate/table.csv")
	if best := r.number("best_rate"); best != 0.1 || len(rates) != 4 || rates[0]["n"] != "5" {
		t.Errorf("the best rate is %v, of %v", best, rates)
	}
}
