package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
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
	if err := touch(together(ctx, w), c.peaks); err != nil {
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
	const (
		imagesAtOnce = 16   // whose peaks at one place fill a line of the cache
		bandValues   = 2048 // for each of them, so that all stay in the cache
	)
	g, pitch := c.reachable, c.layout.columns.len()
	slice.Fill(c.peaks[g.size()*c.count:], c.nothing)
	rowsAtOnce := max(1, bandValues/pitch)
	bands := make([][]float32, w.Threads())
	return w.Each(ctx, g.orientations, 1, func(worker, k, _ int) error {
		apart := rowsAtOnce * pitch
		bands[worker] = slice.Resize(bands[worker], imagesAtOnce*apart)
		band := bands[worker]
		for top := g.rows.from; top < g.rows.to; top += rowsAtOnce {
			rows := min(rowsAtOnce, g.rows.to-top)
			start := c.layout.index(top, g.columns.from, k)
			run := (rows-1)*pitch + g.columns.len() // through the margins between the rows
			for first := 0; first < c.count && ctx.Err() == nil; first += imagesAtOnce {
				images := min(imagesAtOnce, c.count-first)
				for i := range images {
					largestOf(band[i*apart:][:run], c.of(first+i), start, c.moves[k].offsets)
				}
				for y := range rows {
					dst := c.peaks[g.index(top+y, g.columns.from, k)*c.count+first:]
					transpose(dst, c.count, band[y*pitch:], apart, images, g.columns.len())
				}
			}
		}
		return nil
	})
}

// transpose writes each column of a matrix to a row of another. A pitch is how far apart the rows lie.
func transpose(dst []float32, dstPitch int, src []float32, srcPitch, rows, columns int) {
	row := func(i int) []float32 { return src[i*srcPitch:][:columns] }
	i := 0
	for ; i+4 <= rows; i += 4 {
		a, b, c, d := row(i), row(i+1), row(i+2), row(i+3)
		for x := range columns {
			to := (*[4]float32)(dst[x*dstPitch+i:])
			to[0], to[1], to[2], to[3] = a[x], b[x], c[x], d[x]
		}
	}
	for ; i < rows; i++ {
		for x, value := range row(i) {
			dst[x*dstPitch+i] = value
		}
	}
}
