package runner_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/xp/xp/runner"
)

// farApart has each of its keys at three points, with hundreds of others between them.
const farApart = `
stages:
  a: {use: link, n: '${p % 300}', save: false}
sweep: {grid: {p: '${1..900}'}}
`

func TestVerifyComputesASlowStageOnce(t *testing.T) {
	var calls atomic.Int32
	b := newBench(t, link(func(n int, _ *ballast) {
		if n == 7 {
			calls.Add(1)
			time.Sleep(5 * time.Millisecond)
		}
	}))
	folder := b.run(farApart).Folder
	calls.Store(0)
	verified, err := runner.Verify(t.Context(), folder, 0, b.options)
	if err != nil || !verified.OK() || calls.Load() != 1 {
		t.Errorf("it ran %d times, and the verification is %+v, %v", calls.Load(), verified, err)
	}
}

func TestVerifyReportsAQuickStageThatNeverRepeats(t *testing.T) {
	var calls atomic.Int32
	b := newBench(t, link(func(n int, made *ballast) {
		made.data = made.data[:1]
		if n == 7 {
			made.data[0] = byte(calls.Add(1))
		}
	}))
	verified, err := runner.Verify(t.Context(), b.run(farApart).Folder, 0, b.options)
	if err != nil {
		t.Fatal(err)
	}
	if verified.OK() || len(verified.Rerun.Points) != 3 {
		t.Errorf("want the three points with that key to differ, and got %+v", verified.Rerun)
	}
}
