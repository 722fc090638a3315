package activebasis

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// element is one stroke of a template.
type element struct {
	place
	Mean, Weight, LogZ float64 // Mean is of its feature in the images that it was learned from
}

// member is an image that a template is learned from, or that belongs to it.
type member struct {
	match
	Weight float64
}

// learner runs the shared sketch algorithm: it picks the element with the greatest gain, which is the weighted sum of
// the best features that it can move to in the images; erases in each image what the moved element blocks; and repeats.
// It serves one thread.
//
// Erasing never raises a gain. So a row's last known best gain bounds its present one, and only the row that leads
// needs another look. The first bounds come from the highest feature in each row of each map, so a row without strong
// edges is never looked at. Gains are always summed afresh, in the members' order, so that rounding cannot break a tie.
type learner struct {
	scorer
	work    *stages.Work
	unmoved []moves

	copies  []float32 // of the members' maps
	highs   []float32 // and of their rows' highest values
	weights []float32
	starts  []int
	gains   []float32 // along a row
	rows    queue     // for each row, a candidate that is at least as good as its best
}

// newLearners returns a learner for each worker.
func newLearners(w *stages.Work, c *corpus) []learner {
	learners := make([]learner, w.Threads())
	unmoved := newMoves(c.layout, 0, 0)
	for i := range learners {
		learners[i] = learner{scorer: scorer{corpus: c}, work: w, unmoved: unmoved}
	}
	return learners
}

// learn returns the template that some images share.
func (l *learner) learn(ctx context.Context, members []member) ([]element, error) {
	return l.sketch(ctx, members, l.placesFor(l.Shift), l.moves)
}

// trace returns the template of one image, whose elements stay where they are.
func (l *learner) trace(ctx context.Context, image int) ([]element, error) {
	return l.sketch(ctx, []member{{match{Image: image}, 1}}, l.placesFor(0), l.unmoved)
}

// sketch learns a template whose elements lie in allowed.
func (l *learner) sketch(ctx context.Context, members []member, allowed grid, moves []moves) ([]element, error) {
	if err := l.copyMaps(ctx, members); err != nil {
		return nil, err
	}
	l.boundRows(allowed, moves)
	l.gains = slice.Resize(l.gains, allowed.columns.len())

	var elements []element
	for len(elements) < l.Elements && ctx.Err() == nil {
		chosen := l.bestPlace(allowed, moves)
		if l.Mode == likelihood && len(members) > 1 {
			chosen = l.settleTie(allowed, moves, members)
		}
		mean := l.inhibit(chosen, moves[chosen.K], members)
		if mean == 0 {
			break
		}
		elements = append(elements, element{place: chosen, Mean: mean})
	}
	l.weigh(elements)
	return elements, ctx.Err()
}

// boundRows queues every row, with the gain that it would have if its highest features all lay at its first place.
func (l *learner) boundRows(allowed grid, moves []moves) {
	g := l.layout.oneColumn()
	l.gains = slice.Resize(l.gains, allowed.rows.len())
	l.rows = l.rows[:0]
	for k := range allowed.orientations {
		for i := range l.starts {
			l.starts[i] = i*g.size() + g.index(allowed.rows.from, 0, k)
		}
		kernel.SumLargest(l.gains, l.highs, l.starts, l.weights, moves[k].rowOffsets)
		for i, bound := range l.gains {
			l.rows = append(l.rows, newCandidate(allowed, place{allowed.rows.from + i, allowed.columns.from, k}, bound))
		}
	}
	l.rows.arrange()
}

// bestPlace looks at the leading row until one keeps its lead.
func (l *learner) bestPlace(allowed grid, moves []moves) place {
	for {
		leader := l.rows[0]
		at := leader.place(allowed)
		gain := l.gainsInRow(allowed, at.Y, at.K, moves[at.K])
		at.X = allowed.columns.from
		if gain == leader.gain() { // only then is it worth finding the column
			at.X += slices.Index(l.gains, gain)
		}
		now := newCandidate(allowed, at, gain)
		if now == leader {
			return at
		}
		l.rows.sink(0, now)
	}
}

// copyMaps copies the members' maps, each moved so that the place where it matched lies under the template.
func (l *learner) copyMaps(ctx context.Context, members []member) error {
	size := l.layout.size()
	if need := len(members) * size; need > len(l.copies) {
		bytes := 4 * float64(need-len(l.copies))
		if err := l.work.Reserve(ctx, "learning from "+stages.Counted(len(members), "image"), bytes); err != nil {
			return err
		}
		l.copies = make([]float32, need)
	}
	rows := l.layout.oneColumn()
	l.highs = slice.Resize(l.highs, len(members)*rows.size())
	l.weights = slice.Resize(l.weights, len(members))
	l.starts = slice.Resize(l.starts, len(members))
	for i, m := range members {
		l.weights[i] = float32(m.Weight)
		l.copyMoved(l.copies[i*size:][:size], l.of(m.Image), l.layout, m.DY, m.DX)
		l.copyMoved(l.highs[i*rows.size():][:rows.size()], l.rowHighsOf(m.Image), rows, m.DY, 0)
	}
	return nil
}

// copyMoved sets each value of a map to the one that lies dy below and dx to the right of it in another, or to nothing.
func (l *learner) copyMoved(dst, src []float32, g grid, dy, dx int) {
	if dy == 0 && dx == 0 {
		copy(dst, src)
		return
	}
	slice.Fill(dst, l.nothing)
	from, to := g.columns.from+max(0, -dx), g.columns.to-max(0, dx)
	for k := range g.orientations {
		for y := g.rows.from + max(0, -dy); y < g.rows.to-max(0, dy) && from < to; y++ {
			copy(dst[g.index(y, from, k):][:to-from], src[g.index(y+dy, from+dx, k):])
		}
	}
}

// gainsInRow sets the gains to those along a row, and returns the greatest.
func (l *learner) gainsInRow(allowed grid, y, k int, moves moves) float32 {
	start, size := l.layout.index(y, allowed.columns.from, k), l.layout.size()
	for i := range l.starts {
		l.starts[i] = start + i*size
	}
	return kernel.SumLargest(l.gains, l.copies, l.starts, l.weights, moves.offsets)
}

// settleTie returns the best of the places that share the lead, by their gains as float64s. Features that are all but
// saturated, and the faintest members in EM, can differ by less than a float32 sum shows.
func (l *learner) settleTie(allowed grid, moves []moves, members []member) place {
	lead, size := l.rows[0].gain(), l.layout.size()
	best, most := l.rows[0], math.Inf(-1)
	l.rows.eachLeader(0, func(row candidate) {
		at := row.place(allowed)
		l.gainsInRow(allowed, at.Y, at.K, moves[at.K])
		for x, rounded := range l.gains {
			if rounded != lead {
				continue
			}
			at.X = allowed.columns.from + x
			var gain float64
			for i, m := range members {
				_, value := moves[at.K].best(l.copies[i*size:][:size], l.layout, at)
				gain += float64(m.Weight * float64(value))
			}
			if c := newCandidate(allowed, at, lead); gain > most || gain == most && c < best {
				best, most = c, gain
			}
		}
	})
	return best.place(allowed)
}

// inhibit fits an element to each member, erases what it blocks there, and returns the mean of its features.
func (l *learner) inhibit(at place, moves moves, members []member) float64 {
	var gain, weight float64
	size := l.layout.size()
	for i, m := range members {
		values := l.copies[i*size:][:size]
		if to, value := moves.best(values, l.layout, at); value > l.nothing {
			l.footprints[to.K].erase(values, l.layout, to.Y, to.X, l.nothing)
			gain += m.Weight * l.feature(value)
		}
		weight += m.Weight
	}
	return gain / weight
}
