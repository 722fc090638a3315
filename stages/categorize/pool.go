package categorize

import (
	"fmt"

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

// poolingOf chooses the pooling for pictures. The smallest are cheap to compare as they are.
func poolingOf(height, width int) pooling {
	return pooling{height, width, height*width > 40}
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
	for ; len(vector) >= 2*p.width; vector = vector[2*p.width:] {
		upper := vector[:p.width]
		lower := vector[p.width:][:len(upper)]
		for c := 1; c < len(upper); c += 2 {
			buffer[n] = (upper[c-1] + lower[c-1]) + (upper[c] + lower[c])
			n++
		}
		if c := p.width - 1; c%2 == 0 {
			buffer[n] = upper[c] + lower[c]
			n++
		}
	}
	for ; len(vector) > 1; vector, n = vector[2:], n+1 {
		buffer[n] = vector[0] + vector[1]
	}
	n += copy(buffer[n:], vector)
	return buffer[:n], sum(buffer[:n])
}

// sum adds up non-negative numbers.
func sum(values []float64) float64 { return kernel.Overlap(1, values, values) }
