package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
	"github.com/xp/xp/stages/internal/slice"
)

// Apply returns each image's score under each template. It holds the features of one image for each thread.
func (t *Templates) Apply(ctx context.Context, w *stages.Work, images *stages.Images) (*stages.Array, error) {
	m := t.model
	if images.Height != m.Height || images.Width != m.Width {
		return nil, stages.BadSetting("images",
			"the images are %d×%d, and the templates are for %d×%d; resize the images to that, "+
				"or search them with detect", images.Height, images.Width, m.Height, m.Width)
	}
	if err := region.NeedRectangles("images", images); err != nil {
		return nil, err
	}
	scores, err := stages.Make[float32](ctx, w, "the scores", images.Count, len(t.list))
	if err != nil {
		return nil, err
	}
	f := newFeatures(m, w.Threads())
	if err := f.allocate(ctx, w); err != nil {
		return nil, err
	}
	_, err = eachEnergies(ctx, w, m.Settings, images, slice.UpTo(images.Count), func(worker, i int, e energies) {
		f.fill(worker, e)
		for n, own := range t.list {
			scores[i*len(t.list)+n] = float32(f.scoreOne(f.of(worker), own.Elements))
		}
	})
	return &stages.Array{Rows: images.Count, Columns: len(t.list), Singles: scores, Labels: images.Labels()}, err
}

// scoreOne returns a template's best match with one map. It rounds as [scorer.score] does, and so gives the same
// number.
func (f *features) scoreOne(values []float32, elements []element) float64 {
	var best float32
	shifts := outwards(f.TemplateShift)
	for _, dy := range shifts {
		for _, dx := range shifts {
			var sum float32
			for _, e := range elements {
				peak := f.nothing
				from := place{e.Y + dy, e.X + dx, e.K}
				if f.reachable.holds(from.Y, from.X) {
					_, peak = f.moves[e.K].best(values, f.layout, from)
				}
				sum += float32(float32(e.Weight) * peak)
			}
			first := dy == 0 && dx == 0
			if first || sum > best {
				best = sum
			}
		}
	}
	return f.highestScore(elements) + float64(best)
}
