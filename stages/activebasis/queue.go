package activebasis

import "math"

// candidate is a place with its gain, packed so that the better of two is the lower number: the one with the greater
// gain, then the lowest row, column and orientation.
type candidate uint64

// mostPlaces is how many places a candidate can tell apart.
const mostPlaces = 1 << 32

// newCandidate packs a place in g with a gain that is at most 0.
func newCandidate(g grid, p place, gain float32) candidate {
	const sign = 1 << 31
	return candidate(math.Float32bits(gain)&^sign)*mostPlaces + candidate((p.Y*g.columns.to+p.X)*g.orientations+p.K)
}

func (c candidate) gain() float32 { return -math.Float32frombits(uint32(c / mostPlaces)) }

func (c candidate) place(g grid) place {
	rank, orientations, width := uint32(c), uint32(g.orientations), uint32(g.columns.to)
	return place{int(rank / orientations / width), int(rank / orientations % width), int(rank % orientations)}
}

// queue is a heap with the best candidate first. It is in the innermost loop, where container/heap's calls cost too
// much.
type queue []candidate

// arrange makes a heap of candidates in any order.
func (q queue) arrange() {
	for i := len(q)/2 - 1; i >= 0; i-- {
		q.sink(i, q[i])
	}
}

// eachLeader visits the candidates, from i down, that have the first one's gain.
func (q queue) eachLeader(i int, visit func(candidate)) {
	if i < len(q) && q[i].gain() == q[0].gain() {
		visit(q[i])
		q.eachLeader(2*i+1, visit)
		q.eachLeader(2*i+2, visit)
	}
}

// sink replaces the candidate at i with one that is no better.
func (q queue) sink(i int, c candidate) {
	for child := 2*i + 1; child < len(q); i, child = child, 2*child+1 {
		left := q[child]
		better := min(left, q[min(child+1, len(q)-1)])
		if c <= better {
			break
		}
		var right int // set without a branch, which could not be predicted
		if better < left {
			right = 1
		}
		q[i], child = better, child+right
	}
	q[i] = c
}
