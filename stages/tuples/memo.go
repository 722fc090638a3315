package tuples

import (
	"encoding/binary"
	"maps"
	"slices"
)

// scoreMemo remembers the scores of tuples' children, by pixel, since later rounds grow many of the same tuples.
type scoreMemo struct {
	known map[string]memoEntry
	most  int
	spare [][]int64 // from the entries that were dropped
}

type memoEntry struct {
	pixels []int
	scores []int64
}

func newScoreMemo(most int) scoreMemo { return scoreMemo{known: map[string]memoEntry{}, most: most} }

// scoresOf returns nil for a tuple that it does not know.
func (m *scoreMemo) scoresOf(t *tuple) []int64 { return m.known[t.key()].scores }

// add remembers a copy of the scores, if there is room.
func (m *scoreMemo) add(t *tuple, scores []int64) {
	if len(m.known) >= m.most {
		return
	}
	var room []int64
	if last := len(m.spare) - 1; last >= 0 {
		room, m.spare = m.spare[last], m.spare[:last]
	}
	m.known[t.key()] = memoEntry{t.pixels, append(room[:0], scores...)}
}

// drop forgets the tuples that have a pixel which is taken, as they cannot come up again.
func (m *scoreMemo) drop(isTaken func(pixel int) bool) {
	maps.DeleteFunc(m.known, func(_ string, entry memoEntry) bool {
		isGone := slices.ContainsFunc(entry.pixels, isTaken)
		if isGone {
			m.spare = append(m.spare, entry.scores)
		}
		return isGone
	})
}

func (t *tuple) key() string {
	key := make([]byte, 0, 64)
	for _, pixel := range t.pixels {
		key = binary.AppendUvarint(key, uint64(pixel))
	}
	return string(key)
}
