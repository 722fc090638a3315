package categorize

import (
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

// poolingOf chooses the quicker pooling for images; results do not depend on it.
func poolingOf(images *stages.Images) pooling {
	return choosePooling(images.Shape, func(buffer *[]float64, i int) []float64 {
		return images.ReadFloats(buffer, i, i+1)
	})
}

// choosePooling tries squares on some pairs of images. Squares make bounds four times as cheap, but the smallest images
// are cheap anyway, and on noise the bounds would rule out too little.
func choosePooling(images stages.Shape, image vectors) pooling {
	const small, pairs = 40, 32
	const worthKeeping = 0.65 // squares keep about half of the distance between two images of noise
	p := pooling{images.Height, images.Width, images.Size() > small}
	if !p.squares || images.Count < 2*pairs {
		return p
	}
	var a, b sketch
	var buffers [2][]float64
	var distance, kept float64
	for i := range pairs {
		first := i * (images.Count / pairs)
		second := first + images.Count/pairs/2
		a.draw(p, image(&buffers[0], first))
		b.draw(p, image(&buffers[1], second))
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

// poolsAcross returns the number of squares in a row.
func (p pooling) poolsAcross() int { return (p.width + 1) / 2 }

// pools returns the length of a pooled vector.
func (p pooling) pools() int {
	if p.squares {
		return (p.height + 1) / 2 * p.poolsAcross()
	}
	return p.size()
}

// fineSize returns the room for a vector's fine shares. Only a pooled one has any.
func (p pooling) fineSize() int {
	if p.squares {
		return roundUp(p.size(), kernel.OverlapLanes)
	}
	return 0
}

// pool returns the pooled vector, which may be in buffer, and its total.
func (p pooling) pool(buffer, vector []float64) (pools []float64, total float64) {
	if !p.squares {
		return vector, sum(vector)
	}
	rowPairs := p.height / 2
	paired, lastRow := vector[:2*rowPairs*p.width], vector[2*rowPairs*p.width:]
	total = kernel.PoolSquares(buffer, paired, p.width)
	lastPools := buffer[rowPairs*p.poolsAcross():]
	for c := 0; c < len(lastRow); c += 2 { // if the height is odd
		pool := lastRow[c]
		if c+1 < len(lastRow) {
			pool += lastRow[c+1]
		}
		lastPools[c/2] = pool
		total += pool
	}
	return buffer, total
}

// sum adds up non-negative numbers.
func sum(values []float64) float64 { return kernel.Overlap(1, values, values) }
