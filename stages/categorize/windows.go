package categorize

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
)

// scan is the windows of one size in images of one size, and the prototypes to match them with.
type scan struct {
	prototypes   *index
	images       *stages.Images
	mask         stages.Mask // the shape of a window
	down, across int         // the numbers of positions
}

// newScan indexes the prototypes. skipLast drops the bottom and the rightmost positions.
func newScan(ctx context.Context, w *stages.Work, images, prototypes *stages.Images, skipLast bool) (scan, error) {
	s := scan{
		images: images,
		mask:   prototypes.Mask(),
		down:   images.Height - prototypes.Height + 1,
		across: images.Width - prototypes.Width + 1,
	}
	switch {
	case prototypes.Count == 0:
		return s, stages.BadSetting("prototypes",
			"there are no prototypes; categorize needs a patch that is not all zero")
	case s.down < 1 || s.across < 1:
		return s, stages.BadSetting("prototypes",
			"prototypes of %d×%d do not fit in images of %d×%d; learn them from smaller windows", prototypes.Height,
			prototypes.Width, images.Height, images.Width)
	case skipLast && (s.down == 1 || s.across == 1):
		return s, stages.BadSetting("skip_last", "skip_last leaves no window of %d×%d in images of %d×%d; turn it off",
			prototypes.Height, prototypes.Width, images.Height, images.Width)
	case skipLast:
		s.down, s.across = s.down-1, s.across-1
	}
	if s.down > 1 || s.across > 1 || !slices.Equal(images.Mask(), s.mask) {
		if err := region.NeedRectangles("images", images); err != nil {
			return s, err
		}
	}
	if hasNegative(prototypes) {
		return s, stages.BadSetting("prototypes",
			"these prototypes have negative pixels; take them from a categorize stage")
	}
	if hasNegative(images) {
		return s, stages.BadSetting("images",
			"images has negative pixels, which only prototypes that were learned from such images can match, "+
				"and only at their own size; cut the windows first, and normalize those")
	}
	size := prototypes.Size()
	if err := w.Reserve(ctx, "the prototypes", 8*float64(prototypes.Count)*float64(size)); err != nil {
		return s, err
	}
	pixels := prototypes.ReadFloats(nil, 0, prototypes.Count)
	var err error
	s.prototypes, err = newIndex(ctx, w, poolingOf(prototypes), prototypes.Count,
		func(_ *[]float64, k int) []float64 { return pixels[k*size:][:size] })
	if err != nil {
		return s, err
	}
	if k := slices.IndexFunc(s.prototypes.totals, func(total float64) bool { return total < faintest }); k >= 0 {
		return s, stages.BadSetting("prototypes",
			"prototype %d is all zero, so nothing can be similar to it; leave it out with select", k)
	}
	s.prototypes.packed = pixels
	return s, nil
}

// each goes through the images on w's threads. Each thread calls start once, and what that returns for each of its
// images, which is then in the matcher.
func (s scan) each(ctx context.Context, w *stages.Work, start func(m *matcher) func(i int) error) error {
	const windowsInBlock = 2048
	visits := make([]func(i int) error, w.Threads())
	return w.Each(ctx, s.images.Count, windowsInBlock/(s.down*s.across), func(worker, from, to int) (err error) {
		if visits[worker] == nil {
			m := &matcher{scan: s, searches: s.prototypes.twoSearches(), strip: newStrip(s)}
			visit := start(m)
			visits[worker] = func(i int) error {
				m.image = s.images.ReadFloats(&m.buffer, i, i+1)
				return visit(i)
			}
		}
		for i := from; i < to && err == nil; i++ {
			err = visits[worker](i)
		}
		return err
	})
}

// matcher is one thread's part in a scan.
type matcher struct {
	scan
	image []float64

	searches [2]search
	queries  [2]query
	shaped   [2][]float64 // copies of the queries' windows, if those have a shape
	strip    strip
	buffer   []float64
}

// column calls use with the few best prototypes of each window that begins at left, from the top down.
// The prototypes are in any order, and a window that is all zero has none. Call it for each column in turn.
func (m *matcher) column(ctx context.Context, left, few int, use func(top int, best []match)) error {
	m.strip.moveTo(m.image, m.images.Width, left)
	for top := 0; top < m.down; {
		var ends [len(m.queries)]int // of the run of equal windows that each query stands for
		count := 0
		for next := top; count < len(ends) && next < m.down; count++ {
			m.prepare(count, next)
			next = m.strip.endOfRun(next)
			ends[count] = next
		}
		m.prototypes.bound(m.queries[:count])
		gatherTwo(&m.searches, m.queries[:count], best(few))
		for i, end := range ends[:count] {
			best := m.searches[i].nearest(few)
			for ; top < end; top++ {
				use(top, best)
			}
		}
	}
	return ctx.Err()
}

// prepare makes query i stand for a window of the strip, without the pixels outside the prototypes' shape.
func (m *matcher) prepare(i, top int) {
	window := m.strip.window(top)
	if m.strip.sharing {
		pools, total := m.strip.pooled(top)
		m.queries[i].preparePooled(m.prototypes.pooling, window, pools, total)
		return
	}
	if m.mask != nil {
		m.shaped[i] = append(m.shaped[i][:0], window...)
		window = m.shaped[i]
		stages.ClearOutside(window, m.mask)
	}
	m.queries[i].prepare(m.prototypes.pooling, window)
}
