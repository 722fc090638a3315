package categorize

import (
	"context"
	"errors"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
)

// ridge predicts each test sample's class by least squares. With x the training samples' [roots], and y a 1 in the
// column of each one's class, the weights minimise |x·weights − y|² + penalty·|weights|², and the class with the
// highest score wins.
func (p problem) ridge(ctx context.Context, w *stages.Work, penalty float64, refits int) ([]int, error) {
	size, count := float64(p.train.size()), float64(p.train.count)
	side := min(size, count)
	inHand := min(count, gramBatch+float64(rowBlock*w.Threads())) // rows
	classes := float64(p.classes)
	bytes := 12*side*side + 4*inHand*size + 4*size*classes*float64(w.Threads()) + 24*(side+size)*classes
	if err := w.Reserve(ctx, "ridge", bytes); err != nil {
		return nil, err
	}
	r, err := newRegression(ctx, w, p.train, penalty)
	if errors.As(err, new(matrix.SingularError)) {
		return nil, stages.BadSetting("penalty",
			"a penalty of %g is too small for features that depend on each other as these do; raise it", penalty)
	} else if err != nil {
		return nil, err
	}
	weights, err := p.fit(ctx, w, r, refits)
	if err != nil {
		return nil, err
	}
	test, err := newRoots(ctx, w, p.test, false)
	if err != nil {
		return nil, err
	}
	predicted := make([]int, test.count)
	return predicted, w.Each(ctx, test.count, rowBlock, func(worker, from, to int) error {
		_, scores, err := r.scorers[worker].score(ctx, test, from, to, weights)
		if err != nil {
			return err
		}
		for i := range scores.Rows {
			predicted[from+i] = slices.Index(scores.Row(i), slices.Max(scores.Row(i)))
		}
		return nil
	})
}

// fit returns the weights. Least squares also punishes a score for being too right: above 1 for the sample's class, or
// below 0 for another. Each refit takes such scores as their own targets, which is a step towards the least squared
// hinge loss. Nesterov's momentum lengthens the steps.
func (p problem) fit(ctx context.Context, w *stages.Work, r *regression, refits int) (singles, error) {
	w.Expect(refits)
	ahead := matrix.New[float32](0, p.classes) // scores of 0 give the plain targets
	var previous singles
	for round := 0; ; round++ {
		weights, err := r.fit(ctx, ahead, p.forgive)
		if err != nil || round == refits {
			return weights, err
		}
		ahead = converted[float32](weights)
		for i, old := range previous.Data {
			ahead.Data[i] += float32(round) / float32(round+3) * (weights.Data[i] - old)
		}
		previous = weights
		w.Advance(1)
	}
}

// forgive turns the scores of the training samples from first on into targets: 1 for a sample's class and 0 for the
// others, or the score itself if it is beyond that.
func (p problem) forgive(first int, scores singles) {
	for i := range scores.Rows {
		row, class := scores.Row(i), p.known[first+i]
		own := max(1, row[class])
		for c, score := range row {
			row[c] = min(0, score)
		}
		row[class] = own
	}
}
