package figures

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"io"
	"math"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
)

func table(names string, rows ...[]any) *stages.Table {
	return stages.NewTable(strings.Fields(names), rows)
}

// plotOf returns the settings of a small plot of y against x.
func plotOf(kind string, from *stages.Table) plotIn {
	return plotIn{
		Tables: stages.Labelled[*stages.Table]{{Value: from}},
		Kind:   kind,
		X:      "x",
		Y:      []string{"y"},
		Band:   "sd",
		Width:  new(3.0),
		Height: new(2.0),
	}
}

func runPlot(t *testing.T, in plotIn, threads int) (stages.Picture, []string, error) {
	if err := in.Check(); err != nil {
		return stages.Picture{}, nil, err
	}
	w := stages.NewWork(threads)
	out, err := plot(t.Context(), w, in)
	if err != nil {
		return stages.Picture{}, nil, err
	}
	return out.Figure.Pictures[0], w.Notes(), nil
}

func chartOf(t *testing.T, in plotIn) *chart.Chart {
	c, err := in.newChart(t.Context(), stages.NewWork(1))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// svgText returns the text of an SVG file, which must be well formed.
func svgText(file []byte) (texts []string, err error) {
	for decoder := xml.NewDecoder(bytes.NewReader(file)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			texts = append(texts, string(text))
		}
	}
}

func TestRowsThatShareAnXAreAMeanWithABand(t *testing.T) {
	runs := table("x y", []any{2, 1}, []any{1, 5}, []any{2, 2}, []any{2, nil}, []any{2, 3})
	for band, want := range map[string]string{
		"sd":    "[{1 5 5 5} {2 2 1 3}] mean ± sd, n = 1 to 3",
		"ci95":  "[{1 5 5 5} {2 2 -0.4841 4.484}] mean and 95% CI, n = 1 to 3",
		"range": "[{1 5 5 5} {2 2 1 3}] mean and range, n = 1 to 3",
		"none":  "[{1 5 5 5} {2 2 2 2}] mean, n = 1 to 3",
	} {
		in := plotOf("line", runs)
		in.Band = band
		c := chartOf(t, in)
		if got := fmt.Sprintf("%.4g %s", c.Panels[0].Series[0].Points, c.Remark); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if c := chartOf(t, plotOf("scatter", runs)); len(c.Panels[0].Series[0].Points) != 4 || c.Remark != "" {
		t.Errorf("a scatter has %v and the remark %q", c.Panels[0].Series, c.Remark)
	}
}

func TestSeriesAreNamedAndOrdered(t *testing.T) {
	runs := table(
		"x y z prior size",
		[]any{1, 1, 1, "normal", 10},
		[]any{1, 1, nil, "laplace", 8},
		[]any{1, 1, nil, "normal", nil},
		[]any{1, 1, nil, "normal", 8},
	)
	in := plotOf("line", runs)
	in.Tables = stages.Labelled[*stages.Table]{
		{Label: "old", Value: runs},
		{Label: "new", Value: table("z size y x prior", []any{nil, 0.1 + 0.2, 1, 1, "t"})},
	}
	in.Y, in.Series = []string{"y", "z"}, []string{"prior", "size"}
	got := chartOf(t, in).Labels
	want := []string{
		"old, normal, size = 8, y",
		"old, normal, size = 10, y",
		"old, normal, size = 10, z",
		"old, normal, size = (empty), y",
		"old, laplace, size = 8, y",
		"new, t, size = 0.3, y",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCategoriesKeepTextInOrderAndSortNumbers(t *testing.T) {
	for want, xs := range map[string][]any{
		"b a 3 (empty)": {"b", "a", nil, "b", 3},
		"2 2.5 10 NaN":  {10, 2.5, math.NaN(), 2, 2.0},
	} {
		var rows [][]any
		for _, x := range xs {
			rows = append(rows, []any{x, 1})
		}
		if got := strings.Join(chartOf(t, plotOf("bar", table("x y", rows...))).X.Categories, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHeatmapAveragesOrCounts(t *testing.T) {
	in := plotOf("heatmap", table("x y v", []any{5, "a", 1}, []any{5, "a", 2}, []any{3, "b", 7}, []any{nil, "b", 9}))
	for value, want := range map[string][]chart.Cell{
		"v": {{X: 1, Value: 1.5}, {Y: 1, Value: 7}, {X: 2, Y: 1, Value: 9}},
		"":  {{X: 1, Value: 2}, {Y: 1, Value: 1}, {X: 2, Y: 1, Value: 1}},
	} {
		in.Value = value
		if got := chartOf(t, in).Panels[0].Cells; !slices.Equal(got, want) {
			t.Errorf("value %q: got %v, want %v", value, got, want)
		}
	}
}

func TestAHeatmapHasOneOrderForTheWordsOfBothAxes(t *testing.T) {
	rows := table("x y", []any{"b", "a"}, []any{"other", "a"}, []any{"a", "b"}, []any{"c", "c"})
	c := chartOf(t, plotOf("heatmap", rows))
	if !slices.Equal(c.X.Categories, []string{"a", "other", "b", "c"}) ||
		!slices.Equal(c.Y.Categories, []string{"a", "b", "c"}) {
		t.Errorf("got %v across and %v down", c.X.Categories, c.Y.Categories)
	}
	if first := c.Panels[0].Cells[0]; first.X != 2 || first.Y != 0 {
		t.Errorf("the first row is at %v", first)
	}
}

func TestPlotSaysWhatItLeavesOut(t *testing.T) {
	in := plotOf("line", table("x y", []any{1, 0}, []any{2, -1}, []any{3, math.NaN()}, []any{4, nil}))
	in.LogY = true
	_, notes, err := runPlot(t, in, 1)
	if err != nil || len(notes) != 3 || !strings.Contains(notes[0], "infinite: 1;") ||
		!strings.HasSuffix(notes[1], "above 0: 2") {
		t.Errorf("got %q, %v", notes, err)
	}
}

func wavy(count, series int) *stages.Table {
	rows := make([][]any, count)
	for i := range rows {
		rows[i] = []any{i / series / 2, math.Round(50 * math.Sin(float64(i*i))), i % series}
	}
	return table("x y k", rows...)
}

func TestEveryFormRepeatsAndStaysSmall(t *testing.T) {
	for _, kind := range []string{"line", "scatter", "bar", "box", "heatmap"} {
		for _, size := range []struct{ rows, series, bytes int }{
			{24, 3, 40_000},
			{40_000, 1, 300_000},
			{40_000, 10_000, 300_000},
		} {
			in := plotOf(kind, wavy(size.rows, size.series))
			if in.Title = "Größe σ Ж"; kind != "heatmap" {
				in.Series = []string{"k"}
			}
			first, _, err := runPlot(t, in, 1)
			again, _, _ := runPlot(t, in, 3)
			if err != nil || !reflect.DeepEqual(first, again) {
				t.Errorf("%s of %v does not repeat; error %v", kind, size, err)
			}
			if most := max(len(first.PNG), len(first.SVG), len(first.PDF)); most > size.bytes {
				t.Errorf("%s of %v takes %d bytes", kind, size, most)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const title = `<script>&amp; "a" (b\) $x_1$ σЖ`
	in := plotOf("bar", table("x y", []any{"漢😀\x00\xff", 1}))
	in.Title = title
	in.Width = new(6.0)
	picture, _, err := runPlot(t, in, 1)
	if err != nil {
		t.Fatal(err)
	}
	if texts, err := svgText(picture.SVG); !slices.Contains(texts, title) || !slices.Contains(texts, "漢😀 \ufffd") {
		t.Errorf("the SVG has %q, %v", texts, err)
	}
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("reading the PDF needs pdftotext")
	}
	read := exec.Command("pdftotext", "-", "-")
	read.Stdin = bytes.NewReader(picture.PDF)
	if text, err := read.CombinedOutput(); err != nil || !bytes.Contains(text, []byte(title)) ||
		bytes.Contains(text, []byte("Error")) {
		t.Errorf("the PDF has %q, %v", text, err)
	}
}

func TestAnyNumbersCanBePlotted(t *testing.T) {
	finite := []float64{
		0, 1, -1, 3, 0.1, 1 + 1e-15, 1e-320, 1e-300, 1e15, 1e15 + 1, 1e300, math.MaxFloat64, -math.MaxFloat64,
	}
	cells := []any{nil, math.NaN(), math.Inf(-1), 2, math.MaxInt}
	for _, value := range finite {
		cells = append(cells, value)
	}
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(cells), 3, 3), 0, 6).Draw(r, "rows")
		in := plotOf(
			rapid.SampledFrom([]string{"line", "scatter", "bar", "box", "heatmap"}).Draw(r, "kind"),
			table("x y k", rows...),
		)
		in.Band = rapid.SampledFrom([]string{"sd", "ci95", "range"}).Draw(r, "band")
		end := rapid.Ptr(rapid.SampledFrom(finite), true)
		if in.Kind == "heatmap" {
			in.Value, in.LogValue = "k", rapid.Bool().Draw(r, "log_value")
		} else if in.LogY = rapid.Bool().Draw(r, "log_y"); rapid.Bool().Draw(r, "limits") {
			in.YMin, in.YMax = end.Draw(r, "y_min"), end.Draw(r, "y_max")
		} else {
			in.LogX, in.Series = !in.evenSteps() && rapid.Bool().Draw(r, "log_x"), []string{"k"}
		}
		if rapid.Bool().Draw(r, "facets") {
			in.Facet = []string{"k"}
			in.FreeY = in.Kind != "heatmap" && rapid.Bool().Draw(r, "free_y")
			in.Width, in.Height = nil, nil
		}
		in.Tables[0].Value.WithParameters(rapid.IntRange(0, 1).Draw(r, "parameters"))
		if in.Check() != nil {
			r.Skip()
		}
		picture, _, err := runPlot(t, in, 2)
		if err != nil {
			r.Fatal(err)
		}
		if _, err := png.DecodeConfig(bytes.NewReader(picture.PNG)); err != nil {
			r.Fatal(err)
		}
		if _, err := svgText(picture.SVG); err != nil || bytes.Contains(picture.SVG, []byte("NaN,")) ||
			bytes.Contains(picture.SVG, []byte(",NaN")) {
			r.Fatalf("%v in\n%s", err, picture.SVG)
		}
	})
}

func TestPlotRefuses(t *testing.T) {
	for want, change := range map[string]func(*plotIn){
		`did you mean "name"?`:      func(in *plotIn) { in.X = "nmae" },
		"needs a column of numbers": func(in *plotIn) { in.Y = []string{"name"} },
		"holds text":                func(in *plotIn) { in.X, in.LogX = "name", true },
		"at least one column":       func(in *plotIn) { in.Y = nil },
		"set kind: heatmap":         func(in *plotIn) { in.Value = "y" },
		"bars stand at even steps":  func(in *plotIn) { in.Kind, in.LogX = "bar", true },
		"has no series":             func(in *plotIn) { in.Kind, in.Series = "heatmap", []string{"name"} },
		"y_min must be above 0":     func(in *plotIn) { in.LogY, in.YMin = true, new(0.0) },
		"x_max must be above x_min": func(in *plotIn) { in.XMin, in.XMax = new(2.0), new(2.0) },
		"in b, the table has no": func(in *plotIn) {
			in.Tables = append(in.Tables, stages.Entry[*stages.Table]{Label: "b", Value: table("x")})
		},
	} {
		in := plotOf("line", table("x y name", []any{1, 2, "a"}))
		change(&in)
		if _, _, err := runPlot(t, in, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANaNTakesItsPlaceUnlessItIsSkipped(t *testing.T) {
	runs := table(
		"x y",
		[]any{1, 4},
		[]any{1, 6},
		[]any{2, 1},
		[]any{2, math.NaN()},
		[]any{3, 1},
		[]any{3, math.Inf(1)},
	)
	for _, kind := range []string{"line", "bar", "box"} {
		in := plotOf(kind, runs)
		c := chartOf(t, in)
		if crosses := c.Panels[0].Series[0].Crosses; len(crosses) != 2 ||
			!strings.HasSuffix(c.Remark, "n = 2; × NaN or infinite") {
			t.Errorf("%s has the crosses %v and the remark %q", kind, crosses, c.Remark)
		}
		in.SkipNaN = true
		c = chartOf(t, in)
		if crosses := c.Panels[0].Series[0].Crosses; len(crosses) != 1 || !strings.Contains(c.Remark, "n = 1 to 2") {
			t.Errorf("%s with skip_nan has the crosses %v and the remark %q", kind, crosses, c.Remark)
		}
	}
	in := plotOf("heatmap", runs)
	in.Y = []string{"x"}
	in.Value = "y"
	if got := fmt.Sprint(chartOf(t, in).Panels[0].Cells); got != "[{0 0 5} {1 1 NaN} {2 2 +Inf}]" {
		t.Errorf("the heatmap has %s", got)
	}
}

func TestALogAxisDoesNotChangeAMean(t *testing.T) {
	in := plotOf("line", table("x y", []any{1, 0}, []any{1, 0}, []any{1, 9}))
	in.LogY = true
	if got := chartOf(t, in).Panels[0].Series[0].Points[0].Y; got != 3 {
		t.Errorf("the mean is %v", got)
	}
}

func TestANullParameterHasAPlaceBesideTheNumbers(t *testing.T) {
	rows := [][]any{{nil, 8}, {2, 1}, {nil, 10}, {4, 2}}
	c := chartOf(t, plotOf("line", table("x y", rows...).WithParameters(1)))
	series := c.Panels[0].Series[0]
	if c.X.Aside != "(empty)" || len(series.Points) != 2 || len(series.Aside) != 1 || series.Aside[0].Y != 9 {
		t.Errorf("got %+v on the axis %+v", series, c.X)
	}
	if c := chartOf(t, plotOf("line", table("x y", rows...))); c.X.Aside != "" {
		t.Error("an x that was not measured has a place")
	}
}

func TestPointsOfOneRunCountOnceAtAPlace(t *testing.T) {
	runs := table("x y", []any{1, 2}, []any{1, 2}, []any{1, 2}, []any{1, 6}, []any{2, 2}).WithRuns([]int{0, 0, 0, 3, 0})
	in := plotOf("line", runs)
	in.Band = "range"
	c := chartOf(t, in)
	got := fmt.Sprint(c.Panels[0].Series[0].Points, c.Remark)
	if got != "[{1 4 2 6} {2 2 2 2}]mean and range, n = 1 to 2" {
		t.Errorf("got %s", got)
	}
}

// The quartiles are those of numpy.percentile.
func TestABoxHasQuartilesWhiskersAndOutliers(t *testing.T) {
	var rows [][]any
	for _, y := range []int{40, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11} {
		rows = append(rows, []any{"a", y})
	}
	series := chartOf(t, plotOf("box", table("x y", rows...))).Panels[0].Series[0]
	if got := fmt.Sprint(series.Boxes, series.Points); got != "[{0 1 3.75 6.5 9.25 11}] [{0 40 40 40}]" {
		t.Errorf("got %s", got)
	}
}

func TestASeriesKeepsItsColourInEveryPanel(t *testing.T) {
	in := plotOf(
		"line",
		table("x y k size", []any{1, 1, "a", 10}, []any{1, 2, "b", 10}, []any{1, 3, "b", nil}, []any{1, 4, "b", 2}),
	)
	in.Series = []string{"k"}
	in.Facet = []string{"size"}
	c := chartOf(t, in)
	var got []string
	for _, panel := range c.Panels {
		for _, series := range panel.Series {
			got = append(got, fmt.Sprintf("%s: %s %g", panel.Title, c.Labels[series.Index], series.Points[0].Y))
		}
	}
	want := []string{"size = 2: b 4", "size = 10: a 1", "size = 10: b 2", "size = (empty): b 3"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTooManyPanelsAreRefused(t *testing.T) {
	for panels, want := range map[int]string{40: "raise width and height", 101: "more than 100 panels"} {
		in := plotOf("line", wavy(200, panels))
		in.Facet = []string{"k"}
		if _, _, err := runPlot(t, in, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
