package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"

	"github.com/xp/xp/stages/draw"
)

func scaleOf(axis Axis, low, high float64) *scale {
	e := extent{axis: axis}
	e.include(low)
	e.include(high)
	return new(e.scale(0.05, false))
}

func labels(ticks []plot.Tick) (texts []string) {
	for _, tick := range ticks {
		if !tick.IsMinor() {
			texts = append(texts, tick.Label)
		}
	}
	return texts
}

func TestTicksAreRound(t *testing.T) {
	for _, c := range []struct {
		axis      Axis
		low, high float64
		want      string
	}{
		{Axis{}, 0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"},
		{Axis{Whole: true}, 1, 3, "1 2 3"},
		{Axis{Whole: true}, 7, 7, "6 7 8"},
		{Axis{}, 0.9713, 0.9791, "0.972 0.974 0.976 0.978"},
		{Axis{}, -9000, 22011, "−10,000 −5,000 0 5,000 10,000 15,000 20,000"},
		{Axis{}, 0, 3e-7, "0 5e−8 1e−7 1.5e−7 2e−7 2.5e−7 3e−7"},
		{Axis{Log: true}, 1, 100, "1 2 5 10 20 50 100"},
		{Axis{Log: true}, 0.001, 100, "0.001 0.01 0.1 1 10 100"},
		{Axis{Log: true}, 1e-12, 1, "1e−12 1e−10 1e−8 1e−6 1e−4 1e−2 1"},
		{Axis{Log: true}, 20, 50, "20 30 40 50"},
	} {
		if got := strings.Join(labels(scaleOf(c.axis, c.low, c.high).ticks(ruler{length: 200})), " "); got != c.want {
			t.Errorf("%v to %v: got %s, want %s", c.low, c.high, got, c.want)
		}
	}
}

func TestEveryAxisHasDistinctTicksAtTheirNumbers(t *testing.T) {
	read := strings.NewReplacer("−", "-", ",", "")
	rapid.Check(t, func(r *rapid.T) {
		number := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-100, 100))
		low, high, axis := number.Draw(r, "low"), number.Draw(r, "high"), Axis{Log: rapid.Bool().Draw(r, "log")}
		s := scaleOf(axis, low, high)
		ticks := s.ticks(ruler{vg.Length(rapid.IntRange(60, 600).Draw(r, "length")), rapid.Bool().Draw(r, "across")})
		if len(labels(ticks)) < 2 {
			r.Fatalf("the ticks are %v", ticks)
		}
		for i, label := range labels(ticks) {
			var value float64
			fmt.Sscan(read.Replace(label), &value)
			if math.Abs(s.at(value)-ticks[i].Value) > 1e-6 || i > 0 && ticks[i].Value <= ticks[i-1].Value {
				r.Fatalf("tick %d of %v is misplaced", i, ticks)
			}
		}
	})
}

// layOut lays out a chart with the given series in each of its panels, or in a single one.
func layOut(t *testing.T, c Chart, series ...Series) *Page {
	c.Width, c.Height = 4, 3
	if c.Panels == nil {
		c.Panels = []Panel{{}}
	}
	c.Columns = min(2, len(c.Panels))
	if c.Labels == nil {
		c.Labels = make([]string, len(series))
	}
	for s := range series {
		series[s].Index = s
	}
	for i := range c.Panels {
		c.Panels[i].Series = series
	}
	page, err := c.LayOut(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func points(pairs ...float64) (points []Point) {
	for i := 0; i < len(pairs); i += 2 {
		points = append(points, Point{pairs[i], pairs[i+1], pairs[i+1], pairs[i+1]})
	}
	return points
}

// Each chart is drawn as shapes and, as if it were crowded, as pixels.
func TestMarksLandOnTheirData(t *testing.T) {
	type probe struct {
		x, y float64
		want color.RGBA
	}
	blue, orange, words := draw.Distinct(0), draw.Distinct(1), Axis{Categories: []string{"a", "b"}}
	for _, c := range []struct {
		chart  Chart
		series []Series
		probes []probe
	}{
		{
			Chart{Kind: Line},
			[]Series{{Points: []Point{{0, 0, -2, 2}, {10, 10, 8, 12}}}},
			[]probe{{3, 3, blue}, {3, 4.3, draw.Mix(draw.White, blue, bandOpacity)}, {3, 6.3, draw.White}},
		},
		{
			Chart{Kind: Line, Y: Axis{Log: true, Max: new(100.0)}},
			[]Series{{Points: points(0, 1, 4, 1e4)}},
			[]probe{{1, 10, blue}, {2.1, 126, draw.White}},
		},
		{
			Chart{Kind: Scatter},
			[]Series{{Points: points(1, 2, 5, 9)}, {Points: points(4, 3)}},
			[]probe{{5, 9, blue}, {4, 3, orange}, {3, 5.5, draw.White}},
		},
		{
			Chart{Kind: Bar, X: words},
			[]Series{{Points: points(0, 4, 1, -2)}, {Points: points(0, 1)}},
			[]probe{{-0.2, 3.8, blue}, {0.8, -1.8, blue}, {0.2, 0.8, orange}, {0.2, 1.3, draw.White}},
		},
		{
			Chart{Kind: Box, X: words},
			[]Series{{Boxes: []Quartiles{{X: 1, Low: 0, Lower: 2, Median: 3, Upper: 6, High: 9}}}},
			[]probe{
				{1.05, 3, inkColour}, {1.05, 5, draw.Mix(draw.White, blue, 0.3)}, {1, 7, blue}, {1.05, 7.1, draw.White},
			},
		},
		{
			Chart{Kind: Line},
			[]Series{{Points: points(0, 0, 1, 1, 3, 3, 4, 4), Crosses: []float64{2}}},
			[]probe{{0.5, 0.5, blue}, {1.7, 1.7, draw.White}, {3.5, 3.5, blue}},
		},
		{
			Chart{Kind: Scatter, Panels: []Panel{{Title: "a"}, {Title: "b"}, {Title: "c"}, {Title: "d"}}},
			[]Series{{Points: points(1, 2, 5, 9)}},
			[]probe{{5, 9, blue}, {1, 2, blue}, {3, 5.5, draw.White}},
		},
		{
			Chart{Kind: Heatmap, X: words, Y: words, Panels: []Panel{{Cells: []Cell{{0, 0, 1}, {1, 0, 5}, {1, 1, 3}}}}},
			nil,
			[]probe{{0.3, 0.3, viridis[0]}, {1.3, 0.3, viridis[8]}, {1.3, 1.3, viridis[4]}, {0.3, 1.3, draw.White}},
		},
	} {
		page := layOut(t, c.chart, c.series...)
		for _, page.picture = range []*image.RGBA{nil, page.rasterize(t.Context())} {
			file, _ := page.PNG()
			picture, err := png.Decode(bytes.NewReader(file))
			if err != nil {
				t.Fatal(err)
			}
			for _, p := range c.probes {
				at := page.panels[len(page.panels)-1].place(p.x, p.y)
				got := color.RGBAModel.Convert(picture.At(int(at.X/pixel), int((page.size.Y-at.Y)/pixel))).(color.RGBA)
				if math.Abs(float64(got.R)-float64(p.want.R)) > 2 || math.Abs(float64(got.B)-float64(p.want.B)) > 2 {
					t.Errorf(
						"%s, as pixels %t: at %v, %v there is %v, want %v",
						c.chart.Kind,
						page.picture != nil,
						p.x,
						p.y,
						got,
						p.want,
					)
				}
			}
		}
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	line := make([]Point, 100_000)
	for i := range line {
		line[i].X = float64(i)
	}
	line[31_415].Y, line[31_416].Y = 9, -9
	page := layOut(t, Chart{Kind: Line}, Series{Points: line})
	kept := fmt.Sprint(page.panels[0].lines[0][0].middle)
	if len(page.panels[0].lines[0][0].middle) > 2000 ||
		!strings.Contains(kept, fmt.Sprint(page.panels[0].place(31_415, 9), page.panels[0].place(31_416, -9))) {
		t.Errorf("the %d points that are kept lack the spikes, or are too many", len(page.panels[0].lines[0][0].middle))
	}
}

func TestTheLegendHasRoomOfItsOwn(t *testing.T) {
	for _, count := range []int{2, 500} {
		series := make([]Series, count)
		for i := range series {
			series[i] = Series{Points: points(0, 0, 1, 1)}
		}
		page := layOut(
			t,
			Chart{Kind: Line, Labels: slices.Repeat([]string{strings.Repeat("long ", 50)}, count)},
			series...)
		l := page.legend
		if page.area.Max.X+l.width > page.size.X || page.area.Size().X < page.size.X/3 ||
			vg.Length(len(l.entries))*legendLine > page.area.Max.Y {
			t.Errorf("%d series: %d entries, %v wide, beside %v", count, len(l.entries), l.width, page.area)
		}
		if last := l.entries[len(l.entries)-1].label; count == 500 &&
			last != fmt.Sprintf("and %d more", count-len(l.entries)+1) {
			t.Errorf("the last entry is %q", last)
		}
	}
}
