package activebasis

import (
	"math"
	"math/cmplx"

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
// undone. Then the response is p + i·q, and that of the filter's mirror image, orientation A−k, is p − i·q.
type tileBank struct {
	radius, orientations int
	fourier              *kernel.Fourier
	tileHeight           int   // the rows of a transform that the filter fits round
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
	half := gabors[:len(gabors)/2+1]
	for first := 0; first < len(half); first += kernel.RowFilters {
		b.groups = append(b.groups, b.newGroup(half[first:min(first+kernel.RowFilters, len(half))], frequencies))
	}
	return b
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// newGroup returns the taps of some filters at each of the frequencies.
func (b *tileBank) newGroup(gabors []gabor, frequencies []int) (group tapGroup) {
	h, rows := b.radius, float64(len(frequencies))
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
				even[f], odd[f] = float32(real(tap)), float32(imag(tap))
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

// filter sets the energies to those of a tile. pixels is an image of that width.
func (f *tileFilter) filter(t tile, pixels []float32, width int) {
	h := f.radius
	clear(f.spectrum)
	for y := range t.height + 2*h {
		copy(f.spectrum[f.fourier.Slot(y)*f.pitch:], pixels[(t.top+y)*width+t.left:][:t.width+2*h])
	}
	f.fourier.Transform(f.spectrum)

	matrix := len(f.starts) * tileWidth
	re, im := h*tileWidth, matrix/2+h*tileWidth // where the tile's first row is in a matrix
	for g, group := range f.groups {
		kernel.FilterRows(f.p, f.spectrum, f.starts, group.even, h, false)
		kernel.FilterRows(f.q, f.spectrum, f.starts, group.odd, h, true)
		first := g * kernel.RowFilters
		for n := range min(kernel.RowFilters, f.orientations/2+1-first) {
			p, q := f.p[n*matrix:][:matrix], f.q[n*matrix:][:matrix]
			f.fourier.Transform(p)
			f.fourier.Transform(q)
			k := first + n
			mirror := (f.orientations - k) % f.orientations // 0 and A/2 are their own
			kernel.Energies(f.of(k)[:t.size()], f.of(mirror), p[re:], p[im:], q[re:], q[im:])
		}
	}
}

// of returns the energies of one orientation.
func (f *tileFilter) of(k int) []float32 { return f.energies[k*f.tileSize():][:f.tileSize()] }

// tile is a part of an image's interior, from whose corner it counts. Whatever its width, its rows lie tileWidth apart.
type tile box

func (t tile) size() int { return t.height * tileWidth }

// tiling cuts an image's interior into bands of rows, and those into tiles.
//
// A plane has a value for each place of the interior. It holds them either row by row, or tile by tile; a band has the
// same part of the plane in both cases.
type tiling struct {
	rows, columns int
	tileHeight    int
	pitch         int // of a plane that is held row by row
}

// newTiling leaves at least margin unused values after each row.
func newTiling(rows, columns, tileHeight, margin int) tiling {
	pitch := max(roundUp(columns, tileWidth), roundUp(columns+margin, kernel.FourierLanes))
	return tiling{rows, columns, tileHeight, pitch}
}

func (t tiling) planeSize() int    { return t.rows * t.pitch }
func (t tiling) bands() int        { return (t.rows + t.tileHeight - 1) / t.tileHeight }
func (t tiling) tilesInABand() int { return (t.columns + tileWidth - 1) / tileWidth }
func (t tiling) tiles() int        { return t.bands() * t.tilesInABand() }

// tile returns a tile by its number. They count along each band in turn.
func (t tiling) tile(i int) tile {
	top, left := i/t.tilesInABand()*t.tileHeight, i%t.tilesInABand()*tileWidth
	return tile{top, left, min(t.tileHeight, t.rows-top), min(tileWidth, t.columns-left)}
}

// part returns a tile's values in a plane that is held tile by tile.
func (t tiling) part(plane []float32, of tile) []float32 {
	return plane[of.top*t.pitch+of.left*of.height:][:of.size()]
}
