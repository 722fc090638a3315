package density

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// objective returns L at an encoder M, and the relative gradient there, which is the gradient times Mᵀ.
type objective func(ctx context.Context, encoder square) (logLikelihood float64, ascent square, err error)

// normalObjective needs only c, the mean of x·xᵀ.
func normalObjective(c square) objective {
	return func(ctx context.Context, encoder square) (float64, square, error) {
		second := times(times(encoder, c), encoder.T())
		sizes := codeSizes{magnitudes: make([]float64, c.Rows), squares: make([]float64, c.Rows)}
		for i := range sizes.squares {
			sizes.squares[i] = second.At(i, i)
		}
		return normal.logLikelihood(encoder, sizes), means{statistic: second}.ascent(), ctx.Err()
	}
}

func laplaceObjective(s *sample) (objective, error) {
	unwhiten, err := inverse(s.basis)
	return func(ctx context.Context, encoder square) (float64, square, error) {
		m, err := s.all(ctx, times(encoder, unwhiten), barelySmoothed, slopes)
		if err != nil {
			return 0, square{}, err
		}
		return logDeterminant(encoder) - m.magnitude - float64(encoder.Rows)*math.Ln2, m.ascent(), nil
	}, err
}

// safeRate returns a rate at which the normal prior's ascent from I is stable: no curvature on the way reaches twice 1
// + trace C.
// The sign of z does not fade as z nears 0, so Laplace overshoots more easily, and gets half.
func safeRate(p prior, c square) float64 {
	sum := 1.0
	for i := range c.Rows {
		sum += c.At(i, i)
	}
	if p == laplace {
		sum *= 2
	}
	return 1 / sum
}

// limits say when a fit ends.
type limits struct {
	steps int
	gain  float64 // in nats a patch: less than this is not worth going on for
}

// ascend is plain gradient ascent from the identity.
func ascend(
	ctx context.Context, w *stages.Work, measure objective, size int, rate float64, until limits,
) (*trace, error) {
	w.Expect(until.steps)
	t, encoder := new(trace), identity(size)
	for {
		logLikelihood, ascent, err := measure(ctx, encoder)
		if err != nil {
			return nil, err
		}
		t.record(logLikelihood, encoder)
		// Near the normal prior's optimum, this is what is left to gain.
		t.converged = dot(ascent.Data, ascent.Data)/4 < until.gain
		last := t.converged || t.steps() == until.steps
		decoder, err := inverse(encoder)
		if err != nil || !stats.Finite(logLikelihood) || last && logLikelihood < t.history[0].LogLikelihood {
			return nil, stages.BadSetting("rate", "gradient ascent had diverged by step %d; use a rate below %.3g",
				t.steps(), rate)
		}
		if last {
			return t, nil
		}
		encoder = clone(encoder)
		addScaled(encoder.Data, rate, times(ascent, decoder.T()).Data)
		w.Advance(1)
	}
}
