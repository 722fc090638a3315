package activebasis

import (
	"math"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// boundRows lists every row, with the gain that it would have if each member's highest feature within reach lay at its
// first place. A row without strong edges then never needs a look.
func (l *learner) boundRows() {
	g, allowed := l.layout.oneColumn(), l.allowed
	l.highs = slice.Resize(l.highs, len(l.members)*g.size())
	for i, m := range l.members {
		l.copyMoved(l.highs[i*g.size():][:g.size()], l.rowHighsOf(m.Image), g, m.DY, 0)
	}
	l.row.resize(len(l.members), allowed.rows.len())
	l.rows = l.rows[:0]
	for k := range allowed.orientations {
		for i := range l.row.starts {
			l.row.starts[i] = i*g.size() + g.index(allowed.rows.from, 0, k)
		}
		kernel.SumLargest(l.row.gains, l.highs, l.row.starts, l.weights, l.ways[k].rowOffsets)
		for i, bound := range l.row.gains {
			first := place{allowed.rows.from + i, allowed.columns.from, k}
			l.rows = append(l.rows, newCandidate(allowed, first, bound))
		}
	}
}

func (r *rowGains) resize(members, places int) {
	r.starts = slice.Resize(r.starts, members)
	r.gains = slice.Resize(r.gains, places)
}

// measureRow sets the gains in room to those along the row of a place, and returns the greatest.
func (l *learner) measureRow(room *rowGains, at place) float32 {
	room.resize(len(l.members), l.allowed.columns.len())
	start := l.layout.index(at.Y, l.allowed.columns.from, at.K)
	for i, origin := range l.origins {
		room.starts[i] = origin + start
	}
	return kernel.SumLargest(room.gains, l.maps, room.starts, l.weights, l.ways[at.K].offsets)
}

// lookAtLeader brings the first row of the queue up to date. If its candidate stays the same, it is the best place.
func (l *learner) lookAtLeader() error {
	leader := l.rows[0]
	at := leader.place(l.allowed)
	gain := l.measureRow(&l.row, at)
	at.X = l.allowed.columns.from
	if gain == leader.gain() { // only then is it worth finding the column
		at.X += slices.Index(l.row.gains, gain)
	}
	l.rows.sink(0, newCandidate(l.allowed, at, gain))
	return nil
}

// team looks at several of a learner's rows at once.
type team struct {
	*learner
	each  loop
	rooms []rowGains // one for each thread
}

// lookAt replaces each candidate with the first of the best places in its row.
func (t *team) lookAt(rows []candidate, block int) error {
	return t.each(len(rows), block, func(worker, from, to int) {
		room := &t.rooms[worker]
		for i := from; i < to; i++ {
			at := rows[i].place(t.allowed)
			gain := t.measureRow(room, at)
			at.X = t.allowed.columns.from + slices.Index(room.gains, gain)
			rows[i] = newCandidate(t.allowed, at, gain)
		}
	})
}

// lookAtLeaders is like [learner.lookAtLeader], but gives the other threads the rows that are likely to lead next.
func (t *team) lookAtLeaders() error {
	leaders := slices.Clone(t.rows[:min(len(t.rooms), len(t.rows))])
	if err := t.lookAt(leaders, 1); err != nil {
		return err
	}
	for i, now := range slices.Backward(leaders) { // sinking one moves only those after it
		t.rows.sink(i, now)
	}
	return nil
}

// settleTie returns the best of the places that share the lead, by their gains as float64s. Features that are all but
// saturated, and the faintest members in EM, can differ by less than a float32 sum shows.
func (l *learner) settleTie() place {
	best, most := l.rows[0], math.Inf(-1)
	lead := best.gain()
	l.rows.eachLeader(0, func(row candidate) {
		at := row.place(l.allowed)
		l.measureRow(&l.row, at)
		for x, rounded := range l.row.gains {
			if rounded != lead {
				continue
			}
			at.X = l.allowed.columns.from + x
			gain, tied := l.exactGain(at), newCandidate(l.allowed, at, lead)
			if gain > most || gain == most && tied < best {
				best, most = tied, gain
			}
		}
	})
	return best.place(l.allowed)
}

func (l *learner) exactGain(at place) (gain float64) {
	for i, m := range l.members {
		_, value := l.ways[at.K].best(l.mapOf(i), l.layout, at)
		gain += float64(m.Weight * float64(value))
	}
	return gain
}
