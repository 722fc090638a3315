package figures

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

// Plot draws a table's columns against each other.
var Plot = stages.Define("plot", "Plots a table's columns as lines, points, bars, boxes or a heatmap.", plot)

type plotIn struct {
	Tables  stages.Labelled[*stages.Table] `xp:"table,single" doc:"a table, or a map from labels to tables, each of which is a series"`
	Kind    string                         `xp:"kind" default:"line" oneof:"line,scatter,bar,box,heatmap" doc:"scatter draws every row; box draws the quartiles of the rows that share a place, and the others their mean"`
	X       string                         `xp:"x,column" doc:"the column along the bottom: numbers or text"`
	Y       []string                       `xp:"y,column" doc:"a column of numbers, or a list of them; for a heatmap, the one column that runs down the side"`
	Series  []string                       `xp:"series,optional,column" doc:"a column, or a list of them, whose values each get a colour"`
	Value   string                         `xp:"value,optional,column" doc:"the column that colours a heatmap; by default the number of rows does"`
	Band    string                         `xp:"band" default:"sd" oneof:"sd,ci95,range,none" doc:"the spread drawn round a mean, as a band or an error bar"`
	SkipNaN bool                           `xp:"skip_nan" default:"false" doc:"leaves NaN out; otherwise one NaN makes its place NaN, which is drawn as a cross"`

	Facet        []string `xp:"facet,optional,column" doc:"a column, or a list of them, whose values each get a panel"`
	FacetColumns *int     `xp:"facet_columns" min:"1" doc:"how many panels stand side by side; by default they make about a square"`
	FreeY        bool     `xp:"free_y" default:"false" doc:"gives each panel a y axis that spans its own values"`

	LogX     bool     `xp:"log_x" default:"false" doc:"a logarithmic x axis; rows at or below 0 are left out"`
	LogY     bool     `xp:"log_y" default:"false" doc:"a logarithmic y axis; points at or below 0 are left out"`
	LogValue bool     `xp:"log_value" default:"false" doc:"logarithmic colours in a heatmap; cells at or below 0 are left out"`
	XMin     *float64 `xp:"x_min" doc:"where the x axis begins; by default just before the data"`
	XMax     *float64 `xp:"x_max" doc:"where the x axis ends"`
	YMin     *float64 `xp:"y_min" doc:"where the y axis begins; by default just below the data, or at 0 for bars"`
	YMax     *float64 `xp:"y_max" doc:"where the y axis ends"`

	Title  string   `xp:"title,optional" doc:"written above the plot"`
	XTitle *string  `xp:"x_title" doc:"written along the x axis; by default the column's name"`
	YTitle *string  `xp:"y_title" doc:"written along the y axis; by default the column's name"`
	Width  *float64 `xp:"width" min:"2.5" max:"30" doc:"the figure's width in inches, by default 6, or more for many panels; text keeps its size"`
	Height *float64 `xp:"height" min:"2" max:"30" doc:"the figure's height in inches, by default 3.75, or what the panels need"`
}

func (in plotIn) kind() chart.Kind { return chart.Kind(in.Kind) }

// evenSteps reports whether the plot gives each distinct x a place, whatever its size.
func (in plotIn) evenSteps() bool { return in.kind() != chart.Line && in.kind() != chart.Scatter }

func (in plotIn) scalesX() bool { return in.LogX || in.XMin != nil || in.XMax != nil }

func (in plotIn) Check() error {
	switch {
	case len(in.Tables) == 0:
		return stages.BadSetting("table", "table needs at least one table")
	case len(in.Y) == 0:
		return stages.BadSetting("y", "y needs at least one column")
	case in.kind() == chart.Heatmap:
		return in.checkHeatmap()
	case in.Value != "" || in.LogValue:
		return stages.BadSetting("kind", "value and log_value colour a heatmap; set kind: heatmap, or use y")
	case in.evenSteps() && in.scalesX():
		return stages.BadSetting("kind",
			"boxes and bars stand at even steps, so log_x, x_min and x_max do not apply; "+
				"remove them, or use kind: line")
	}
	return cmp.Or(checkRange("x", in.XMin, in.XMax, in.LogX), checkRange("y", in.YMin, in.YMax, in.LogY))
}

func checkRange(axis string, low, high *float64, log bool) error {
	ends := stages.Labelled[*float64]{{Label: axis + "_min", Value: low}, {Label: axis + "_max", Value: high}}
	for _, end := range ends {
		switch {
		case end.Value == nil:
		case !stats.Finite(*end.Value):
			return stages.BadSetting(end.Label, "%s must be a finite number", end.Label)
		case log && *end.Value <= 0:
			return stages.BadSetting(end.Label, "%s must be above 0 on a log axis", end.Label)
		}
	}
	if low != nil && high != nil && *low >= *high {
		return stages.BadSetting(axis+"_max", "%s_max must be above %[1]s_min", axis)
	}
	return nil
}

func plot(ctx context.Context, w *stages.Work, in plotIn) (figureOut, error) {
	c, err := in.newChart(ctx, w)
	if err != nil {
		return figureOut{}, err
	}
	if err := w.Reserve(ctx, "the plot", c.Memory()); err != nil {
		return figureOut{}, err
	}
	page, err := c.LayOut(ctx)
	if errors.Is(err, chart.ErrNoRoom) {
		return figureOut{}, stages.BadSetting("facet",
			"%g by %g inches are too few for %s, %d to a row; raise width and height, or change facet_columns",
			c.Width, c.Height, stages.Counted(len(c.Panels), "panel"), c.Columns)
	}
	if err != nil {
		return figureOut{}, err
	}
	forms := []func() ([]byte, error){page.PNG, page.PDF, page.SVG}
	files := make([][]byte, len(forms))
	err = w.Each(ctx, len(forms), 1, func(_, i, _ int) (err error) {
		files[i], err = forms[i]()
		return err
	})
	return figureOut{stages.NewFigure(stages.Picture{PNG: files[0], PDF: files[1], SVG: files[2]})}, err
}

// plotter turns tables into a chart.
type plotter struct {
	plotIn
	work    *stages.Work
	chart   *chart.Chart
	sources []*plotSource
	tally   tally
}

func (in plotIn) newChart(ctx context.Context, w *stages.Work) (*chart.Chart, error) {
	p := &plotter{plotIn: in, work: w}
	yTitle := valueOr(in.YTitle, strings.Join(in.Y, ", "))
	p.chart = &chart.Chart{
		Kind:  in.kind(),
		Title: in.Title,
		X:     chart.Axis{Title: valueOr(in.XTitle, in.X), Log: in.LogX, Min: in.XMin, Max: in.XMax},
		Y:     chart.Axis{Title: yTitle, Log: in.LogY, Min: in.YMin, Max: in.YMax},
		FreeY: in.FreeY,
	}
	if err := p.findSources(ctx); err != nil {
		return nil, err
	}
	if err := p.makePanels(ctx); err != nil {
		return nil, err
	}
	fill := p.fillSeries
	if in.kind() == chart.Heatmap {
		fill = p.fillCells
	}
	if err := fill(ctx); err != nil {
		return nil, err
	}
	p.tally.report(w, in.SkipNaN)
	p.chooseSize()
	return p.chart, ctx.Err()
}

// chooseSize arranges the panels, and gives them room unless the settings say how much there is.
func (p *plotter) chooseSize() {
	c := p.chart
	count := len(c.Panels)
	c.Columns = count
	if count > 3 {
		c.Columns = int(math.Ceil(math.Sqrt(float64(count))))
	}
	c.Columns = min(count, valueOr(p.FacetColumns, c.Columns))
	rows := (count + c.Columns - 1) / c.Columns

	const largest = 30
	width := max(6, 1.5+1.5*float64(c.Columns))
	height := 1.25 + 1.5*float64(rows)
	if count == 1 {
		height = 3.75
	}
	c.Width = valueOr(p.Width, min(width, largest))
	c.Height = valueOr(p.Height, min(height, largest))
}
