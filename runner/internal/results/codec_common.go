package results

import (
	"sync"

	"github.com/xp/xp/runner/internal/wire"
)

// codec encodes and decodes one manifest's points. A computation that many of them have in common, such as that of
// a fixed step, stays in memory, and an encoded point holds only its number.
type codec struct {
	mu       sync.Mutex
	common   []*Computation
	number   map[*Computation]int  // its position in common, from 1
	seenOnce map[*Computation]bool // lately; one that comes again becomes common
}

// maxCommon bounds the memory that goes to common computations, and to finding them.
const maxCommon = 1024

// codeNumbered codes a computation by its number if it is common. Any other has the number 0, and follows in full.
func (k *codec) codeNumbered(c *wire.Coder, computation **Computation) {
	number := k.numberOf(*computation) // in decoding, it is still nil
	wire.Int(c, &number)
	switch {
	case number == 0:
		wire.Optional(c, computation, codeComputation)
	case c.Decoding():
		*computation = k.numbered(number)
	}
}

// numberOf returns 0 for a computation that is not common.
func (k *codec) numberOf(computation *Computation) int {
	if computation == nil {
		return 0
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.number == nil {
		k.number = map[*Computation]int{}
		k.seenOnce = map[*Computation]bool{}
	}
	if number := k.number[computation]; number > 0 {
		return number
	}
	if len(k.common) == maxCommon {
		return 0
	}
	if k.seenOnce[computation] {
		k.common = append(k.common, computation)
		k.number[computation] = len(k.common)
		return len(k.common)
	}
	if len(k.seenOnce) == maxCommon {
		clear(k.seenOnce)
	}
	k.seenOnce[computation] = true
	return 0
}

func (k *codec) numbered(number int) *Computation {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.common[number-1]
}
