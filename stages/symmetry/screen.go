package symmetry

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/xp/xp/stages"
)

// batch is the most patterns that are looked up in one pass.
const batch = 64

// screen raises the lower bounds of many contenders cheaply, a batch of patterns at a time.
//
// Each pair's term is charged to its commoner pattern, which is paired once by a permutation and once by the inverse.
// So when the patterns are visited from the commonest down, most of a divergence comes early.
//
// A pattern's code is a weighted sum of its pixels, so the code of a permuted pattern is the sum of three numbers that
// can be tabled for each third. Where there are too many patterns for each to have a code of its own, a code stands for
// the commonest that has it. A commoner partner is charged less, so the bound still holds.
type screen struct {
	*scorer
	weights [mostEnumerated]uint32
	classOf []uint16 // by code, modulo its length, which is a power of two

	inUse   [3][]uint16 // for each third, the triples that contenders may have there
	partial [3][triples][batch]uint32
	charges [][]divergence // for each pattern of the batch, its row of terms
}

func newScreen(ctx context.Context, w *stages.Work, s *scorer) (*screen, error) {
	sc := &screen{scorer: s}
	codes := 16 << bits.Len(uint(s.patterns())) // few enough collisions to lower a bound by under a sixteenth
	possible := math.Pow(float64(s.levels), float64(s.size()))
	random := rand.New(rand.NewPCG(0, 0))
	for i, weight := 0, uint32(1); i < s.size(); i, weight = i+1, weight*uint32(s.levels) {
		sc.weights[i] = weight
		if possible > float64(codes) {
			sc.weights[i] = random.Uint32() | 1
		}
	}
	for float64(codes/2) >= possible {
		codes /= 2
	}
	var err error
	sc.classOf, err = stages.Make[uint16](ctx, w, "the index of patterns", codes)
	if err != nil {
		return nil, err
	}
	var pixels [mostEnumerated]uint8
	for pattern, class := range s.class {
		s.unpack(pixels[:s.size()], s.key(pattern))
		var code uint32
		for i, pixel := range pixels {
			code += uint32(pixel) * sc.weights[i]
		}
		slot := &sc.classOf[code&uint32(codes-1)]
		*slot = max(*slot, uint16(class))
	}
	var distinct []uint16
	for triple := range uint16(triples) {
		if from := splitTriple(triple); from[0] != from[1] && from[0] != from[2] && from[1] != from[2] {
			distinct = append(distinct, triple)
		}
	}
	sc.inUse = [3][]uint16{distinct, slices.Clone(distinct), slices.Clone(distinct)}
	return sc, nil
}

// narrowTo keeps only the triples of these contenders in use. With few left, tabling all would take most of the time.
func (sc *screen) narrowTo(groups [][]contender) {
	var used [3][triples]bool
	for _, group := range groups {
		for _, c := range group {
			for third := range used {
				used[third][c.forward[third]] = true
				used[third][c.backward[third]] = true
			}
		}
	}
	for third := range used {
		isUnused := func(triple uint16) bool { return !used[third][triple] }
		sc.inUse[third] = slices.DeleteFunc(sc.inUse[third], isUnused)
	}
}

// load prepares for a batch of patterns.
func (sc *screen) load(patterns []int32) {
	var planes [mostEnumerated][batch]uint32
	var pixels [mostEnumerated]uint8
	sc.charges = sc.charges[:0]
	for j, pattern := range patterns {
		sc.charges = append(sc.charges, sc.termsOf(sc.class[pattern]))
		sc.unpack(pixels[:sc.size()], sc.key(int(pattern)))
		for i, pixel := range pixels {
			planes[i][j] = uint32(pixel)
		}
	}
	for third := range sc.partial {
		var weighted [3][mostEnumerated][batch]uint32 // by the place in the third, and the pixel that goes there
		for place := range weighted {
			for pixel := range planes {
				for j, level := range planes[pixel][:len(patterns)] {
					weighted[place][pixel][j] = level * sc.weights[3*third+place]
				}
			}
		}
		for _, triple := range sc.inUse[third] {
			from := splitTriple(triple)
			codes := sc.partial[third][triple][:len(patterns)]
			addThree(codes, &weighted[0][from[0]], &weighted[1][from[1]], &weighted[2][from[2]])
		}
	}
}

func addThree(sums []uint32, a, b, c *[batch]uint32) {
	for j := range min(len(sums), batch) {
		sums[j] = a[j] + b[j] + c[j]
	}
}

// raise adds the batch's patterns to the contenders' bounds, and returns those that stay within the limit.
func (sc *screen) raise(contenders []contender, limit divergence) []contender {
	kept := 0
	for _, c := range contenders {
		c.atLeast += sc.charge(c.forward) + sc.charge(c.backward)
		contenders[kept] = c
		if c.atLeast <= limit {
			kept++
		}
	}
	return contenders[:kept]
}

// charge returns at most what the batch's patterns are charged for their images under a permutation.
// It is apart so as to have every register.
//
//go:noinline
func (sc *screen) charge(p thirds) (sum divergence) {
	a, b, c := &sc.partial[0][p[0]], &sc.partial[1][p[1]], &sc.partial[2][p[2]]
	classOf, mask := sc.classOf, uint32(len(sc.classOf)-1)
	for j, charges := range sc.charges[:min(len(sc.charges), batch)] {
		sum += charges[classOf[(a[j]+b[j]+c[j])&mask]]
	}
	return sum
}
