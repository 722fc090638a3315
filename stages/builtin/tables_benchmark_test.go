package builtin

import (
	"math"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures"
	"github.com/xp/xp/stages/stagetest"
	"github.com/xp/xp/stages/tables"
)

// gatheredCurves returns the curves of a sweep of 80 points, with 300,000 rows each.
func gatheredCurves(b *testing.B) stages.Value {
	points := make([]stages.AtPoint, 80)
	for seed := range points {
		var steps, losses stages.Cells
		for step := range 300_000 {
			steps.AppendInt(step)
			losses.AppendFloat(float64(seed)/80 + math.Exp(-float64(step)/1e5) + math.Sin(float64(step*step+seed))/20)
		}
		points[seed] = stages.AtPoint{
			Params: stages.Labelled[any]{{Label: "seed", Value: seed}},
			Run:    seed,
			Value:  stages.TableOf([]string{"step", "loss"}, []*stages.Cells{&steps, &losses}),
		}
	}
	table, err := stages.TableType.Gather(points)
	stagetest.Must(b, err)
	return table
}

func BenchmarkSummariesOf24MillionRows(b *testing.B) {
	table := gatheredCurves(b)
	run := func(name string, kind *stages.Kind, settings map[string]any) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := stagetest.Call(b, kind, settings)
				stagetest.Must(b, err)
			}
		})
	}
	for _, by := range []string{"seed", "step"} {
		run("summarize by "+by, tables.Summarize,
			map[string]any{"table": table, "by": []any{by}, "columns": []any{"loss"}})
	}
	plot := func(name, kind, x string, series ...any) {
		run(name, figures.Plot, map[string]any{
			"table": stages.Labelled[any]{{Value: table}},
			"kind":  kind, "x": x, "y": []any{"loss"}, "series": series, "band": "sd",
		})
	}
	plot("a mean line", "line", "step")
	plot("80 lines", "line", "step", "seed")
	plot("scatter", "scatter", "step")
	plot("boxes", "box", "seed")
}
