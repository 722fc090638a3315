package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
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
	work    *stages.Work
	unmoved []moves
	copies  []float32

	// These belong to the template that is being learned.
	members []member
	allowed grid      // where its elements may lie
	ways    []moves   // in which they may move, by orientation
	maps    []float32 // holds the members' maps, which get erased
	origins []int     // where each of those begins
	weights []float32
	highs   []float32 // the highest value in each row of each, at the start
	rows    queue     // for each row, a candidate that is at least as good as its best
	row     rowGains
}

// rowGains is the memory that looking at a row needs.
type rowGains struct {
	starts []int
	gains  []float32
}

// manyMembers is the number from which the members' maps are far too large for the caches, and a look at a row is slow.
const manyMembers = 24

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
	l.begin(members, l.Shift, l.moves)
	if err := l.copyMaps(ctx); err != nil {
		return nil, err
	}
	return l.sketch(ctx, alone(ctx), 1)
}

// learnOnce is like learn, for members that have not moved, and that no other template is learned from. It erases in
// their own maps, which scoring does not need. each may use that many threads.
func (l *learner) learnOnce(ctx context.Context, members []member, each loop, threads int) ([]element, error) {
	l.begin(members, l.Shift, l.moves)
	l.maps = l.values
	for i, m := range members {
		l.origins[i] = m.Image * l.layout.size()
	}
	return l.sketch(ctx, each, threads)
}

// trace returns the template of one image, whose elements stay where they are.
func (l *learner) trace(ctx context.Context, image int) ([]element, error) {
	l.begin([]member{{match{Image: image}, 1}}, 0, l.unmoved)
	if err := l.copyMaps(ctx); err != nil {
		return nil, err
	}
	return l.sketch(ctx, alone(ctx), 1)
}

func (l *learner) begin(members []member, shift int, ways []moves) {
	l.members = members
	l.allowed = l.placesFor(shift)
	l.ways = ways
	l.origins = slice.Resize(l.origins, len(members))
	l.weights = slice.Resize(l.weights, len(members))
	for i, m := range members {
		l.weights[i] = float32(m.Weight)
	}
}

// copyMaps copies the members' maps, each moved so that the place where it matched lies under the template.
func (l *learner) copyMaps(ctx context.Context) error {
	size := l.layout.size()
	if need := len(l.members) * size; need > len(l.copies) {
		bytes := 4 * float64(need-len(l.copies))
		if err := l.work.Reserve(ctx, "learning from "+stages.Counted(len(l.members), "image"), bytes); err != nil {
			return err
		}
		l.copies = enlarge(l.copies, need)
	}
	l.maps = l.copies
	for i, m := range l.members {
		l.origins[i] = i * size
		l.copyMoved(l.mapOf(i), l.of(m.Image), l.layout, m.DY, m.DX)
	}
	return nil
}

func (l *learner) mapOf(member int) []float32 { return l.maps[l.origins[member]:][:l.layout.size()] }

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

// sketch picks the elements. With many members, each shares out the rows among that many threads.
func (l *learner) sketch(ctx context.Context, each loop, threads int) ([]element, error) {
	l.boundRows()
	lookAtLeaders := l.lookAtLeader
	if len(l.members) >= manyMembers {
		// The bounds are then loose, and in their own order the rows share much of what they read.
		team := &team{learner: l, each: each, rooms: make([]rowGains, threads)}
		if err := team.lookAt(l.rows, l.allowed.rows.len()); err != nil {
			return nil, err
		}
		lookAtLeaders = team.lookAtLeaders
	}
	l.rows.arrange()

	var elements []element
	for len(elements) < l.Elements && ctx.Err() == nil {
		leader := l.rows[0]
		if err := lookAtLeaders(); err != nil {
			return nil, err
		}
		if l.rows[0] != leader {
			continue
		}
		chosen := leader.place(l.allowed)
		if l.Mode == likelihood && len(l.members) > 1 {
			chosen = l.settleTie()
		}
		mean := l.inhibit(chosen)
		if mean == 0 {
			break
		}
		elements = append(elements, element{place: chosen, Mean: mean})
	}
	l.weigh(elements)
	return elements, ctx.Err()
}

// inhibit fits an element to each member, erases what it blocks there, and returns the mean of its features.
func (l *learner) inhibit(at place) float64 {
	var gain, weight float64
	for i, m := range l.members {
		values := l.mapOf(i)
		to, value := l.ways[at.K].best(values, l.layout, at)
		if value > l.nothing {
			l.footprints[to.K].erase(values, l.layout, to.Y, to.X, l.nothing)
			gain += m.Weight * l.feature(value)
		}
		weight += m.Weight
	}
	return gain / weight
}
