package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// corpus is a set of images, made ready for templates to be learned from them and scored against them.
type corpus struct {
	*features
	footprints []footprint              // by orientation
	weigh      func(elements []element) // sets their weights from their means

	// peaks has the best feature that an element can move to, the authors' MAX1, by reachable place and then by image,
	// so that a template is scored against all images at once. One more place follows, where no image has anything.
	peaks []float32
}

// newModel checks the images against the settings, and pools the background if there is one.
func newModel(
	ctx context.Context, w *stages.Work, mode string, s Settings, images, background *stages.Images,
) (m model, err error) {
	if err := s.accept(images); err != nil {
		return m, err
	}
	m = model{Mode: mode, Settings: s, Height: images.Height, Width: images.Width}
	switch {
	case mode == likelihood && background == nil:
		m.Background = naturalBackground
	case mode == likelihood:
		m.Background, err = poolBackground(ctx, w, s, background)
	case background != nil:
		w.Note("the background was not used, since only likelihood mode has one")
	}
	return m, err
}

func newCorpus(ctx context.Context, w *stages.Work, m model, images *stages.Images) (*corpus, error) {
	c := &corpus{features: newFeatures(m, images.Count), weigh: weighByMeans}
	if m.Mode == likelihood {
		c.weigh = newTilts(m.Background).weigh
	}
	var err error
	what := "scoring " + stages.Counted(c.count, "image")
	c.peaks, err = stages.Make[float32](ctx, w, what, c.reachable.size()+1, c.count)
	if err != nil {
		return nil, err
	}
	if err := c.extract(ctx, w, images, slice.UpTo(c.count)); err != nil {
		return nil, err
	}
	c.footprints, err = newFootprints(ctx, w, m.Settings)
	if err != nil {
		return nil, err
	}
	if c.blanks > 0 {
		w.Note("found %s among %d; a template of a blank image alone has no elements, and scores 0",
			stages.Counted(c.blanks, "blank image"), c.count)
	}
	if m.Window > 0 && !m.windowFits(m.Height, m.Width) {
		least := 2*(m.radius()+m.Window) + 1
		w.Note("contrast was not normalised locally: window %d needs images of at least %d×%d", m.Window, least, least)
	}
	return c, c.findPeaks(ctx, w)
}

func (c *corpus) findPeaks(ctx context.Context, w *stages.Work) error {
	const together = 32 // images, whose peaks at one place fill whole cache lines
	g := c.reachable
	slice.Fill(c.peaks[g.size()*c.count:], c.nothing)
	blocks, columns := (c.count+together-1)/together, g.columns.len()
	return w.Each(ctx, g.orientations*blocks, blocks, func(_, from, to int) error {
		rows := make([]float32, together*columns)
		for job := from; job < to && ctx.Err() == nil; job++ {
			k, first := job/blocks, job%blocks*together
			count := min(together, c.count-first)
			for y := g.rows.from; y < g.rows.to; y++ {
				start := []int{c.layout.index(y, g.columns.from, k)}
				for i := range count {
					kernel.SumLargest(rows[i*columns:][:columns], c.of(first+i), start, []float32{1},
						c.moves[k].offsets)
				}
				transpose(c.peaks[g.index(y, g.columns.from, k)*c.count+first:], c.count, rows[:count*columns], columns)
			}
		}
		return nil
	})
}

// transpose writes each column of src to a row of dst, whose rows are pitch apart.
func transpose(dst []float32, pitch int, src []float32, columns int) {
	rows := len(src) / columns
	for x := range columns {
		row := dst[x*pitch:][:rows]
		for i := range row {
			row[i] = src[i*columns+x]
		}
	}
}
