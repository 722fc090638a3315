package categorize

import (
	"context"

	"github.com/xp/xp/stages"
)

// vote predicts each test sample's class from its most similar training samples, each weighted by its similarity.
// A blank sample is similar to nothing, and gets the first class.
func (p problem) vote(ctx context.Context, w *stages.Work, neighbors int) ([]int, error) {
	x, err := newIndex(ctx, w, p.train.pooling, p.train.count, p.train.vector)
	if err != nil {
		return nil, err
	}
	type scratch struct {
		queries [together]query
		buffers [together][]float64
		votes   []float64
	}
	searches, scratches := x.searches(w.Threads()), make([]scratch, w.Threads())
	predicted := make([]int, p.test.count)
	return predicted, w.Each(ctx, p.test.count, together, func(worker, from, to int) error {
		s := &scratches[worker]
		for i := range to - from {
			s.queries[i].prepare(x.pooling, p.test.vector(&s.buffers[i], from+i))
		}
		x.bound(s.queries[:to-from])
		for i := range to - from {
			nearest := rank(searches[worker].shortlist(&s.queries[i], best(neighbors)), neighbors)
			predicted[from+i] = p.winner(nearest, resized(&s.votes, p.classes))
		}
		return nil
	})
}

// winner returns the class with the most votes; of several, that of the nearest neighbour. votes is scratch space.
func (p problem) winner(nearest []match, votes []float64) (winner int) {
	clear(votes)
	for _, m := range nearest {
		votes[p.known[m.k]] += m.similarity
	}
	most := -1.0
	for _, m := range nearest {
		if class := p.known[m.k]; votes[class] > most+tie {
			winner = class
			most = votes[class]
		}
	}
	return winner
}
