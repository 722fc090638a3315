package data

import (
	"unsafe"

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

// nearBytes is about how much a core's own caches hold.
const nearBytes = 1 << 20

// permute swaps item i with item draw mod (i + 1), from the last i down to 1.
func permute[T any](items []T, p *permuter) {
	for len(items) > 1 {
		places := p.next(len(items))
		if uintptr(len(items))*unsafe.Sizeof(items[0]) <= nearBytes {
			swapLast(items, places)
		} else {
			swapLastFromAfar(items, places)
		}
		items = items[:len(items)-len(places)]
	}
}

// swapLast swaps the last item with the one at the first place, the last but one with that at the second, and so on.
func swapLast[T any](items []T, places []uint32) {
	i := len(items)
	for _, j := range places {
		i--
		items[i], items[j] = items[j], items[i]
	}
}

// swapLastFromAfar is [swapLast] for so many items that each swap would wait for memory. It asks for them ahead.
func swapLastFromAfar[T any](items []T, places []uint32) {
	const group, ahead = 64, 256
	kernel.Prefetch(items, places[:min(ahead, len(places))])
	for len(places) >= ahead+group {
		kernel.Prefetch(items, places[ahead:ahead+group])
		swapLast(items, places[:group])
		items = items[:len(items)-group]
		places = places[group:]
	}
	swapLast(items, places)
}
