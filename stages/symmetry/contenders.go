package symmetry

import "slices"

const (
	// mostEnumerated is the number of pixels up to which every permutation is tried.
	mostEnumerated = 9
	// triples is the number of ways to write three of those pixels in a row.
	triples = mostEnumerated * mostEnumerated * mostEnumerated
)

// thirds is a permutation of up to nine pixels, as three triples. The pixels that a smaller patch lacks stay in place.
type thirds [3]uint16

// contender stands for a permutation and its inverse, which always have the same divergence.
// The one that comes first in a dictionary is forward.
type contender struct {
	forward, backward thirds
	atLeast           divergence
}

func contenderOf(o order) contender {
	inverse := o.inverse()
	if slices.Compare(inverse, o) < 0 {
		o, inverse = inverse, o
	}
	return contender{forward: thirdsOf(o), backward: thirdsOf(inverse)}
}

// placeValues says what a pixel is worth at each place of a triple.
var placeValues = [3]int{mostEnumerated * mostEnumerated, mostEnumerated, 1}

func splitTriple(triple uint16) [3]int {
	const n = mostEnumerated
	return [3]int{int(triple) / (n * n), int(triple) / n % n, int(triple) % n}
}

func thirdsOf(o order) (p thirds) {
	for place := range mostEnumerated {
		pixel := place
		if place < len(o) {
			pixel = o[place]
		}
		p[place/3] += uint16(pixel * placeValues[place%3])
	}
	return p
}

func (p thirds) order(size int) order {
	o := make(order, 0, mostEnumerated)
	for _, triple := range p {
		from := splitTriple(triple)
		o = append(o, from[:]...)
	}
	return o[:size]
}

// word is [thirds] in one number, whose order is the dictionary's.
type word uint64

func packThird(third, triple int) word { return word(triple) << (16 * (2 - third)) }

func (p word) thirds() thirds { return thirds{uint16(p >> 32), uint16(p >> 16), uint16(p)} }

// choice is one triple as one third of a permutation.
type choice struct {
	pixels            uint // a bit for each of the three
	forward, backward word // what it adds to the permutation, and to its inverse
}

// lister lists the permutations of a patch's pixels, a third at a time.
type lister struct {
	first, second []choice
	last          [1 << mostEnumerated][]choice // by their pixels
}

func newLister(size int) *lister {
	l := &lister{}
	for triple := range triples {
		if c, fits := newChoice(size, 0, triple); fits {
			l.first = append(l.first, c)
		}
		if c, fits := newChoice(size, 1, triple); fits {
			l.second = append(l.second, c)
		}
		if c, fits := newChoice(size, 2, triple); fits {
			l.last[c.pixels] = append(l.last[c.pixels], c)
		}
	}
	return l
}

// newChoice reports false for a triple that repeats a pixel, or moves one that a patch of that size lacks.
func newChoice(size, third, triple int) (c choice, fits bool) {
	c.forward = packThird(third, triple)
	for i, pixel := range splitTriple(uint16(triple)) {
		place := 3*third + i
		if c.pixels>>pixel&1 == 1 || max(place, pixel) >= size && pixel != place {
			return c, false
		}
		c.pixels |= 1 << pixel
		c.backward += packThird(pixel/3, place*placeValues[pixel%3])
	}
	return c, true
}

// appendContenders appends those that begin with the first third.
func (l *lister) appendContenders(contenders []contender, first choice) []contender {
	const allPixels = 1<<mostEnumerated - 1
	for _, second := range l.second {
		if first.pixels&second.pixels != 0 {
			continue
		}
		for _, last := range l.last[allPixels&^(first.pixels|second.pixels)] {
			forward := first.forward + second.forward + last.forward
			backward := first.backward + second.backward + last.backward
			if forward <= backward {
				contenders = append(contenders, contender{forward: forward.thirds(), backward: backward.thirds()})
			}
		}
	}
	return contenders
}

func factorial(n int) int {
	if n <= 1 {
		return 1
	}
	return n * factorial(n-1)
}
