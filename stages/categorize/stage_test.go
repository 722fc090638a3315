package categorize

import (
	"context"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
)

type stage[In, Out any] func(context.Context, *stages.Work, In) (Out, error)

func refuses[In, Out any](t *testing.T, s stage[In, Out], in In, saying string) {
	t.Helper()
	if _, err := s(t.Context(), stages.NewWork(2), in); err == nil || !strings.Contains(err.Error(), saying) {
		t.Errorf("got the error %v, want one that says %q", err, saying)
	}
}

func notes[In, Out any](t *testing.T, s stage[In, Out], in In, saying string) Out {
	t.Helper()
	w := stages.NewWork(2)
	out, err := s(t.Context(), w, in)
	if err != nil || !strings.Contains(strings.Join(w.Notes(), "\n"), saying) {
		t.Fatalf("got the notes %q and the error %v, want a note that says %q", w.Notes(), err, saying)
	}
	return out
}
