package tables

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
)

func table(names string, rows ...[]any) *stages.Table {
	return stages.NewTable(strings.Fields(names), rows)
}

func TestSummarize(t *testing.T) {
	runs := table("size best status",
		[]any{12, 2, "ok"}, []any{8, 5, "ok"}, []any{12, 4, "ok"}, []any{10, nil, "failed"}, []any{12, nil, "failed"}, []any{12, 9, "ok"})
	out, err := summarize(t.Context(), stages.NewWork(2), summarizeIn{Table: runs, By: []string{"size"}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := out.Table.Names(), strings.Fields("size n best_mean best_sd best_min best_max best_ci95"); !slices.Equal(got, want) {
		t.Errorf("the columns are %v, want %v", got, want)
	}
	ci95 := out.Table.AllRows()[0][6].(float64)
	if math.Abs(ci95-8.9566859) > 1e-7 {
		t.Errorf("ci95 is %v", ci95)
	}
	want := [][]any{{12, 4, 5.0, math.Sqrt(13), 2, 9, ci95}, {8, 1, 5.0, nil, 5, 5, nil}, {10, 1, nil, nil, nil, nil, nil}}
	if !reflect.DeepEqual(out.Table.AllRows(), want) {
		t.Errorf("got %v, want %v", out.Table.AllRows(), want)
	}
}

func TestSummarizeSaysWhatItLeavesOutOrRenames(t *testing.T) {
	runs := table("n loss seed", []any{5, 1.5, 1}, []any{5, math.NaN(), 2}, []any{5, math.Inf(1), 3})
	w := stages.NewWork(1)
	out, err := summarize(t.Context(), w, summarizeIn{Table: runs, By: []string{"n"}, Columns: []string{"loss"}})
	if err != nil {
		t.Fatal(err)
	}
	want := stages.Row{"n": 5, "n_": 3, "loss_mean": 1.5, "loss_sd": nil, "loss_min": 1.5, "loss_max": 1.5, "loss_ci95": nil}
	if got := out.Table.Row(0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if notes := w.Notes(); len(notes) != 2 || !strings.Contains(notes[0], "n_") || !strings.Contains(notes[1], "loss: 2 of 3") {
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
