package activebasis

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/xp/xp/stages/internal/kernel"
)

// bank measures the Gabor energy of images of one size, with a quarter of the multiplications that the filters have
// taps.
//
// Orientation A−k is orientation k upside down. So each filter is split into the part that stays the same upside down
// and the part that changes sign: their responses add up to that of k, and differ by that of A−k. Each part is also
// even or odd from left to right, so it weighs four pixels at a time.
type bank struct {
	radius, orientations int
	width                int // of an image
	rows, columns        int // of its interior
	pitch                int // of a folded row, which has room for the kernel's shortest run

	groups [][len(parts)][]kernel.Pair // the parts of kernel.PairFilters orientations at a time, up to A/2
}

// part is a piece of a filter, by whether it changes sign when turned upside down, and from left to right.
type part struct{ oddDown, oddAcross bool }

// parts lists the cosine filter's two parts, then the sine filter's.
var parts = [...]part{{false, false}, {true, true}, {false, true}, {true, false}}

func newBank(s Settings, gabors []gabor, height, width int) *bank {
	b := &bank{
		radius:       s.radius(),
		orientations: s.Orientations,
		width:        width,
		rows:         s.interior(height),
		columns:      s.interior(width),
	}
	b.pitch = b.run() + 2*b.radius
	half := gabors[:len(gabors)/2+1]
	for first := 0; first < len(half); first += kernel.PairFilters {
		var group [len(parts)][]kernel.Pair
		for p, part := range parts {
			group[p] = b.pairs(half[first:min(first+kernel.PairFilters, len(half))], part)
		}
		b.groups = append(b.groups, group)
	}
	return b
}

// run returns the number of places that are filtered in each row.
func (b *bank) run() int { return max(b.columns, kernel.PairRun) }

// pairs returns one part of some filters, as taps on the folded rows.
func (b *bank) pairs(gabors []gabor, p part) (pairs []kernel.Pair) {
	h := b.radius
	for i := range h + 1 {
		for j := 0; i*i+j*j <= h*h; j++ {
			if i == 0 && p.oddDown || j == 0 && p.oddAcross {
				continue
			}
			pair := kernel.Pair{Left: i*b.pitch + h + j, Right: i*b.pitch + h - j}
			for f, g := range gabors {
				taps := g.cosine
				if p.oddDown != p.oddAcross {
					taps = g.sine
				}
				below, above := taps[g.tap(i, j)], taps[g.tap(-i, j)]
				if p.oddDown {
					above = -above
				}
				weight := (below + above) / 2
				// Folding counts the centre's row and column twice.
				if i == 0 {
					weight /= 2
				}
				if j == 0 {
					weight /= 2
				}
				pair.Weights[f] = weight
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// size returns the number of energies in an image.
func (b *bank) size() int { return b.orientations * b.rows * b.columns }

// energy writes an image's energies to dst, by orientation, then row and column of the interior, and returns their sum.
func (b *bank) energy(ctx context.Context, dst, pixels []float64) (total float64, err error) {
	scratch := b.newScratch()
	for y := range b.rows {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		total = b.rowEnergy(scratch, dst, pixels, y, total)
	}
	return total, nil
}

// rowScratch is what one thread needs to filter a row.
type rowScratch struct {
	sums, differences []float64 // of the rows that lie equally far above and below
	responses         [len(parts)][]float64
}

func (b *bank) newScratch() *rowScratch {
	folded := (b.radius + 1) * b.pitch
	s := &rowScratch{sums: make([]float64, folded), differences: make([]float64, folded)}
	for p := range s.responses {
		s.responses[p] = make([]float64, kernel.PairFilters*b.run())
	}
	return s
}

// rowEnergy writes the energies of row y of the interior to dst, and returns total plus their sum.
func (b *bank) rowEnergy(s *rowScratch, dst, pixels []float64, y int, total float64) float64 {
	row := func(k int) []float64 { return dst[(k*b.rows+y)*b.columns:][:b.columns] }
	h, run := b.radius, b.run()
	used := b.width - 1
	for i := range h + 1 {
		below := pixels[(y+h+i)*b.width:][:used]
		above := pixels[(y+h-i)*b.width:][:used]
		floats.AddTo(s.sums[i*b.pitch:][:used], below, above)
		floats.SubTo(s.differences[i*b.pitch:][:used], below, above)
	}
	r := &s.responses
	for g, group := range b.groups {
		for p, part := range parts {
			folded := s.sums
			if part.oddDown {
				folded = s.differences
			}
			kernel.FilterPairs(r[p], folded, group[p], part.oddAcross)
		}
		for f := range min(kernel.PairFilters, b.orientations/2+1-g*kernel.PairFilters) {
			k := g*kernel.PairFilters + f
			// Orientations 0 and A/2 are their own mirror images.
			mirror := (b.orientations - k) % b.orientations
			at := f * run
			ownSum, mirroredSum := joinParts(row(k), row(mirror), r[0][at:], r[1][at:], r[2][at:], r[3][at:])
			total += ownSum
			if mirror != k {
				total += mirroredSum
			}
		}
	}
	return total
}

// joinParts writes a row of energies for an orientation and for its mirror image, and returns the sum of each.
func joinParts(own, mirrored, cosEven, cosOdd, sinEven, sinOdd []float64) (ownSum, mirroredSum float64) {
	n := len(own)
	mirrored, cosEven, cosOdd, sinEven, sinOdd = mirrored[:n], cosEven[:n], cosOdd[:n], sinEven[:n], sinOdd[:n]
	for x := range own {
		c, s := cosEven[x]+cosOdd[x], sinEven[x]+sinOdd[x]
		mc, ms := cosEven[x]-cosOdd[x], sinEven[x]-sinOdd[x]
		energy, mirroredEnergy := c*c+s*s, mc*mc+ms*ms
		mirrored[x] = mirroredEnergy
		own[x] = energy
		ownSum += energy
		mirroredSum += mirroredEnergy
	}
	return ownSum, mirroredSum
}
