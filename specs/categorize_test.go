package specs_test

import (
	"slices"
	"testing"
)

func TestPublishedCategories(t *testing.T) {
	var counts []string
	for _, row := range run(t, "categorize/thresholds.yaml").table("metrics.csv") {
		counts = append(counts, row["categories"])
	}
	if want := []string{"18", "58", "103", "205", "1238"}; !slices.Equal(counts, want) {
		t.Errorf("got %v categories, want %v", counts, want)
	}
}

func TestPublishedPhi(t *testing.T) {
	if r := run(t, "categorize/phi.yaml"); r.number("row_error") > 1 {
		t.Errorf("row 15 is up to %v grey levels from the published one", r.number("row_error"))
	}
}

// On small samples, each open question still shows its clearest difference.
func TestOpenQuestionsInSmall(t *testing.T) {
	for _, c := range []struct {
		spec            string
		set             []string
		larger, smaller string
	}{
		{"more-images", []string{"images=[100,1000]"}, "categories_1000", "categories_100"},
		{"windows", []string{"size=[7,10]", "threshold=0.5"}, "best_accuracy", "published_accuracy"},
		{"phi-against-blur", []string{"method=similar"}, "blur_similar", "phi_similar"},
		{"ingredients", []string{"step=[counts,refits]"}, "with_everything", "counts_alone"},
		{"second-layer", nil, "one_layer", "two_layers"},
	} {
		t.Run(c.spec, func(t *testing.T) {
			r := run(
				t,
				"categorize/"+c.spec+".yaml",
				append(c.set, "seed=1", "train_images=300", "held_out_images=400")...)
			if larger, smaller := r.number(c.larger), r.number(c.smaller); larger <= smaller || smaller < 0.5 {
				t.Errorf("%s is %v, and %s is %v", c.larger, larger, c.smaller, smaller)
			}
		})
	}
}

func TestClassifyInSmall(t *testing.T) {
	r := run(t, "categorize/classify.yaml", "train.take=500", "test.take=200", "refits=0")
	if r.number("tested_on") != 200 || r.number("accuracy") < 0.9 {
		t.Errorf("of %v test images, the share %v is right", r.number("tested_on"), r.number("accuracy"))
	}
}
