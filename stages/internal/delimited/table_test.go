package delimited

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

func expectTable(t *testing.T, text string, names []string, rows ...[]any) {
	t.Helper()
	got, err := ReadTable(strings.NewReader(text))
	if want := stages.NewTable(names, append([][]any{}, rows...)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "epoch,loss,note\n1,0.5,a b\n2,1.25,\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, utf16, "\uFEFF" + clean, strings.TrimSpace(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", "\r\r\n"),
		strings.ReplaceAll(clean, ",", "\t"), strings.ReplaceAll(clean, ",", "|"), strings.ReplaceAll(clean, ",", " , "),
		strings.ReplaceAll(clean, "\n", ",\n"), strings.ReplaceAll(clean, "\n", "\n\n,,\n"),
		"epoch;loss;note\n1;0,5;a b\n2;1,25;\n",
		"sep=;\nepoch;loss;note\n1;0,5;a b\n2;1,25;\n",
		"\"epoch\",\"loss\",\"note\"\n\"1\",\"0,5\",\"a b\"\n\n\"2\",\"1,25\",\"\"\n",
		"Training run\n\n" + clean, "Training run,,\nMonday, noon\n,,\n" + clean, "# " + clean,
		"Run 7, Monday\nepoch;loss;note\n1;0,5;a b\n2;1,25;\n",
		",epoch,loss,note\n0,1,0.5,a b\n1,2,1.25,\n",
		"Unnamed: 0,epoch,loss,note\n0,1,0.5,a b\n1,2,1.25,\n",
	} {
		expectTable(t, text, []string{"epoch", "loss", "note"}, []any{1, 0.5, "a b"}, []any{2, 1.25, nil})
	}
}

func TestKindsOfColumn(t *testing.T) {
	x, xy := []string{"x"}, []string{"x", "y"}
	expectTable(t, "x,y\n", xy)
	expectTable(t, "x\n0,5\n2\n", x, []any{0.5}, []any{2.0})
	expectTable(t, "x\nred fox\na;b\n5\" disk\n", x, []any{"red fox"}, []any{"a;b"}, []any{"5\" disk"})
	expectTable(t, "# x y\n1   2e3\n 3 -inf\n", xy, []any{1, 2000.0}, []any{3, math.Inf(-1)})
	expectTable(t, "x,y\nTrue,NA\nfalse,3\n", xy, []any{true, nil}, []any{false, 3})
	expectTable(t, "x,y\n1,NA\n0x10,\"a,\nb\"\n", xy, []any{"1", "NA"}, []any{"0x10", "a,\nb"})
	expectTable(t, "x,y\n1.234,2\n", xy, []any{1.234, 2})
	expectTable(t, "x;y\n1,234;2\n", xy, []any{1.234, 2})
	expectTable(t, "x;y\n1.234;0,5\n", xy, []any{1234, 0.5})
	expectTable(t, "x,y\n\"1,234\",0.5\n", xy, []any{1234, 0.5})
	expectTable(t, "x;y\n1\u00a0234,5;2\n", xy, []any{1234.5, 2})
	expectTable(t, "x,y\n1,a\tb\n2,\"c\td\ne\tf\"\n", xy, []any{1, "a\tb"}, []any{2, "c\td\ne\tf"})
	expectTable(t, ",y\ncat,1\n", []string{"column_1", "y"}, []any{"cat", 1})
}

func TestFaultyTables(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "it is empty",
		"1,2\n3,4\n":            "line 1 holds only numbers",
		"a,b\n1,2\n\n3\n":       "line 4 ends at column 1",
		"a,b\n1,2,3\n4,5,6\n":   "line 2 ends at column 3",
		"a,a\n1,2\n":            `two columns "a"`,
		"a,b\n1,\"x\n2,y\n":     "line 2 opens a quote",
		"a\tb\n1\t2\n1,234\t2":  "1,234 on line 3",
		"a,b\n1,caf\xe9\n":      "not UTF-8",
		"a\x00,\x00b\x00\n\x00": "UTF-16 without",
	} {
		if _, err := ReadTable(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestReadsWhatXpWrites(t *testing.T) {
	word := rapid.StringMatching(`w[a-c ,;|"\n\t]{0,6}z`)
	kinds := []*rapid.Generator[any]{rapid.Int().AsAny(), rapid.Bool().AsAny(), word.AsAny(),
		rapid.Map(rapid.Int32(), func(i int32) any { return float64(i) + 0.125 })}
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.SampledFrom(kinds), 2, 5).Draw(t, "columns")
		rows := make([][]any, rapid.IntRange(0, 40).Draw(t, "rows"))
		for i := range rows {
			for _, column := range columns {
				rows[i] = append(rows[i], column.Draw(t, "cell"))
			}
		}
		want := stages.NewTable([]string{"a", "b", "c", "d", "e"}[:len(columns)], rows)
		var text bytes.Buffer
		want.WriteCSV(&text)
		if got, err := ReadTable(&text); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func FuzzReadTable(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"x\"\n", "Title\n\n;a;b\n0;1,5;x\n", "# a b\n1 2\n", "sep=|\na|b\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := ReadTable(strings.NewReader(text))
		if err != nil {
			return
		}
		if err := table.Encode(new(bytes.Buffer)); err != nil {
			t.Fatal(err)
		}
	})
}
