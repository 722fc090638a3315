package publish

import (
	"bytes"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// readBack saves a table as a version does, and reads it again.
func readBack(t rapid.TB, folder string, table *stages.Table, columns []stages.Column) *stages.Table {
	saved := savedValues{version: results.Version(folder), swept: []string{"seed"}}
	var text bytes.Buffer
	if err := table.WriteSpreadsheet(&text); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(saved.version.Path("table.csv"), text.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	value, err := saved.table(results.File{Path: "table.csv", Columns: columns})
	if err != nil {
		t.Fatal(err)
	}
	return value.(*stages.Table)
}

func TestASavedTableIsPublishedAsTheTableIs(t *testing.T) {
	folder := t.TempDir()
	kinds := [][]any{
		{nil, 0, -7, 1 << 60},
		{nil, 1.0, 0.1 + 0.2, -1e-300, 1e21, 3, math.NaN(), math.Inf(-1)},
		{nil, true, false},
		{nil, "007", "1.5", "true", "=1+1", " -x", "-1", "it's", "'quoted'", "a,\"b\"\nc"},
	}
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"=a", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "columns")]
		rows := make([][]any, rapid.IntRange(0, 4).Draw(t, "rows"))
		for range names {
			cells := rapid.SampledFrom(rapid.SampledFrom(kinds).Draw(t, "kind"))
			for y := range rows {
				rows[y] = append(rows[y], cells.Draw(t, "cell"))
			}
		}
		table := stages.NewTable(names, rows)
		back := readBack(t, folder, table, table.Columns)
		for _, f := range []form{jsonForm, texForm, csvForm} {
			r := &request{form: f, format: &format{flags: ".2", verb: "f"}}
			want, wantErr := r.text(table, 1)
			got, gotErr := r.text(back, 1)
			if wantErr != nil || gotErr != nil || !bytes.Equal(got, want) {
				t.Fatalf("got\n%s\nwant\n%s\n(%v, %v)", got, want, gotErr, wantErr)
			}
		}
	})
}

func TestColumnsThatAManifestDoesNotDescribe(t *testing.T) {
	table := stages.NewTable([]string{"seed", "acc", "id", "ok"}, [][]any{{1, 1, "007", true}, {2, 0.5, "12", nil}})
	table = table.WithParameters(1)
	if back := readBack(t, t.TempDir(), table, nil); !slices.Equal(back.Columns, table.Columns) {
		t.Errorf("the columns are %v, not %v", back.Columns, table.Columns)
	}
}
