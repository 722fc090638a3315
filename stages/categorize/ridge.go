package categorize

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
)

type singles = matrix.Matrix[float32]

// ridge predicts each test sample's class by least squares. With x the training samples' [roots], and y a 1 in the
// column of each one's class, the weights minimise |x·weights − y|² + penalty·|weights|², and the class with the
// highest score wins.
func (p problem) ridge(ctx context.Context, w *stages.Work, penalty float64, refits int) ([]int, error) {
	size, rows := float64(p.train.size()), float64(p.train.count+p.test.count)
	side := min(size, float64(p.train.count))
	if err := w.Reserve(ctx, "ridge", 12*side*side+4*rows*size+24*(rows+size)*float64(p.classes)); err != nil {
		return nil, err
	}
	x, err := roots(ctx, w, p.train)
	if err != nil {
		return nil, err
	}
	r, err := newRegression(ctx, w, x, penalty)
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
	x, err = roots(ctx, w, p.test)
	if err != nil {
		return nil, err
	}
	scores, err := r.times(ctx, x, weights)
	if err != nil {
		return nil, err
	}
	predicted := make([]int, scores.Rows)
	for i := range predicted {
		predicted[i] = slices.Index(scores.Row(i), slices.Max(scores.Row(i)))
	}
	return predicted, nil
}

// fit returns the weights. Least squares also punishes a score for being too right: above 1 for the sample's class, or
// below 0 for another. Each refit takes such scores as their own targets, which is a step towards the least squared
// hinge loss. Nesterov's momentum lengthens the steps.
func (p problem) fit(ctx context.Context, w *stages.Work, r *regression, refits int) (weights singles, err error) {
	w.Expect(refits)
	scores, ahead := matrix.New[float32](p.train.count, p.classes), matrix.New[float32](p.train.size(), p.classes)
	for round := 0; ; round++ {
		for i, class := range p.known {
			row := scores.Row(i)
			own := max(1, row[class])
			for c, score := range row {
				row[c] = min(0, score)
			}
			row[class] = own
		}
		previous := weights
		weights, err = r.fit(ctx, scores)
		if err != nil || round == refits {
			return weights, err
		}
		copy(ahead.Data, weights.Data)
		for i, old := range previous.Data {
			ahead.Data[i] += float32(round) / float32(round+3) * (weights.Data[i] - old)
		}
		scores, err = r.times(ctx, r.x, ahead)
		if err != nil {
			return weights, err
		}
		w.Advance(1)
	}
}

// roots returns the samples, each scaled to sum 1 and with its square roots taken, which gives it a length of 1.
func roots(ctx context.Context, w *stages.Work, set samples) (singles, error) {
	x := matrix.New[float32](set.count, set.size())
	return x, w.Each(ctx, set.count, 256, func(_, from, to int) error {
		var buffer []float64
		for i := from; i < to; i++ {
			vector := set.vector(&buffer, i)
			scale, row := 1/max(sum(vector), faintest), x.Row(i)[:len(vector)]
			for c, value := range vector {
				row[c] = float32(math.Sqrt(float64(float32(value * scale))))
			}
		}
		return nil
	})
}
