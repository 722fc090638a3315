package report

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestColumnsLineUp(t *testing.T) {
	for _, c := range []struct {
		cells []any
		want  []string
	}{
		{[]any{0.004, 0.5, 2}, []string{"0.004", "0.500", "2.000"}},
		{[]any{0.99999996, 1.0 / 3, 1.0}, []string{"0.99999996", "0.33333", "1.00000"}},
		{[]any{0.1 + 0.2, nil, math.NaN()}, []string{"0.3", "", "NaN"}},
		{[]any{1e-12, 1234.5678}, []string{"1e-12", "1234.57"}},
		{[]any{1<<60 + 1, 1}, []string{"1152921504606846977", "1"}},
	} {
		seen := newColumn("x", 0)
		for _, cell := range c.cells {
			seen.add(cell)
		}
		for i, cell := range c.cells {
			if got := seen.format().show(cell).Text; got != c.want[i] {
				t.Errorf("among %v, %v is shown as %q, not %q", c.cells, cell, got, c.want[i])
			}
		}
	}
}

func TestRoundingLosesNothingAndMakesNothingWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := float64(rapid.IntRange(-3, 3).Draw(t, "whole")) + rapid.Float64Range(-1, 1).Draw(t, "part")
		got := round(x, rapid.SampledFrom([]byte("fg")).Draw(t, "verb"), rapid.IntRange(1, 8).Draw(t, "precision"))
		short, _ := strconv.ParseFloat(got.Text, 64)
		full, _ := strconv.ParseFloat(got.Full, 64)
		if short != x && (full != x || short == math.Trunc(short)) {
			t.Fatalf("%v is shown as %+v", x, got)
		}
	})
}
