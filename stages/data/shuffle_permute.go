package data

import (
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/random"
	"github.com/xp/xp/stages/internal/slice"
)

// permuter draws the places of swaps from a stream, a batch at a time.
type permuter struct {
	stream random.Additive
	places []uint32
}

// next returns the places for the last of so many items, and for some of those before it.
func (p *permuter) next(items int) []uint32 {
	const batch = 16 << 10
	p.places = slice.Resize(p.places, min(items-1, batch))
	p.stream.Fill(p.places)
	kernel.Remainders(p.places, items)
	return p.places
}

// permute swaps item i with item draw mod (i + 1), from the last i down to 1.
func permute[T kernel.Word](items []T, p *permuter) {
	for len(items) > 1 {
		places := p.next(len(items))
		kernel.SwapLast(items, places)
		items = items[:len(items)-len(places)]
	}
}
