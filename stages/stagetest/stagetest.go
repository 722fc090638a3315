// Package stagetest runs stages in tests, without a spec:
//
//	out := stagetest.Run(t, ink, inkIn{Images: images, Threshold: 0.5})
package stagetest

import (
	"context"

	"github.com/xp/xp/stages"
)

// T is what *testing.T, *testing.B and *rapid.T share.
type T interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

// threads is odd, so that work is not shared out evenly.
const threads = 3

// Run calls a stage's function, and ends the test if that fails.
func Run[In, Out any](t T, stage func(context.Context, *stages.Work, In) (Out, error), in In) Out {
	t.Helper()
	out, err := stage(t.Context(), stages.NewWork(threads), in)
	Must(t, err)
	return out
}

// Call runs a declared stage, of any package. No defaults are filled in.
func Call(t T, kind *stages.Kind, arguments map[string]any) (map[string]stages.Value, error) {
	t.Helper()
	call, err := kind.Bind(arguments)
	Must(t, err)
	return call.Run(t.Context(), stages.NewWork(threads), kind.Outputs())
}

// Prepare returns what a declared stage makes of some images, and ends the test if it fails.
func Prepare(t T, kind *stages.Kind, images *stages.Images, settings map[string]any) *stages.Images {
	t.Helper()
	settings["images"] = images
	values, err := Call(t, kind, settings)
	Must(t, err)
	return values["images"].(*stages.Images)
}

// Must ends the test if there is an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
