package categorize

import (
	"bytes"
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/pack"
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
	return s, nil
}

// each goes through the images on w's threads. Each thread calls start once, and what that returns for each of its
// images, which is then in the matcher.
func (s scan) each(ctx context.Context, w *stages.Work, start func(m *matcher) func(i int) error) error {
	const windowsInBlock = 2048
	visits := make([]func(i int) error, w.Threads())
	return w.Each(ctx, s.images.Count, windowsInBlock/(s.down*s.across), func(worker, from, to int) (err error) {
		if visits[worker] == nil {
			m := &matcher{scan: s, search: search{index: s.prototypes}, strip: make([]float64, s.stripSize())}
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

// stripSize returns the number of pixels under one column of windows. Copied out on their own, as a strip, they hold
// each of its windows in one piece, from pixel top × the window's width.
func (s scan) stripSize() int { return (s.down + s.prototypes.height - 1) * s.prototypes.width }

// matcher is one thread's part in a scan.
type matcher struct {
	scan
	image []float64

	search        search
	query         query
	strip, buffer []float64
	shaped        [2][]float64 // copies of windows that have a shape: the query's, and the next
}

// shape returns a window without the pixels outside the prototypes' shape. The query's own copy is left as it is.
func (m *matcher) shape(window []float64) []float64 {
	spare := &m.shaped[0]
	if len(*spare) > 0 && &(*spare)[0] == &m.query.vector[0] {
		spare = &m.shaped[1]
	}
	*spare = append((*spare)[:0], window...)
	stages.ClearOutside(*spare, m.mask)
	return *spare
}

// column calls use with the few best prototypes of each window that begins at left, from the top down.
// A window that is all zero has none.
func (m *matcher) column(ctx context.Context, left, few int, use func(top int, best []match)) error {
	width, size := m.prototypes.width, m.prototypes.size()
	for row := 0; row*width < len(m.strip); row++ {
		copy(m.strip[row*width:][:width], m.image[row*m.images.Width+left:])
	}
	var matches []match
	for top := range m.down {
		window := m.strip[top*width:][:size]
		if m.mask != nil {
			window = m.shape(window)
		}
		if top == 0 || !bytes.Equal(pack.Raw(window), pack.Raw(m.query.vector)) { // backgrounds repeat
			m.query.prepare(m.prototypes.pooling, window)
			matches = rank(m.search.shortlist(&m.query, best(few)), few)
		}
		use(top, matches)
	}
	return ctx.Err()
}
