package density

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
	"github.com/xp/xp/stages/internal/stats"
)

// describe measures the fitted model, in float64 and without smoothing.
func (in densityIn) describe(
	ctx context.Context, w *stages.Work, train patches, test *stages.Images, course *trace,
) (out densityOut, err error) {
	p, encoder := prior(in.Prior), course.encoder()
	decoder, err := inverse(encoder)
	if err != nil {
		return out, err
	}
	sizes, err := train.codeSizes(ctx, w, encoder)
	if err != nil {
		return out, err
	}
	out.LogLikelihood = p.logLikelihood(encoder, sizes)
	out.Sparsity = sizes.sparsity()
	out.History = course.history
	out.Steps = course.steps()
	out.Converged = course.converged
	out.History[out.Steps].LogLikelihood = out.LogLikelihood
	if test != nil {
		sizes, err = (patches{test, train.mean}).codeSizes(ctx, w, encoder)
		if err != nil {
			return out, err
		}
		out.TestLogLikelihood = new(p.logLikelihood(encoder, sizes))
		if !stats.Finite(*out.TestLogLikelihood) {
			return out, stages.BadSetting("test",
				"some pixels are huge or not numbers; scale the images to their levels")
		}
	}

	out.Model = &Model{formOf(p, train.Images), encoder, train.mean}
	tiles := func(m matrix.Matrix[float64]) *stages.Array {
		return &stages.Array{Rows: m.Rows, Columns: m.Columns, Doubles: m.Data, Tile: out.Model.form.tile()}
	}
	out.Encoder, out.Decoder = tiles(encoder), tiles(decoder)
	out.Decoder.Tile.ByColumn = true
	out.EncoderRadius = radius(encoder, train.inside(), train.Width)
	out.DecoderRadius = radius(decoder.T(), train.inside(), train.Width)
	snapshots, steps := course.snapshots(in.Snapshots)
	out.Snapshots = tiles(snapshots)
	out.Snapshots.Labels = steps

	shown := min(in.Samples, train.Count)
	out.Patches = tiles(patches{Images: train.Images}.read(new([]float64), 0, shown, false))
	out.Codes = tiles(times(train.read(new([]float64), 0, shown, false), encoder.T()))
	generated := times(p.draw(in.random(generatedStream), in.Samples, train.Size()), decoder.T())
	for i := range generated.Rows {
		addScaled(generated.Row(i), 1, train.mean)
	}
	out.Generated = tiles(generated)
	return out, nil
}

// radius returns how far the squared weights of a row of m lie from their centre, on average.
// Its columns stand for those pixels of a picture of that width.
func radius(m square, pixels []int, width int) (sum float64) {
	for i := range m.Rows {
		var mass, down, across, squares float64
		for j, pixel := range pixels {
			weight := m.At(i, j) * m.At(i, j)
			row, column := float64(pixel/width), float64(pixel%width)
			mass += weight
			down += weight * row
			across += weight * column
			squares += weight * (row*row + column*column)
		}
		sum += math.Sqrt(max(0, squares/mass-(down*down+across*across)/(mass*mass)))
	}
	return sum / float64(m.Rows)
}
