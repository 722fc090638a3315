package categorize

import (
	"fmt"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
)

// faintest is the least total that gives a vector a direction. It keeps the ratio of any two totals finite.
const faintest = 1e-150

// pooling shrinks vectors for an index by adding up neighbouring entries. That can only raise a similarity, since
// min(a, x) + min(b, y) ≤ min(a + b, x + y), and where neighbours are alike it raises it little.
type pooling struct {
	height, width int
	squares       bool // a pool is 2×2 pixels, or fewer at an edge; otherwise it is one entry
}

// poolingOf chooses the quicker pooling for images; results do not depend on it. Squares make bounds four times as
// cheap, but the smallest images are cheap anyway, and on noise the bounds would rule out too little. So it tries some
// pairs.
func poolingOf(images *stages.Images) pooling {
	const small, pairs = 40, 32
	const worthKeeping = 0.65 // squares keep about half of the distance between two images of noise
	p := pooling{images.Height, images.Width, images.Size() > small}
	if !p.squares || images.Count < 2*pairs {
		return p
	}
	var a, b query
	var buffers [2][]float64
	var distance, kept float64
	for i := range pairs {
		first := i * (images.Count / pairs)
		second := first + images.Count/pairs/2
		a.prepare(p, images.ReadFloats(&buffers[0], first, first+1))
		b.prepare(p, images.ReadFloats(&buffers[1], second, second+1))
		if !a.blank() && !b.blank() {
			distance += 1 - overlap(a.vector, a.total, b.vector, b.total)
			kept += 1 - overlap(a.pools, a.total, b.pools, b.total)
		}
	}
	p.squares = kept >= worthKeeping*distance
	return p
}

// size returns the length of a vector.
func (p pooling) size() int { return p.height * p.width }

// pools returns the length of a pooled vector.
func (p pooling) pools() int {
	if p.squares {
		return (p.height + 1) / 2 * ((p.width + 1) / 2)
	}
	return p.size()
}

// check refuses vectors that no index can hold.
func (p pooling) check() error {
	if p.pools() > kernel.MaxOverlapRows {
		return fmt.Errorf("vectors of %d numbers are too long to compare; make them smaller", p.size())
	}
	return nil
}

// pool returns the pooled vector, which may be in buffer, and its total.
func (p pooling) pool(buffer, vector []float64) (pools []float64, total float64) {
	if !p.squares {
		return vector, sum(vector)
	}
	n := 0
	put := func(pool float64) {
		buffer[n] = pool
		n, total = n+1, total+pool
	}
	for ; len(vector) >= 2*p.width; vector = vector[2*p.width:] {
		upper := vector[:p.width]
		lower := vector[p.width:][:len(upper)]
		for c := 1; c < len(upper); c += 2 {
			put((upper[c-1] + lower[c-1]) + (upper[c] + lower[c]))
		}
		if c := p.width - 1; c%2 == 0 {
			put(upper[c] + lower[c])
		}
	}
	for ; len(vector) > 1; vector = vector[2:] {
		put(vector[0] + vector[1])
	}
	if len(vector) == 1 {
		put(vector[0])
	}
	return buffer[:n], total
}

// sum adds up non-negative numbers.
func sum(values []float64) float64 { return kernel.Overlap(1, values, values) }
