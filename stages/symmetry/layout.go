// Package symmetry learns which rearrangements of a patch's pixels leave the frequencies of its patterns as they were.
//
// A pattern is packed into a key (layout.go) and counted in a tally. A scorer measures how far one permutation moves
// those counts, and a screen discards most of the 362,880 permutations of nine pixels after a look at the commonest
// patterns.
package symmetry

import "math/bits"

// layout says how a patch's pixels are packed into a key: a few words, with earlier pixels in higher bits,
// so that keys sort as their patterns do.
type layout struct {
	outline
	levels int

	depth   int // bits a pixel
	perWord int // pixels in each word but the last
	words   int
}

func newLayout(o outline, levels int) layout {
	depth := bits.Len(uint(levels - 1))
	perWord := 64 / depth
	return layout{o, levels, depth, perWord, (o.size() + perWord - 1) / perWord}
}

// bits returns how many bits of a key are used.
func (l layout) bits() int { return l.size() * l.depth }

// place returns the position of a pixel's lowest bit, counting 64 for each word before its own.
func (l layout) place(pixel int) int {
	word := pixel / l.perWord
	last := min((word+1)*l.perWord, l.size()) - 1
	return 64*word + (last-pixel)*l.depth
}

// unpack writes the pixels of a key.
func (l layout) unpack(pixels []uint8, key []uint64) {
	for word, packed := range key {
		for i := min((word+1)*l.perWord, len(pixels)) - 1; i >= word*l.perWord; i-- {
			pixels[i] = uint8(packed & (1<<l.depth - 1))
			packed >>= l.depth
		}
	}
}

// pack writes the key of the patch that begins at pixels[0], in an image whose rows are rowLength apart.
func (l *layout) pack(key []uint64, pixels []uint8, rowLength int) {
	var packed uint64
	word, room, depth := 0, l.perWord, uint(l.depth)&63
	for row := range l.height {
		for column, pixel := range pixels[row*rowLength:][:l.width] {
			if !l.mask.Has(row*l.width + column) {
				continue
			}
			if room == 0 {
				key[word] = packed
				word++
				packed, room = 0, l.perWord
			}
			packed = packed<<depth | uint64(pixel)
			room--
		}
	}
	key[word] = packed
}

// grid is a rectangle of places in an image.
type grid struct{ down, across, stride, rowLength int }

// scan packs the patches at a grid of places, of which the first begins at pixels[0].
// It fills keys with one row of them at a time, and calls visit after each.
func (l *layout) scan(keys []uint64, pixels []uint8, g grid, visit func()) {
	if l.mask == nil && l.words == 1 && g.stride == 1 && g.across > 1 {
		for row := range g.down + l.height - 1 {
			l.slideDown(keys, pixels[row*g.rowLength:])
			if row >= l.height-1 {
				visit()
			}
		}
		return
	}
	for row := range g.down {
		for column := range g.across {
			l.pack(keys[column*l.words:], pixels[(row*g.rowLength+column)*g.stride:], g.rowLength)
		}
		visit()
	}
}

// slideDown moves a row of neighbouring windows down by one pixel: each key loses its top row and gains one from
// pixels.
func (l *layout) slideDown(keys []uint64, pixels []uint8) {
	depth, rowBits := uint(l.depth)&63, uint(l.width*l.depth)
	rowMask, mask := uint64(1)<<rowBits-1, uint64(1)<<l.bits()-1
	kept := mask &^ rowMask
	var row uint64
	for _, pixel := range pixels[:l.width-1] {
		row = row<<depth | uint64(pixel)
	}
	for i, pixel := range pixels[l.width-1:][:len(keys)] {
		row = row<<depth | uint64(pixel)
		keys[i] = keys[i]<<(rowBits&63)&kept | row&rowMask
	}
}

// mover permutes the pixels of keys.
type mover struct {
	bits []int32 // for each bit of a key, where it goes
	// For a key of one word: what each value of each of its bytes becomes.
	bytes [][256]uint64
}

// newMover returns a mover for about that many keys.
func (l layout) newMover(o order, keys int) mover {
	m := mover{bits: make([]int32, 64*l.words)}
	for to, from := range o {
		for bit := range l.depth {
			m.bits[l.place(from)+bit] = int32(l.place(to) + bit)
		}
	}
	if l.words > 1 || keys < 256 {
		return m
	}
	m.bytes = make([][256]uint64, (l.bits()+7)/8)
	for b := range m.bytes {
		for value := uint(1); value < 256; value++ {
			lowest := 8*b + bits.TrailingZeros(value)
			m.bytes[b][value] = m.bytes[b][value&(value-1)] | 1<<m.bits[lowest]
		}
	}
	return m
}

// moveAll writes the keys that some patterns have once they are permuted. keys has those of all patterns.
func (m *mover) moveAll(moved, keys []uint64, patterns []int32) {
	if m.bytes == nil {
		words := len(m.bits) / 64
		for i, pattern := range patterns {
			m.move(moved[i*words:][:words], keys[int(pattern)*words:][:words])
		}
		return
	}
	for i, pattern := range patterns {
		one, rest := uint64(0), keys[pattern]
		for b := range m.bytes {
			one |= m.bytes[b][uint8(rest)]
			rest >>= 8
		}
		moved[i] = one
	}
}

// move writes the key of a permuted pattern, a bit at a time.
func (m *mover) move(moved, key []uint64) {
	clear(moved)
	for word, packed := range key {
		for ; packed != 0; packed &= packed - 1 {
			to := m.bits[64*word+bits.TrailingZeros64(packed)]
			moved[to>>6] |= 1 << (to & 63)
		}
	}
}
