package tuples

import (
	"cmp"
	"math"
	"slices"
)

// tuple is a set of pixels and its score.
type tuple struct {
	pixels []int // in row order
	score  int64
	groups *[sides]groups // nil unless they are kept for its children
}

// candidate is a tuple grown by one pixel. Most are dropped, so their pixels are never listed.
type candidate struct {
	parent *tuple
	pixel  int
	score  int64
}

// at returns the candidate's pixel i, in row order.
func (c candidate) at(i int) int {
	pixels := c.parent.pixels
	switch {
	case i < len(pixels) && pixels[i] < c.pixel:
		return pixels[i]
	case i > 0 && pixels[i-1] > c.pixel:
		return pixels[i-1]
	}
	return c.pixel
}

func (c candidate) size() int { return len(c.parent.pixels) + 1 }

func (c candidate) tuple() *tuple {
	pixels := make([]int, c.size())
	for i := range pixels {
		pixels[i] = c.at(i)
	}
	return &tuple{pixels: pixels, score: c.score}
}

// compare puts the higher score first, and then the lower pixels. It is 0 only for equal sets.
func compare(a, b candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	for i := range min(a.size(), b.size()) {
		if order := cmp.Compare(a.at(i), b.at(i)); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.size(), b.size())
}

// compareSmallerFirst is compare, but that a tuple which gains nothing over a smaller one comes after it.
func compareSmallerFirst(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.size(), b.size()), compare(a, b))
}

// shortlist keeps the best distinct candidates that it is offered.
type shortlist struct {
	limit      int
	rank       func(a, b candidate) int // by score first
	floor      int64                    // a lower score cannot get in
	candidates []candidate
}

func newShortlist(limit int, rank func(a, b candidate) int) *shortlist {
	const firstRoom = 128 // enough for a pixel's pairs, usually
	room := make([]candidate, 0, min(limit, firstRoom)+1)
	return &shortlist{limit: limit, rank: rank, floor: math.MinInt64, candidates: room}
}

func (l *shortlist) offer(c candidate) {
	if c.score >= l.floor {
		l.add(c)
	}
}

// shortLimit is the longest list that is kept in order all the time. A longer one is sorted now and then.
const shortLimit = 32

func (l *shortlist) isKeptInOrder() bool { return l.limit <= shortLimit }

func (l *shortlist) add(c candidate) {
	if l.isKeptInOrder() {
		l.insert(c)
		return
	}
	l.candidates = append(l.candidates, c)
	if len(l.candidates)/2 >= l.limit {
		l.best()
	}
}

// insert puts a candidate in its place, unless the list has it.
func (l *shortlist) insert(c candidate) {
	place := len(l.candidates)
	for place > 0 && l.candidates[place-1].score < c.score {
		place--
	}
	for ; place > 0 && l.candidates[place-1].score == c.score; place-- {
		order := l.rank(l.candidates[place-1], c)
		if order == 0 {
			return
		}
		if order < 0 {
			break
		}
	}
	l.candidates = slices.Insert(l.candidates, place, c)
	l.trim()
}

// best returns the candidates in order.
func (l *shortlist) best() []candidate {
	if l.isKeptInOrder() {
		return l.candidates
	}
	slices.SortFunc(l.candidates, l.rank)
	l.candidates = slices.CompactFunc(l.candidates, func(a, b candidate) bool { return compare(a, b) == 0 })
	l.trim()
	return l.candidates
}

// trim drops the candidates beyond the limit. They must be in order.
func (l *shortlist) trim() {
	if len(l.candidates) >= l.limit {
		l.candidates = l.candidates[:l.limit]
		l.floor = l.candidates[l.limit-1].score
	}
}
