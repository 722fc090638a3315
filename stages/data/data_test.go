package data

import (
	"context"

	"github.com/xp/xp/stages"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

func run[In any](t tester, stage func(context.Context, *stages.Work, In) (imagesOut, error), in In) *stages.Images {
	t.Helper()
	out, err := stage(t.Context(), stages.NewWork(3), in)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return out.Images
}
