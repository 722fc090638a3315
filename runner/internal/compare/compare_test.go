package compare

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

func TestReasonsNameEachFactThatChanged(t *testing.T) {
	run := func(beam any, text, content string) *results.Computation {
		r := &results.Computation{Use: "tuples"}
		r.Settings.Add("beam", beam)
		r.Settings.Add("same", []any{1})
		r.Settings.Add("run", strings.Repeat(text, 50))
		r.Params.Add("word", text)
		r.Inputs.Add("images", digest.Sum([]byte("images"+content)))
		r.Inputs.Add("files[0]", digest.Sum([]byte(content)))
		r.Identity.Add(results.BinaryFact, content)
		return r
	}
	before, after := run(10, "a", "old"), run(20, "a b", "new")
	after.Settings.Add("seed", 1)
	after.Inputs.Add("labels", digest.Sum(nil))
	got := Reasons(before, after, []results.Path{{Written: "fit.py", Hash: digest.Sum([]byte("new"))}})
	want := []string{
		"beam 10 → 20", "run changed", "seed (none) → 1", `word a → "a b"`,
		"the input images changed", "fit.py changed", "labels added", "xp itself changed",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got := Reasons(before, run(10, "a", "old"), nil); got != nil {
		t.Errorf("equal runs differ in %q", got)
	}
}

func TestTablesDifferByRowsWhereverTheyStand(t *testing.T) {
	got := diffTables([][]string{{"x"}, {"1"}, {"2"}, {"2"}, {"3"}}, [][]string{{"x"}, {"0"}, {"1"}, {"2"}, {"3"}})
	want := &diff.Table{
		Columns:      []string{"x"},
		RemovedCount: 1,
		Removed:      []diff.Row{{Index: 2, Cells: []string{"2"}}},
		AddedCount:   1,
		Added:        []diff.Row{{Index: 0, Cells: []string{"0"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestChangeShowsTheDigitsThatItNeeds(t *testing.T) {
	cases := map[float64]string{
		27.750000000000004:  "x 0.3 → 27.75",
		0.30000000000000004: "x 0.3 → 0.30000000000000004",
	}
	for after, want := range cases {
		if got := (diff.Change{Name: "x", Before: 0.3, After: after}).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
