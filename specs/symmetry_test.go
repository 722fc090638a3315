package specs_test

import (
	"slices"
	"testing"
)

func TestThreePixels(t *testing.T) {
	var ranked []string
	for _, row := range run(t, "symmetry/three-pixels.yaml").table("ranking/symmetries.csv") {
		ranked = append(ranked, row["permutation"])
	}
	if want := []string{"1 2 3", "3 2 1", "1 3 2", "2 3 1", "3 1 2", "2 1 3"}; !slices.Equal(ranked, want) {
		t.Errorf("got %q, want %q", ranked, want)
	}
}

func TestSquareSymmetries(t *testing.T) {
	r := run(t, "symmetry/square.yaml")
	var names []string
	for _, row := range r.table("ranking/symmetries.csv")[:9] {
		names = append(names, row["name"])
	}
	want := []string{
		"identity",
		"rotate 180",
		"transpose",
		"anti-transpose",
		"flip up-down",
		"flip left-right",
		"rotate 270",
		"rotate 90",
		"",
	}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	if windows, offsets := r.number("window_count"), len(r.table("translation/shifts.csv")); windows != 6_760_000 ||
		offsets != 25*25 {
		t.Errorf("got %v windows and %d offsets", windows, offsets)
	}
}
