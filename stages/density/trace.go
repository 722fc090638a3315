package density

import (
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
)

type historyRow struct {
	Step          int     `xp:"step"`
	LogLikelihood float64 `xp:"log_likelihood"`
}

// trace records the course of a fit, whose last step is its result.
type trace struct {
	history   stages.Rows[historyRow]
	kept      []snapshot // ever further apart, since a fit changes most at first, and then the latest
	converged bool
}

type snapshot struct {
	step    int
	encoder square
}

// mostKept bounds the snapshots of a fit of a million steps.
const mostKept = 40

// record adds a step. It keeps encoder, which must not change afterwards.
func (t *trace) record(logLikelihood float64, encoder square) {
	if n := len(t.kept); n >= 2 && 2*t.kept[n-1].step < 3*t.kept[n-2].step {
		t.kept = t.kept[:n-1]
	}
	step := len(t.history)
	t.history = append(t.history, historyRow{step, logLikelihood})
	t.kept = append(t.kept, snapshot{step, encoder})
}

func (t *trace) steps() int { return len(t.history) - 1 }

func (t *trace) encoder() square { return t.kept[len(t.kept)-1].encoder }

// snapshots returns the rows of at most count encoders, from the first to the last, labelled by their steps.
func (t *trace) snapshots(count int) (matrix.Matrix[float64], stages.Labels) {
	count, size := min(count, len(t.kept)), t.encoder().Rows
	var rows []float64
	var labels stages.Labels
	for left := count - 1; left >= 0; left-- {
		kept := t.kept[len(t.kept)-1-left*(len(t.kept)-1)/max(1, count-1)]
		rows = append(rows, kept.encoder.Data...)
		for range size {
			labels.Codes = append(labels.Codes, int32(kept.step))
		}
	}
	return matrix.Of(rows, count*size, size), labels
}
