package activebasis

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
)

// tileWidth is the number of columns that a [tileFilter] takes at a time.
const tileWidth = kernel.RowRun

// tileBank holds the Gabor filters in the form that suits large images. It works in 32 bits, which is enough for
// scores. Learning chooses among near ties, and so uses [bank].
//
// A cosine and a sine filter are the real and imaginary parts of one complex filter. After a Fourier transform down the
// columns of a tile, what is left of that filter for each frequency is a single row of taps. The real parts of these
// taps are even, and the imaginary parts odd. Say that the even ones give p, and the odd ones q, once the transform is
// undone. Then the response of orientation k is p + i·q, and that of its mirror image, orientations − k, is p − i·q.
type tileBank struct {
	radius, orientations int
	fourier              *kernel.Fourier
	tileHeight           int   // a transform's rows, less the filter's margins above and below
	pitch                int   // of the tile's pixels, with their margins
	starts               []int // where in the spectrum each row of p and q comes from
	groups               []tapGroup
}

// tapGroup has the taps of kernel.RowFilters orientations, as [kernel.FilterRows] takes them.
type tapGroup struct{ even, odd [][kernel.RowFilters]float32 }

func newTileBank(s Settings, gabors []gabor) *tileBank {
	const leastRows = 64 // fewer would be mostly margin, and more would not stay in the fastest cache
	h := s.radius()
	b := &tileBank{radius: h, orientations: s.Orientations, fourier: kernel.NewFourier(max(leastRows, 3*h))}
	rows := b.fourier.Rows()
	b.tileHeight = rows - 2*h
	b.pitch = roundUp(tileWidth+2*h, kernel.FourierLanes)

	// A second transform undoes the first if the frequencies are negated in between.
	frequencies := make([]int, rows)
	for frequency := range rows {
		frequencies[b.fourier.Slot((rows-frequency)%rows)] = frequency
	}
	for part := range 2 { // real, then imaginary
		for _, frequency := range frequencies {
			b.starts = append(b.starts, (part*rows+frequency)*b.pitch)
		}
	}
	half := gabors[:len(gabors)/2+1] // the rest are their mirror images
	for some := range slices.Chunk(half, kernel.RowFilters) {
		b.groups = append(b.groups, b.newGroup(some, frequencies))
	}
	return b
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// newGroup returns the taps of some filters at each of the frequencies, from the outermost column inwards.
// They include the division by the number of rows that undoing a transform needs.
func (b *tileBank) newGroup(gabors []gabor, frequencies []int) (group tapGroup) {
	h := b.radius
	rows := float64(len(frequencies))
	wave := make([]complex128, 2*h+1)
	for _, frequency := range frequencies {
		for i := -h; i <= h; i++ {
			wave[h+i] = cmplx.Rect(1/rows, 2*math.Pi*float64(frequency*i)/rows)
		}
		for j := h; j >= 0; j-- {
			var even, odd [kernel.RowFilters]float32
			for f, g := range gabors {
				var tap complex128
				for i := -h; i <= h; i++ {
					tap += complex(g.cosine[g.tap(i, j)], g.sine[g.tap(i, j)]) * wave[h+i]
				}
				if j == 0 {
					tap /= 2 // the kernel counts the centre twice
				}
				even[f] = float32(real(tap))
				odd[f] = float32(imag(tap))
			}
			group.even = append(group.even, even)
			if j > 0 {
				group.odd = append(group.odd, odd)
			}
		}
	}
	// The imaginary rows have the same taps as the real ones.
	return tapGroup{append(group.even, group.even...), append(group.odd, group.odd...)}
}

// tileSize returns the number of places in a whole tile.
func (b *tileBank) tileSize() int { return b.tileHeight * tileWidth }

// tileFilter measures the energies of one tile at a time. It serves one thread.
type tileFilter struct {
	*tileBank
	spectrum []float32
	p, q     []float32 // of one group of orientations
	energies []float32 // by orientation, then row and column of a whole tile
}

func (b *tileBank) newFilter() *tileFilter {
	responses := kernel.RowFilters * len(b.starts) * tileWidth
	return &tileFilter{
		tileBank: b,
		spectrum: make([]float32, len(b.starts)*b.pitch),
		p:        make([]float32, responses),
		q:        make([]float32, responses),
		energies: make([]float32, b.orientations*b.tileSize()),
	}
}

// measure sets the energies to those of a tile. pixels is an image of that width.
func (f *tileFilter) measure(t tile, pixels []float32, width int) {
	h := f.radius
	clear(f.spectrum)
	for y := range t.height + 2*h {
		copy(f.spectrum[f.fourier.Slot(y)*f.pitch:], pixels[(t.top+y)*width+t.left:][:t.width+2*h])
	}
	f.fourier.Transform(f.spectrum)

	matrix := len(f.starts) * tileWidth // the size of one orientation's p, or q
	// Where the real and the imaginary parts of the tile's first row are in a matrix: past the margin.
	re := h * tileWidth
	im := matrix/2 + re
	for g, group := range f.groups {
		kernel.FilterRows(f.p, f.spectrum, f.starts, group.even, h, false)
		kernel.FilterRows(f.q, f.spectrum, f.starts, group.odd, h, true)
		first := g * kernel.RowFilters
		for n := range min(kernel.RowFilters, f.orientations/2+1-first) {
			p := f.p[n*matrix:][:matrix]
			q := f.q[n*matrix:][:matrix]
			f.fourier.Transform(p)
			f.fourier.Transform(q)
			k := first + n
			mirror := (f.orientations - k) % f.orientations // 0 and A/2 are their own
			kernel.Energies(f.energiesOf(k)[:t.size()], f.energiesOf(mirror), p[re:], p[im:], q[re:], q[im:])
		}
	}
}

// energiesOf returns the energies of one orientation.
func (f *tileFilter) energiesOf(k int) []float32 { return f.energies[k*f.tileSize():][:f.tileSize()] }
