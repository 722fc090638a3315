package slice

import "slices"

// Leaders keeps the first few, in some order, of all the items that it is offered. It holds about twice as many at most.
type Leaders[T any] struct {
	Keep    int
	Compare func(a, b T) int

	items []T
	full  bool // the first Keep items are in order, and nothing after the last of them can be a leader
}

// Offer adds an item, unless it is known to come too late.
func (l *Leaders[T]) Offer(item T) {
	if l.Keep == 0 || l.full && l.Compare(item, l.items[l.Keep-1]) >= 0 {
		return
	}
	const spare = 64 // so that a very short list is not sorted at every other offer
	if l.items = append(l.items, item); (len(l.items)-spare)/2 >= l.Keep {
		l.Sorted()
	}
}

// Sorted returns the leaders so far, which last until the next offer.
func (l *Leaders[T]) Sorted() []T {
	slices.SortFunc(l.items, l.Compare)
	l.items = l.items[:min(len(l.items), l.Keep)]
	l.full = len(l.items) == l.Keep
	return l.items
}

// Reset forgets the items, and keeps their memory.
func (l *Leaders[T]) Reset() { l.items, l.full = l.items[:0], false }
