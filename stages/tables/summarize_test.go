package tables

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/slice"
)

func table(names string, rows ...[]any) *stages.Table {
	return stages.NewTable(strings.Fields(names), rows)
}

func TestSummarize(t *testing.T) {
	runs := table(
		"size best status",
		[]any{
			12,
			2,
			"ok",
		},
		[]any{8, 5, "ok"},
		[]any{12, 4, "ok"},
		[]any{10, nil, "failed"},
		[]any{12, nil, "failed"},
		[]any{12, 9, "ok"},
	)
	out, err := summarize(t.Context(), stages.NewWork(2), summarizeIn{Table: runs, By: []string{"size"}})
	if err != nil {
		t.Fatal(err)
	}
	names := strings.Fields("size n best_mean best_sd best_min best_max best_ci95")
	if got := out.Table.Names(); !slices.Equal(got, names) {
		t.Errorf("the columns are %v, not %v", got, names)
	}
	ci95 := out.Table.AllRows()[0][6].(float64)
	if math.Abs(ci95-8.9566859) > 1e-7 {
		t.Errorf("ci95 is %v", ci95)
	}
	want := [][]any{
		{12, 3, 5.0, math.Sqrt(13), 2, 9, ci95},
		{8, 1, 5.0, nil, 5, 5, nil},
		{10, 0, nil, nil, nil, nil, nil},
	}
	if !reflect.DeepEqual(out.Table.AllRows(), want) {
		t.Errorf("got %v, want %v", out.Table.AllRows(), want)
	}
}

func TestSummarizeSaysWhatItLeavesOutOrRenames(t *testing.T) {
	runs := table("n loss seed", []any{5, 1.5, 1}, []any{5, math.NaN(), 2}, []any{5, math.NaN(), 3})
	w := stages.NewWork(1)
	out, err := summarize(
		t.Context(),
		w,
		summarizeIn{Table: runs, By: []string{"n"}, Columns: []string{"loss"}, SkipNaN: true},
	)
	if err != nil {
		t.Fatal(err)
	}
	want := stages.Row{
		"n":         5,
		"n_":        1,
		"loss_mean": 1.5,
		"loss_sd":   nil,
		"loss_min":  1.5,
		"loss_max":  1.5,
		"loss_ci95": nil,
	}
	if got := out.Table.Row(0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if notes := w.Notes(); len(notes) != 2 || !strings.Contains(notes[1], "n_") ||
		!strings.Contains(notes[0], "loss: 2") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestSummarizeOfNoRowsHasColumnsAlone(t *testing.T) {
	out, err := summarize(t.Context(), stages.NewWork(1), summarizeIn{Table: table("a")})
	if err != nil || len(out.Table.AllRows()) != 0 || len(out.Table.Columns) != 6 {
		t.Errorf("got %v, %v", out.Table, err)
	}
}

func TestSummarizeRefusesBadColumns(t *testing.T) {
	runs := table("size status", []any{1, "ok"})
	for want, in := range map[string]summarizeIn{
		`did you mean "size"?`:      {Table: runs, By: []string{"szie"}},
		"twice":                     {Table: runs, By: []string{"size", "size"}},
		"needs a column of numbers": {Table: runs, Columns: []string{"status"}},
	} {
		if _, err := summarize(t.Context(), stages.NewWork(1), in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func summaryOf(t *testing.T, in summarizeIn) *stages.Table {
	out, err := summarize(t.Context(), stages.NewWork(2), in)
	if err != nil {
		t.Fatal(err)
	}
	return out.Table
}

func TestSummarizeOfAwkwardNumbers(t *testing.T) {
	const huge = 1 << 60
	for want, values := range map[string][]any{
		"3 NaN NaN NaN NaN;":   {0.1, math.NaN(), 0.2, nil},
		"2 +Inf NaN 0.1 +Inf;": {0.1, math.Inf(1)},
		"3 1.1529215e+18 1 1152921504606846977 1152921504606846979;": {huge + 2, huge + 3, huge + 1},
	} {
		got := show(
			summaryOf(t, summarizeIn{Table: scores(values), Columns: []string{"acc"}}),
			"n acc_mean acc_sd acc_min acc_max",
		)
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNIsTheFewestValuesOfWhatWasMeasured(t *testing.T) {
	runs := table("depth a b", []any{nil, 1, 1}, []any{nil, 2, nil}, []any{nil, 3, 3}).WithParameters(1)
	if got := show(summaryOf(t, summarizeIn{Table: runs}), "n"); got != "2;" {
		t.Errorf("n is %s", got)
	}
}

func TestPointsOfOneRunCountOnceAlsoInASummaryOfASummary(t *testing.T) {
	runs := table("model gamma acc",
		[]any{"linear", 1, 4}, []any{"linear", 1, 6}, []any{"linear", 2, 4}, []any{"linear", 2, 6},
		[]any{"svm", 1, 7}, []any{"svm", 2, 7},
	).WithRuns([]int{0, 1, 0, 1, 4, 5})
	got := show(summaryOf(t, summarizeIn{Table: runs, By: []string{"model"}}), "n acc_sd")
	if got != "2 1.41421356; 2 0;" {
		t.Errorf("by model: %s", got)
	}
	first := summaryOf(t, summarizeIn{Table: runs, By: []string{"model", "gamma"}})
	if got := show(first, "n"); got != "2; 2; 1; 1;" {
		t.Errorf("by model and gamma: %s", got)
	}
	second := summaryOf(t, summarizeIn{Table: first, By: []string{"model"}, Columns: []string{"acc_mean"}})
	if got := show(second, "n"); got != "1; 2;" {
		t.Errorf("of the summary: %s", got)
	}
}

func TestASummaryThatCannotFitIsRefused(t *testing.T) {
	steps := stages.TableOf([]string{"step"}, []*stages.Cells{stages.CellsOf(slice.UpTo(200_000))})
	w := stages.WorkFor(&driver.Provisions{Grant: driver.NewFixedGrant(1, 4<<20)})
	_, err := summarize(t.Context(), w, summarizeIn{Table: steps, By: []string{"step"}})
	if err == nil || !strings.Contains(err.Error(), "of memory") {
		t.Errorf("got %v", err)
	}
}

func TestGroupsThatLoseRowsToEmptyCellsAreNoted(t *testing.T) {
	runs := table("k loss", []any{1, 0.5}, []any{1, 0.6}, []any{2, 0.25}, []any{2, nil}, []any{2, nil})
	runs.WithRuns([]int{1, 2, 3, 4, 4}) // as a sweep has it for the points that failed
	summarizing, comparing := stages.NewWork(1), stages.NewWork(1)
	if _, err := summarize(t.Context(), summarizing, summarizeIn{Table: runs, By: []string{"k"}}); err != nil {
		t.Fatal(err)
	}
	_, err := compare(t.Context(), comparing, compareIn{Table: runs, By: []string{"k"}, Value: "loss", Baseline: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range []*stages.Work{summarizing, comparing} {
		notes := strings.Join(w.Notes(), "\n")
		if !strings.Contains(notes, "loss is empty in 2 rows of 1 group, first at k = 2") {
			t.Errorf("the notes are %q", notes)
		}
	}
}
