package specs_test

import (
	"os/exec"
	"slices"
	"testing"
)

func TestSelectionExample(t *testing.T) {
	if exec.Command("python3", "-c", "import sklearn").Run() != nil {
		t.Skip("the example needs python3 with scikit-learn")
	}
	r := run(t, "examples/selection/selection.yaml")
	var chosen []string
	for _, row := range r.table("summary/best/table.csv") {
		chosen = append(chosen, row["hp"])
	}
	slices.Sort(chosen)
	if len(chosen) != 2 || chosen[0] == `{"C":0.1}` || chosen[1] != `{"max_depth":12}` {
		t.Errorf("the best settings are %v", chosen)
	}
	if svm, forest := r.number("svm_test"), r.number("forest_test"); svm < 0.97 || forest < 0.94 {
		t.Errorf("the test accuracies are %v and %v", svm, forest)
	}
}

func TestHalvingExample(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the example needs python3")
	}
	r := run(t, "examples/halving/halving.yaml")
	const trainings, selections = 16 + 8 + 4 + 2, 4
	if r.Ran+r.Cached != trainings+selections || r.number("loss") > r.number("first_loss")/10 {
		t.Errorf("%d stages took the loss from %v to %v", r.Ran+r.Cached, r.number("first_loss"), r.number("loss"))
	}
}

func TestCategorizeTune(t *testing.T) {
	r := run(t, "categorize/tune.yaml", "trials=8", "train_images=500", "held_out_images=500")
	if accuracy := r.number("fresh_accuracy"); r.PointCount != 8 || accuracy < 0.9 {
		t.Errorf("%d points led to an accuracy of %v", r.PointCount, accuracy)
	}
}
