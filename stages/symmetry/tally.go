package symmetry

import (
	"math/bits"
	"slices"

	"github.com/xp/xp/stages/internal/slice"
)

// tally counts patterns in each of two halves of a sample. Patterns are numbered from 0 as they first appear.
type tally struct {
	layout
	keys   []uint64 // words for each pattern
	counts [][2]int

	slots  []int32 // a pattern's number plus 1, or 0
	direct bool    // a key is its own slot; otherwise slots is a hash table
}

// newTally returns a tally for about that many patches.
func newTally(l layout, patches int) *tally {
	if l.indexesTable(patches) {
		return &tally{layout: l, slots: make([]int32, 1<<l.bits()), direct: true}
	}
	return &tally{layout: l, slots: make([]int32, 64)}
}

// indexesTable reports whether a table with a place for every key is small enough, for so many patches.
func (l layout) indexesTable(patches int) bool {
	const mostBits = 20
	return l.bits() <= mostBits && 1<<l.bits() <= 16*patches
}

func (t *tally) patterns() int { return len(t.counts) }

func (t *tally) key(pattern int) []uint64 { return t.keys[pattern*t.words:][:t.words] }

func (t *tally) count(pattern int) int { return t.counts[pattern][0] + t.counts[pattern][1] }

// totals returns the number of patches in each half.
func (t *tally) totals() (first, second int) {
	for _, counts := range t.counts {
		first += counts[0]
		second += counts[1]
	}
	return first, second
}

// bytesPerPattern bounds a tally's memory, with the room that its slices have to grow.
func (l layout) bytesPerPattern() float64 { return 1.25*float64(8*l.words+16) + 32 }

// home returns the slot at which the search for a key begins.
func (t *tally) home(key []uint64) int {
	if t.direct {
		return int(key[0])
	}
	var hash uint64
	for _, word := range key {
		high, low := bits.Mul64(hash^word^0x243f6a8885a308d3, 0x9e3779b97f4a7c15)
		hash = high ^ low
	}
	return int(hash) & (len(t.slots) - 1)
}

// slot returns where a key is, or where it would go.
func (t *tally) slot(key []uint64) *int32 {
	for i := t.home(key); ; i = (i + 1) & (len(t.slots) - 1) {
		if slot := &t.slots[i]; *slot == 0 || slices.Equal(t.key(int(*slot-1)), key) {
			return slot
		}
	}
}

// findAll is find for a [batch] of keys at most, in a tally that has a pattern. Each look-up would wait for memory
// twice, and then mispredict a branch. So it looks in every key's home, lists the keys that may not be the one that is
// there, and only then searches for those.
func (t *tally) findAll(patterns []int32, keys []uint64) {
	words := t.words
	for i := range patterns {
		patterns[i] = t.slots[t.home(keys[i*words:][:words])] - 1
	}
	if t.direct {
		return
	}
	var doubtful [batch]uint8
	count := 0
	uncomparedWords := uint64(words - 1)
	for i, atHome := range patterns {
		// A key is in doubt if its first word is not that of the pattern in its home, or if it has more words.
		// These are numbers and not truth values, which Go would turn into branches.
		differingBits := keys[i*words] ^ t.keys[orFirst(atHome)*words]
		doubt := differingBits | uncomparedWords
		if atHome < 0 { // its home is empty, so it has not appeared
			doubt = 0
		}
		doubtful[count%batch] = uint8(i)
		if doubt != 0 {
			count++
		}
	}
	for _, i := range doubtful[:count] {
		patterns[i] = int32(t.find(keys[int(i)*words:][:words]))
	}
}

// orFirst turns −1, for no pattern, into pattern 0. Go would compile max to a branch here, which cannot be foreseen.
func orFirst(pattern int32) int { return int(pattern &^ (pattern >> 31)) }

// find returns a pattern's number, or −1 if it has not appeared.
func (t *tally) find(key []uint64) int { return int(*t.slot(key)) - 1 }

// enter returns a pattern's number, giving it one if it is new.
func (t *tally) enter(key []uint64) int {
	slot := t.slot(key)
	if *slot != 0 {
		return int(*slot - 1)
	}
	t.keys = append(t.keys, key...)
	t.counts = append(t.counts, [2]int{})
	*slot = int32(t.patterns())
	if !t.direct && 4*t.patterns() > len(t.slots) {
		t.slots = slice.MakeLarge[int32](2 * len(t.slots))
		for pattern := range t.patterns() {
			*t.slot(t.key(pattern)) = int32(pattern + 1)
		}
	}
	return t.patterns() - 1
}

// add counts a patch for each key.
func (t *tally) add(keys []uint64, half uint8) {
	if !t.direct {
		for ; len(keys) > 0; keys = keys[t.words:] {
			pattern := t.enter(keys[:t.words])
			t.counts[pattern][half&1]++
		}
		return
	}
	slots := t.slots
	for i, key := range keys {
		if slots[key] == 0 {
			t.enter(keys[i : i+1])
		}
		t.counts[slots[key]-1][half&1]++
	}
}

// addCounts counts so many patches of one pattern in each half.
func (t *tally) addCounts(key []uint64, counts [2]int) {
	pattern := t.enter(key)
	t.counts[pattern][0] += counts[0]
	t.counts[pattern][1] += counts[1]
}

func (t *tally) merge(other *tally) {
	for pattern, counts := range other.counts {
		t.addCounts(other.key(pattern), counts)
	}
}
