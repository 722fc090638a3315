package tables

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
)

// scores returns a row for each model and seed. The seeds of every other model run backwards, so order cannot pair
// them.
func scores(models ...[]any) *stages.Table {
	var rows [][]any
	for m, values := range models {
		for i := range values {
			seed := i
			if m%2 == 1 {
				seed = len(values) - 1 - i
			}
			rows = append(rows, []any{string(rune('a' + m)), seed, values[seed]})
		}
	}
	return table("model seed acc", rows...)
}

func againstA(from *stages.Table, pairedBy ...string) compareIn {
	return compareIn{Table: from, By: []string{"model"}, Value: "acc", Baseline: "a", PairedBy: pairedBy}
}

func runCompare(t *testing.T, in compareIn) (*stages.Table, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	out, err := compare(t.Context(), stages.NewWork(1), in)
	return out.Table, err
}

// show writes some columns of a table, with a semicolon after each row.
func show(table *stages.Table, names string) string {
	var text strings.Builder
	for row := range table.Len() {
		for name := range strings.FieldsSeq(names) {
			cell := table.Row(row)[name]
			if value, isFloat := cell.(float64); isFloat {
				cell = fmt.Sprintf("%.9g", value)
			}
			fmt.Fprint(&text, " ", cell)
		}
		text.WriteString(";")
	}
	return strings.TrimSpace(text.String())
}

// The values are those of SciPy 1.10's ttest_ind with equal_var=False, and of its ttest_rel.
func TestCompareAgreesWithSciPy(t *testing.T) {
	base := []any{0.71, 0.74, 0.69, 0.77, 0.73}
	better := []any{0.78, 0.80, 0.74, 0.85, 0.79}
	noisy := []any{0.60, 0.81, 0.66, 0.90, 0.52}
	shifted := []any{0.7201, 0.7502, 0.7001, 0.7803, 0.7399}
	for _, c := range []struct {
		in   compareIn
		want [][4]float64 // difference, ci95, p and p_holm
	}{
		{againstA(scores(base, better, noisy, shifted)), [][4]float64{
			{0.064, 0.052077421533567834, 0.02238846636329717, 3 * 0.02238846636329717},
			{-0.03, 0.190713973073364, 0.691375031179013, 1},
			{0.01012, 0.0442924033470832, 0.6125696629527682, 1},
		}},
		{againstA(scores(base, better, noisy, shifted), "seed"), [][4]float64{
			{0.064, 0.014157147769822711, 0.00023185670275839348, 2 * 0.00023185670275839348},
			{-0.03, 0.16934039214108884, 0.6485828342025979, 0.6485828342025979},
			{0.01012, 0.00018416853329917822, 1.1071594564870193e-08, 3 * 1.1071594564870193e-08},
		}},
		{againstA(scores(base, []any{0.9, 0.95}, []any{1, 1, 1})), [][4]float64{
			{0.197, 0.15210522339926114, 0.033152277130216116, 0.033152277130216116},
			{0.272, 0.037661533766968874, 3.650435758986143e-05, 2 * 3.650435758986143e-05},
		}},
	} {
		out, err := runCompare(t, c.in)
		if err != nil {
			t.Fatal(err)
		}
		for group, want := range c.want {
			for i, name := range []string{"difference", "ci95", "p", "p_holm"} {
				if got := out.Row(group + 1)[name].(float64); !(math.Abs(got/want[i]-1) < 1e-7) {
					t.Errorf("paired by %v, group %d: %s is %v, want %v", c.in.PairedBy, group+1, name, got, want[i])
				}
			}
		}
	}
}

func TestCompareOfAwkwardGroups(t *testing.T) {
	nan := math.NaN()
	skipping := againstA(scores([]any{1, 2, 3}, []any{2, 4, nan}), "seed")
	skipping.SkipNaN = true
	twins := table("model seed acc",
		[]any{"a", 1, 1}, []any{"a", 1, 1}, []any{"a", 2, 2}, []any{"a", 2, 2}, []any{"b", 1, 2}, []any{"b", 2, 4},
	).WithRuns([]int{0, 0, 2, 2, 4, 5})
	const huge = 1 << 60
	for name, c := range map[string]struct {
		in   compareIn
		want string
	}{
		"one value": {againstA(scores([]any{1, 2}, []any{5})), "2 <nil> <nil>; 1 3.5 <nil>;"},
		"no value":  {againstA(scores([]any{1, 2}, []any{nil})), "2 <nil> <nil>; 0 <nil> <nil>;"},
		"no spread": {
			againstA(scores([]any{1, 1}, []any{2, 2}, []any{1, 1})),
			"2 <nil> <nil>; 2 1 0; 2 0 NaN;",
		},
		"NaN":               {againstA(scores([]any{1, 2}, []any{5, nan})), "2 <nil> <nil>; 2 NaN NaN;"},
		"an unpaired NaN":   {againstA(scores([]any{1, 2}, []any{2, 4, nan}), "seed"), "2 <nil> <nil>; 2 NaN NaN;"},
		"a skipped NaN":     {skipping, "3 <nil> <nil>; 2 1.5 0.204832765;"},
		"one run, twice":    {againstA(twins, "seed"), "2 <nil> <nil>; 2 1.5 0.204832765;"},
		"one run, unpaired": {againstA(twins), "2 <nil> <nil>; 2 1.5 0.349885593;"},
		"large integers": {
			againstA(scores([]any{huge + 1, huge + 2}, []any{huge + 2, huge + 4}), "seed"),
			"2 <nil> <nil>; 2 1.5 0.204832765;",
		},
	} {
		out, err := runCompare(t, c.in)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := show(out, "n difference p"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEachDatasetHasItsOwnBaseline(t *testing.T) {
	runs := table("data depth acc",
		[]any{"x", 2, 3}, []any{"x", nil, 1}, []any{"y", nil, 10}, []any{"y", 2, 15}, []any{"z", 2, 7})
	in := compareIn{Table: runs, By: []string{"data", "depth"}, Value: "acc", Baseline: map[string]any{"depth": nil}}
	out, err := runCompare(t, in)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := show(out, "data difference"), "x 2; x <nil>; y <nil>; y 5; z <nil>;"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCompareRefuses(t *testing.T) {
	for want, change := range map[string]func(*compareIn){
		"no row has model = c; the table has model = a; model = b": func(in *compareIn) {
			in.Baseline = "c"
		},
		"several rows have model = b, fold = 1": func(in *compareIn) {
			in.PairedBy = []string{"fold"}
		},
		"such as {fold: VALUE}": func(in *compareIn) {
			in.By = []string{"model", "fold"}
		},
		"not one of the by columns": func(in *compareIn) {
			in.Baseline = map[string]any{"fold": 1}
		},
		"cannot both make the groups": func(in *compareIn) {
			in.PairedBy = []string{"model"}
		},
		"needs a column of numbers": func(in *compareIn) {
			in.Value = "model"
		},
	} {
		in := againstA(table("model fold acc", []any{"a", 1, 1}, []any{"b", 1, 2}, []any{"b", 1, 3}))
		change(&in)
		if _, err := runCompare(t, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
