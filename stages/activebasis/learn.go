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
// needs another look. Gains are always summed afresh, in the members' order, so that rounding cannot break a tie.
type learner struct {
	scorer
	work *stages.Work

	copies  []float32 // of the members' maps
	weights []float32
	starts  []int
	gains   []float32 // along a row
	rows    queue     // the best place in each row, when it was last looked at
}

// newLearners returns a learner for each worker.
func newLearners(w *stages.Work, c *corpus) []learner {
	learners := make([]learner, w.Threads())
	for i := range learners {
		learners[i] = learner{scorer: scorer{corpus: c}, work: w}
	}
	return learners
}

// learn returns the template that some images share.
func (l *learner) learn(ctx context.Context, members []member) ([]element, error) {
	return l.sketch(ctx, members, l.placesFor(l.Shift), l.moves)
}

// trace returns the template of one image, whose elements stay where they are.
func (l *learner) trace(ctx context.Context, image int) ([]element, error) {
	return l.sketch(ctx, []member{{match{Image: image}, 1}}, l.placesFor(0), newMoves(l.layout, 0, 0))
}

// sketch learns a template whose elements lie in allowed.
func (l *learner) sketch(ctx context.Context, members []member, allowed grid, moves []moves) ([]element, error) {
	if err := l.copyMaps(ctx, members); err != nil {
		return nil, err
	}
	if cap(l.gains) < allowed.columns.len() {
		l.gains = make([]float32, allowed.columns.len())
	}
	l.gains, l.rows = l.gains[:allowed.columns.len()], l.rows[:0]
	for k := range allowed.orientations {
		for y := allowed.rows.from; y < allowed.rows.to; y++ {
			l.rows = append(l.rows, l.bestInRow(allowed, y, k, moves[k]))
		}
	}
	l.rows.arrange()

	var elements []element
	for len(elements) < l.Elements && ctx.Err() == nil {
		chosen := l.rows[0].place(allowed)
		if now := l.bestInRow(allowed, chosen.Y, chosen.K, moves[chosen.K]); now != l.rows[0] {
			l.rows.sink(0, now)
			continue
		}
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
	l.weights, l.starts = l.weights[:0], l.starts[:0]
	for i, m := range members {
		l.weights, l.starts = append(l.weights, float32(m.Weight)), append(l.starts, 0)
		dst, src, g := l.copies[i*size:][:size], l.of(m.Image), l.layout
		if m.DY == 0 && m.DX == 0 {
			copy(dst, src)
			continue
		}
		slice.Fill(dst, l.nothing)
		from, to := g.columns.from+max(0, -m.DX), g.columns.to-max(0, m.DX)
		for k := range g.orientations {
			for y := g.rows.from + max(0, -m.DY); y < g.rows.to-max(0, m.DY) && from < to; y++ {
				copy(dst[g.index(y, from, k):][:to-from], src[g.index(y+m.DY, from+m.DX, k):])
			}
		}
	}
	return nil
}

// bestInRow returns the first place with the greatest gain in a row.
func (l *learner) bestInRow(allowed grid, y, k int, moves moves) candidate {
	start, size := l.layout.index(y, allowed.columns.from, k), l.layout.size()
	for i := range l.starts {
		l.starts[i] = start + i*size
	}
	gain := kernel.SumLargest(l.gains, l.copies, l.starts, l.weights, moves.offsets)
	return newCandidate(allowed, place{y, allowed.columns.from + slices.Index(l.gains, gain), k}, gain)
}

// settleTie returns the best of the places that share the lead, by their gains as float64s. Features that are all but
// saturated, and the faintest members in EM, can differ by less than a float32 sum shows.
func (l *learner) settleTie(allowed grid, moves []moves, members []member) place {
	lead, size := l.rows[0].gain(), l.layout.size()
	best, most := l.rows[0], math.Inf(-1)
	l.rows.eachLeader(0, func(row candidate) {
		at := row.place(allowed)
		l.bestInRow(allowed, at.Y, at.K, moves[at.K])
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
