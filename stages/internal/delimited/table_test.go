package delimited

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/peers"
)

// show writes names and cells so that their types are plain: 1 is an integer, 1f a float and "1" text.
func show(table *stages.Table) string {
	lines := []string{strings.Join(table.Names(), "|")}
	for _, row := range table.AllRows() {
		cells := make([]string, len(row))
		for c, cell := range row {
			switch cell := cell.(type) {
			case nil:
				cells[c] = "_"
			case float64:
				cells[c] = fmt.Sprintf("%vf", cell)
			default:
				cells[c] = fmt.Sprintf("%#v", cell)
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, " / ")
}

func read(name, text string, settings Settings) string {
	table, err := File{Name: name, Content: []byte(text), Settings: settings}.Table()
	if err != nil {
		return "error: " + err.Error()
	}
	return show(table)
}

func expectTables(t *testing.T, name string, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		if got := read(name, text, Settings{}); got != want {
			t.Errorf("%q\n gives %s\n  want %s", text, got, want)
		}
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "epoch,loss,note\n1,0.5,a b\n2,1.25,\n"
	const european = "epoch;loss;note\n1;0,5;a b\n2;1,25;\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	texts := []string{
		clean, utf16, "\uFEFF" + clean, strings.TrimSpace(clean), european, "sep=;\n" + european,
		"\"epoch\",\"loss\",\"note\"\n\"1\",\"0.5\",\"a b\"\n\n\"2\",\"1.25\",\"\"\n",
		"Training run\n\n" + clean, "Training run,,\nMonday, noon\n,,\n" + clean, "Run 7, Monday\n" + european,
		"# " + clean, "# lr=0.1, seed=3, depth=2\n" + clean, "# first\n#\n# second\n\n" + clean,
		",epoch,loss,note\n0,1,0.5,a b\n1,2,1.25,\n", "Unnamed: 0,epoch,loss,note\n0,1,0.5,a b\n1,2,1.25,\n",
	}
	for _, lineEnd := range []string{"\r\n", "\r", "\r\r\n", ",\n", "\n\n", " \n"} {
		texts = append(texts, strings.ReplaceAll(clean, "\n", lineEnd))
	}
	for _, separator := range []string{"\t", "|", ";", " , "} {
		texts = append(texts, strings.ReplaceAll(clean, ",", separator))
	}
	for _, text := range texts {
		for _, name := range []string{"a.csv", "a.tsv"} {
			expectTables(t, name, map[string]string{text: `epoch|loss|note / 1 0.5f "a b" / 2 1.25f _`})
		}
	}
}

func TestLayoutsWithOneReading(t *testing.T) {
	expectTables(t, "a.csv", map[string]string{
		"x,y\n":                                   "x|y",
		"checkpoint\nepoch 1\nepoch 2\n":          `checkpoint / "epoch 1" / "epoch 2"`,
		"full name\nAda Lovelace\n":               `full name / "Ada Lovelace"`,
		"tags\na;b;c\nd;e;f\n":                    `tags / "a;b;c" / "d;e;f"`,
		"shape\n64|32|8\n":                        `shape / "64|32|8"`,
		"x\nred fox\na;b\n5\" disk\n":             `x / "red fox" / "a;b" / "5\" disk"`,
		"x\n1\n\"\"\n2\n":                         "x / 1 / _ / 2",
		"# x y\n1   2e3\n 3 -inf\n":               "x|y / 1 2000f / 3 -Inff",
		"# \nx,1\n5,2\n":                          "x|1 / 5 2",
		"n,say\n1,\"a\n\nb;c\nd;e\"\n":            `n|say / 1 "a\n\nb;c\nd;e"`,
		"# x y z\n1 2 3\n4 5 6\n# the end\n":      `x|y|z / "1" "2" "3" / "4" "5" "6" / "#" "the" "end"`,
		"# loss\n0.5\n":                           "loss / 0.5f",
		"#id,x\n#1,5\n":                           `#id|x / "#1" 5`,
		"x,y\n1,a\tb\n2,\"c\td\ne\"\n":            `x|y / 1 "a\tb" / 2 "c\td\ne"`,
		",y\ncat,1\n":                             `column_1|y / "cat" 1`,
		"\"acc\"\n\"vgg\"\t0.8\n":                 `column_1|acc / "vgg" 0.8f`,
		"a,b\n,\n1,5\n\n,\n":                      "a|b / _ _ / 1 5 / _ _",
		"seed,0.1,0.2\n7,1,2\n":                   "seed|0.1|0.2 / 7 1 2",
		"setting,value\noptimizer,adam\nlr,0.1\n": `setting|value / "optimizer" "adam" / "lr" "0.1"`,
	})
}

func TestKindsOfColumn(t *testing.T) {
	expectTables(t, "a.csv", map[string]string{
		"x,y\nTrue,NA\nfalse,3\n":                "x|y / true _ / false 3",
		"x,y\n1,NA\n0x10,b\n":                    `x|y / "1" "NA" / "0x10" "b"`,
		"x,y\n007,1\n8,1_000\n":                  `x|y / "007" "1" / "8" "1_000"`,
		"x\n9223372036854775807\n−1\n":           "x / 9223372036854775807 / -1",
		"x\n9223372036854775808\n1\n":            `x / "9223372036854775808" / "1"`,
		"x\n9007199254740993\n0.5\n":             `x / "9007199254740993" / "0.5"`,
		"x,y\nNone,NA\n":                         `x|y / "None" _`,
		"x\n-nan\nnan(ind)\n-1.#IND00\n.NaN\n":   "x / NaNf / NaNf / NaNf / NaNf",
		"x\n+Inf\n-Infinity\n1.#INF\n1e999\n.5":  "x / +Inff / -Inff / +Inff / +Inff / 0.5f",
		"layers,loss\n\"64,32\",0.5\n":           `layers|loss / "64,32" 0.5f`,
		"\"layers\";\"loss\"\n\"64,32\";0,5\n":   `layers|loss / "64,32" 0.5f`,
		"\"layers\";\"loss\"\n\"64,32\";\"0,5\"": "layers|loss / 64.32f 0.5f",
		"x;y\n1.234;0,5\n":                       "x|y / 1234 0.5f",
		"x;y\n1,234;2\n":                         "x|y / 1.234f 2",
		"x;y\n1\u00a0234,5;2\n":                  "x|y / 1234.5f 2",
	})
}

func TestASettingSettlesEachDoubt(t *testing.T) {
	for _, c := range []struct {
		text, named string
		settings    Settings
		want        string
	}{
		{"a,b;c\nx,y;z\n", "`separator` to comma or semicolon", Settings{Separator: "comma"}, `a|b;c / "x" "y;z"`},
		{"name;size, cm\na;1,5\n", "`separator`", Settings{Separator: ";"}, `name|size, cm / "a" 1.5f`},
		{"x\n0,5\n2\n", "`separator`", Settings{Separator: "semicolon"}, "x / 0.5f / 2f"},
		{"model name\nvgg 16\n", "`separator` to comma or space", Settings{Separator: "space"}, `model|name / "vgg" 16`},
		{"a,b\n\"64,32\",1\n", "64,32 on line 2", Settings{Decimal: "point"}, `a|b / "64,32" 1`},
		{"a\tb\n0,5\t1\n", "`decimal: comma`", Settings{Decimal: ","}, "a|b / 0.5f 1"},
		{"a;b\n0,5;0.5\n", "`decimal: comma`", Settings{Decimal: "point"}, `a|b / "0,5" 0.5f`},
		{"a,b\n\"1,234\",0.5\n", "`thousands: true`", Settings{Thousands: true}, "a|b / 1234 0.5f"},
		{"0,2\n1,4\n", "`header`", Settings{Header: new(false)}, "column_1|column_2 / 0 2 / 1 4"},
		{"acc,0.91\nloss,0.85\n", "`header`", Settings{Header: new(false)}, `column_1|column_2 / "acc" 0.91f / "loss" 0.85f`},
		{"model,0.1,0.2\na,1,2\n", "`header`", Settings{Header: new(true)}, `model|0.1|0.2 / "a" 1 2`},
		{"a,b\n1,5,\n2,7,\n", "`row_names`", Settings{RowNames: new(false)}, "a|b / 1 5 / 2 7"},
		{"\"a\"\t\"b\"\n\"1\"\t0.5\t\n", "`row_names`", Settings{RowNames: new(true)}, "a|b / 0.5f _"},
		{"a,b\n1,5,6\n2,7,8\n", "`row_names: true`", Settings{RowNames: new(true)}, "a|b / 5 6 / 7 8"},
		{"mpg\tcyl\nMazda RX4\t21\t6\n", "`row_names: true`", Settings{RowNames: new(true)}, `column_1|mpg|cyl / "Mazda RX4" 21 6`},
		{"0,1\n3,4\n", "`header`", Settings{Header: new(true)}, "0|1 / 3 4"},
		{"t,v\ns,m\n1,2\n", "`skip` to 1", Settings{Skip: new(1)}, "s|m / 1 2"},
		{",loss\n,mean\nmodel,\na,1\n", "second line of the header", Settings{Skip: new(3), Header: new(false)}, `column_1|column_2 / "a" 1`},
		{"# a, b\nx,y\nz,w\n", "`skip` to 1 or to 0", Settings{Skip: new(0)}, `a|b / "x" "y" / "z" "w"`},
		{"name\nSmith, J\nDoe, K\n", "`separator`", Settings{Separator: "tab"}, `name / "Smith, J" / "Doe, K"`},
	} {
		if got := read("a.csv", c.text, Settings{}); !strings.HasPrefix(got, "error") || !strings.Contains(got, c.named) {
			t.Errorf("%q gives %s, want an error with %s", c.text, got, c.named)
		}
		if got := read("a.csv", c.text, c.settings); got != c.want {
			t.Errorf("%q, settled, gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestFaultyTables(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "it is empty",
		"a,b\n1,2\n\n3\n":       "line 4 has 1 cell, and line 1 has 2",
		"a;b\n1;2;3\n":          "line 2 has 3 cells",
		"a,b\n1,2,3\n4,5,6\n":   "line 2 has 3 cells",
		"a,b\n\"x\ny\",2\n3\n":  "line 4 has 1 cell",
		"a,a\n1,2\n":            `two columns "a"`,
		"a,b\n1,\"x\n2,y\n":     "line 2 opens a quote",
		"a,b\n1,caf\xe9\n":      "not UTF-8",
		"a\x00,\x00b\x00\n\x00": "UTF-16 without",
	} {
		if got := read("a.csv", text, Settings{}); !strings.HasPrefix(got, "error") || !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %q", text, got, want)
		}
	}
}

func TestCellsKeepTheirSpelling(t *testing.T) {
	const text = "id,version,count,flag\n007,1.10,+5,True\n8,1e5,NA,FALSE\n9,-nan,-0,\n"
	table, err := File{Content: []byte(text)}.Table()
	if err != nil {
		t.Fatal(err)
	}
	var written strings.Builder
	if err := table.WriteCSV(&written); err != nil || written.String() != text {
		t.Errorf("got %q, %v", &written, err)
	}
}

func TestAnyNumberKeepsItsSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.StringMatching(`[-+]?(0|[1-9]\d{0,9})?\.0{0,8}\d{1,12}(e-?\d)?`)
		text := "x\n" + strings.Join(rapid.SliceOfN(number, 1, 9).Draw(t, "numbers"), "\n") + "\n"
		table, err := File{Content: []byte(text)}.Table()
		if err != nil || table.Columns[0].Kind != stages.FloatCells {
			t.Fatal(table, err)
		}
		var written strings.Builder
		if err := table.WriteCSV(&written); err != nil || written.String() != text {
			t.Fatalf("%q gives %q, %v", text, &written, err)
		}
	})
}

func TestAStrayWordAmongNumbersIsNoted(t *testing.T) {
	var notes []string
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	_, err := File{Name: "a.csv", Content: []byte("id,loss,run\n10,1,a\n11,2,b\n007,failed,3\n"), Note: note}.Table()
	want := `[in a.csv the column loss is text, since "failed" on line 4 is not a number]`
	if err != nil || fmt.Sprint(notes) != want {
		t.Errorf("got %v, %v", notes, err)
	}
}

// expectFiles compares each file that a program wrote with what it should hold.
func expectFiles(t *testing.T, folder string, wants map[string]string) {
	t.Helper()
	for name, want := range wants {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		if got := read(name, string(content), Settings{}); got != want {
			t.Errorf("%s\n%s gives %s\n  want %s", name, content, got, want)
		}
	}
}

const (
	peerNames = "id|layers|note|n|loss|ok"
	peerRows  = ` / "007" "64,32" "say \"hi\"" 1 0.1f true` +
		` / "010" "8" "two\nlines; é" -2 _ false` +
		` / "123" "a b" _ 3 -Inff true` +
		` / "9" "1,2,3" "5\"" 4 1e-20f false`
)

func TestTablesFromPandasAndNumPy(t *testing.T) {
	folder := t.TempDir()
	peers.Python(t, folder, `
import csv, numpy as np, pandas as pd
frame = pd.DataFrame({
    'id': ['007', '010', '123', '9'], 'layers': ['64,32', '8', 'a b', '1,2,3'],
    'note': ['say "hi"', 'two\nlines; é', None, '5"'], 'n': [1, -2, 3, 4],
    'loss': [0.1, np.nan, -np.inf, 1e-20], 'ok': [True, False, True, False]})
frame.to_csv('default.csv')
frame.to_csv('plain.csv', index=False)
frame.to_csv('tabs.tsv', sep='\t')
frame.to_csv('european.csv', sep=';', decimal=',')
frame.to_csv('quoted.csv', quoting=csv.QUOTE_ALL)
frame.to_csv('wide.csv', encoding='utf-16')
frame[['loss']].to_csv('column.csv', index=False)
frame.set_index('id').n.to_csv('series.csv')
frame.groupby('ok').agg({'n': ['mean'], 'loss': ['max']}).to_csv('grouped.csv')
pd.DataFrame(np.eye(2)).to_csv('matrix.csv')
pd.DataFrame({'a': [0.5, np.nan], 'b': [1.5, np.nan]}).to_csv('diverged.csv', index=False)
np.savetxt('bare.csv', [[np.nan, 0.5], [1, 2]])
np.savetxt('numpy.csv', [[1, np.nan]], header='a b')
np.savetxt('commas.csv', [[1, np.nan]], header='Run 7\na,b', delimiter=',')
`, "numpy", "pandas")
	wants := map[string]string{
		"column.csv":   "loss / 0.1f / _ / -Inff / 1e-20f",
		"series.csv":   `id|n / "007" 1 / "010" -2 / "123" 3 / "9" 4`,
		"matrix.csv":   "0|1 / 1f 0f / 0f 1f",
		"diverged.csv": "a|b / 0.5f 1.5f / _ _",
		"bare.csv":     "column_1|column_2 / NaNf 0.5f / 1f 2f",
		"numpy.csv":    "a|b / 1f NaNf",
		"commas.csv":   "a|b / 1f NaNf",
		"grouped.csv": "error: line 2 may be a second line of the header; give each column one name, " +
			"or set `skip` to 1 to take the names from it, or `header` to true if it is data",
	}
	for _, name := range []string{"default.csv", "plain.csv", "tabs.tsv", "european.csv", "quoted.csv", "wide.csv"} {
		wants[name] = peerNames + peerRows
	}
	expectFiles(t, folder, wants)
}

func TestTablesFromR(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("LC_ALL", "C.UTF-8")
	peers.R(t, folder, `
frame <- data.frame(
  id = c("007", "010", "123", "9"), layers = c("64,32", "8", "a b", "1,2,3"),
  note = c('say "hi"', "two\nlines; \u00e9", NA, '5"'), n = c(1L, -2L, 3L, 4L),
  loss = c(0.1, NA, -Inf, 1e-20), ok = c(TRUE, FALSE, TRUE, FALSE))
write.csv(frame, "default.csv")
write.csv(frame, "plain.csv", row.names = FALSE)
write.csv2(frame, "european.csv")
write.table(frame, "spaces.csv")
write.table(frame, "commas.csv", sep = ",")
write.table(frame, "tabs.tsv", sep = "\t")
write.table(head(mtcars[1:2], 1), "names.tsv", sep = "\t")
write.csv(head(mtcars[1:2], 1), "names.csv")
`)
	wants := map[string]string{
		"names.tsv": `column_1|mpg|cyl / "Mazda RX4" 21 6`,
		"names.csv": `column_1|mpg|cyl / "Mazda RX4" 21 6`,
	}
	for _, name := range []string{"default.csv", "plain.csv", "european.csv", "spaces.csv", "commas.csv", "tabs.tsv"} {
		wants[name] = peerNames + peerRows
	}
	expectFiles(t, folder, wants)
}

func TestLogsOfKerasAndLightning(t *testing.T) {
	expectTables(t, "a.csv", map[string]string{
		"epoch,loss,val_loss\r\n0,0.5,NA\r\n1,nan,0.25\r\n":     "epoch|loss|val_loss / 0 0.5f _ / 1 NaNf 0.25f",
		"epoch,step,train,val\n,0,,\n0,49,0.5,\n0,49,,0.25\r\n": "epoch|step|train|val / _ 0 _ _ / 0 49 0.5f _ / 0 49 _ 0.25f",
	})
}

func TestReadsWhatXpWrites(t *testing.T) {
	word := rapid.StringMatching(`w[a-c ,;|"\n\t]{0,6}z`)
	fraction := rapid.Map(rapid.Int32(), func(i int32) any { return float64(i) + 0.125 })
	kinds := []*rapid.Generator[any]{rapid.IntMin(-math.MaxInt).AsAny(), rapid.Bool().AsAny(), word.AsAny(), fraction}
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 5).Draw(t, "columns")
		rows := make([][]any, rapid.IntRange(0, 40).Draw(t, "rows"))
		for i := range rows {
			for _, column := range columns {
				rows[i] = append(rows[i], column.Draw(t, "cell"))
			}
		}
		want := stages.NewTable([]string{"a", "b", "c", "d", "e"}[:len(columns)], rows)
		var text strings.Builder
		want.WriteCSV(&text)
		if got := read("a.csv", text.String(), Settings{}); got != show(want) {
			t.Fatalf("%q gives %s", &text, got)
		}
	})
}

func TestJumbledTextNeverPanics(t *testing.T) {
	pieces := []string{",", ",", ";", " ", "\t", "\n", "\n", "\r", `"`, `\`, "0", "1", "2,3", "0.5", "a", "# ", "NA", "sep="}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "text"), "")
		settings := Settings{
			Header: rapid.Ptr(rapid.Bool(), true).Draw(t, "header"),
			Skip:   rapid.Ptr(rapid.IntRange(0, 2), true).Draw(t, "skip"),
		}
		if table, err := (File{Content: []byte(text), Settings: settings}).Table(); err == nil {
			if err := table.Encode(io.Discard); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func FuzzTable(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"x\"\n", "Title\n\n;a;b\n0;1,5;x\n", "# a b\n1 2\n", "sep=|\na|b\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if table, err := (File{Content: []byte(text)}).Table(); err == nil {
			if err := table.Encode(io.Discard); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkTable(b *testing.B) {
	var text bytes.Buffer
	text.WriteString("step,split,loss,accuracy\n")
	for step := 0; text.Len() < 7e6; step++ {
		fmt.Fprintf(&text, "%d,train,%v,%.4f\n", step, rand.Float64(), rand.Float64())
	}
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := (File{Content: text.Bytes()}).Table(); err != nil {
			b.Fatal(err)
		}
	}
}
