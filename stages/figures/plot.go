package figures

import (
	"cmp"
	"context"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

// Plot draws a table's columns against each other.
var Plot = stages.Define("plot", "Plots a table's columns as lines, points, bars or a heatmap.", plot)

type plotIn struct {
	Tables stages.Labelled[*stages.Table] `xp:"table,single" doc:"a table, or a map from labels to tables, each of which is a series"`
	Kind   string                         `xp:"kind" default:"line" oneof:"line,scatter,bar,heatmap" doc:"scatter draws every row; the others draw the mean of the rows that share a place"`
	X      string                         `xp:"x,column" doc:"the column along the bottom: numbers or text"`
	Y      []string                       `xp:"y,column" doc:"a column of numbers, or a list of them; for a heatmap, the one column that runs down the side"`
	Series []string                       `xp:"series,optional,column" doc:"a column, or a list of them, whose values each get a colour"`
	Value  string                         `xp:"value,optional,column" doc:"the column that colours a heatmap; by default the number of rows does"`
	Band   string                         `xp:"band" default:"sd" oneof:"sd,ci95,range,none" doc:"the spread drawn round a mean, as a band or an error bar"`

	LogX     bool     `xp:"log_x" default:"false" doc:"a logarithmic x axis; rows at or below 0 are left out"`
	LogY     bool     `xp:"log_y" default:"false" doc:"a logarithmic y axis; rows at or below 0 are left out"`
	LogValue bool     `xp:"log_value" default:"false" doc:"logarithmic colours in a heatmap; rows at or below 0 are left out"`
	XMin     *float64 `xp:"x_min" doc:"where the x axis begins; by default just before the data"`
	XMax     *float64 `xp:"x_max" doc:"where the x axis ends"`
	YMin     *float64 `xp:"y_min" doc:"where the y axis begins; by default just below the data, or at 0 for bars"`
	YMax     *float64 `xp:"y_max" doc:"where the y axis ends"`

	Title  string  `xp:"title,optional" doc:"written above the plot"`
	XTitle *string `xp:"x_title" doc:"written along the x axis; by default the column's name"`
	YTitle *string `xp:"y_title" doc:"written along the y axis; by default the column's name"`
	Width  float64 `xp:"width" default:"6" min:"2.5" max:"30" doc:"the figure's width in inches; text keeps its size"`
	Height float64 `xp:"height" default:"3.75" min:"2" max:"30" doc:"the figure's height in inches"`
}

func (in plotIn) Check() error {
	kind := chart.Kind(in.Kind)
	switch {
	case len(in.Tables) == 0:
		return stages.BadSetting("table", "table needs at least one table")
	case len(in.Y) == 0:
		return stages.BadSetting("y", "y needs at least one column")
	case kind == chart.Heatmap:
		return in.checkHeatmap()
	case in.Value != "" || in.LogValue:
		return stages.BadSetting("kind", "value and log_value colour a heatmap; set kind: heatmap, or use y")
	case kind == chart.Bar && in.scalesX():
		return stages.BadSetting("kind", "bars stand at even steps, so log_x, x_min and x_max do not apply; remove them, or use kind: line")
	}
	return cmp.Or(checkRange("x", in.XMin, in.XMax, in.LogX), checkRange("y", in.YMin, in.YMax, in.LogY))
}

func (in plotIn) scalesX() bool { return in.LogX || in.XMin != nil || in.XMax != nil }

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
	c := &chart.Chart{
		Kind: chart.Kind(in.Kind), Title: in.Title, Width: in.Width, Height: in.Height,
		X: chart.Axis{Title: valueOr(in.XTitle, in.X), Log: in.LogX, Min: in.XMin, Max: in.XMax},
		Y: chart.Axis{Title: valueOr(in.YTitle, strings.Join(in.Y, ", ")), Log: in.LogY, Min: in.YMin, Max: in.YMax},
	}
	if err := w.Reserve(ctx, "the plot", c.Memory()); err != nil {
		return figureOut{}, err
	}
	fill := in.fillSeries
	if c.Kind == chart.Heatmap {
		fill = in.fillCells
	}
	var left omissions
	if err := fill(ctx, w, c, &left); err != nil {
		return figureOut{}, err
	}
	left.report(w)

	page, err := c.LayOut(ctx)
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

// omissions counts the values that a plot cannot show. Empty cells are not among them: they are usual, and mean no value.
type omissions struct{ shown, notFinite, notPositive int }

// number returns a cell's value, if an axis has a place for it.
func (o *omissions) number(cell any, log bool) (float64, bool) {
	value, isNumber := stages.Number(cell)
	switch {
	case !isNumber:
	case !stats.Finite(value):
		o.notFinite++
	case log && value <= 0:
		o.notPositive++
	default:
		return value, true
	}
	return 0, false
}

func (o *omissions) report(w *stages.Work) {
	if o.notFinite > 0 {
		w.Note("left out the values that are NaN or infinite: %d", o.notFinite)
	}
	if o.notPositive > 0 {
		w.Note("left out the values that a log scale cannot show, as they are not above 0: %d", o.notPositive)
	}
	if o.shown == 0 {
		w.Note("the table has no values to plot")
	}
}
