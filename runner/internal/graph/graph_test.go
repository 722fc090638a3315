package graph

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"weak"

	"pgregory.net/rapid"

	"github.com/xp/xp/runner/internal/sched"
)

func newGraph(ctx context.Context, threads int) *Graph {
	return New(ctx, sched.New(sched.Machine{Threads: threads}))
}

func doing(f func() error) func(context.Context, *sched.Grant) error {
	return func(context.Context, *sched.Grant) error { return f() }
}

func nothing() error { return nil }

func TestEachActionRunsOnceAndAfterItsNeeds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := newGraph(context.Background(), 3)
		actions := make([]*Action, rapid.IntRange(1, 30).Draw(t, "count"))
		runs := make([]atomic.Int32, len(actions))
		var early atomic.Bool
		for i := range actions {
			var needs []int
			if i > 0 {
				needs = rapid.SliceOfN(rapid.IntRange(0, i-1), 0, 3).Draw(t, "needs")
			}
			action := &Action{Resources: new(sched.Request), Do: doing(func() error {
				if slices.ContainsFunc(needs, func(n int) bool { return runs[n].Load() == 0 }) {
					early.Store(true)
				}
				runs[i].Add(1)
				return nil
			})}
			for _, n := range needs {
				action.Needs = append(action.Needs, actions[n])
			}
			actions[i] = g.Add(action)
		}
		g.Close()
		for i := range actions {
			if runs[i].Load() != 1 || early.Load() {
				t.Fatalf("action %d ran %d times; one ran before its needs: %v", i, runs[i].Load(), early.Load())
			}
		}
	})
}

func TestAnActionPassesThroughItsStates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGraph(t.Context(), 1)
		broken := errors.New("broken")
		release := make(chan error)
		first := g.Add(&Action{Resources: new(sched.Request), Do: doing(func() error { return <-release })})
		synctest.Wait()
		other := g.Add(&Action{Resources: new(sched.Request), Do: doing(nothing)})
		after := g.Add(&Action{Needs: []*Action{first}, Do: doing(nothing)})
		expect := func(want ...State) {
			t.Helper()
			synctest.Wait()
			if got := []State{first.state, other.state, after.state}; !slices.Equal(got, want) {
				t.Errorf("the states are %v, want %v", got, want)
			}
		}
		expect(Running, Queued, Waiting)
		release <- broken
		expect(Failed, Done, Skipped)
		if err := after.Wait(); err != broken {
			t.Errorf("the skipped action has the error %v", err)
		}
		g.Close()
	})
}

func TestTheGraphGrowsWhileItRuns(t *testing.T) {
	g := newGraph(t.Context(), 1)
	var leaves atomic.Int32
	var grow func(depth int) *Action
	grow = func(depth int) *Action {
		if depth == 0 {
			return g.Add(&Action{Resources: new(sched.Request), Do: doing(func() error {
				leaves.Add(1)
				return nil
			})})
		}
		return g.Add(&Action{Do: doing(func() error {
			left, right := grow(depth-1), grow(depth-1)
			return errors.Join(left.Wait(), right.Wait())
		})})
	}
	if err := grow(6).Wait(); err != nil || leaves.Load() != 64 {
		t.Errorf("%d leaves ran (%v), want 64", leaves.Load(), err)
	}
	g.Close()
}

func TestFinishedActionsLeaveMemory(t *testing.T) {
	g := newGraph(t.Context(), 1)
	value := new([1 << 10]byte)
	pointer := weak.Make(value)
	first := g.Add(&Action{Do: doing(func() error {
		value[0] = 1
		return nil
	})})
	last := g.Add(&Action{Needs: []*Action{first}, Do: doing(nothing)})
	g.Close()
	value = nil
	runtime.GC()
	if pointer.Value() != nil {
		t.Error("what a finished action used is still in memory")
	}
	runtime.KeepAlive(last)
}

func TestNothingStartsAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	g := newGraph(ctx, 1)
	first := g.Add(&Action{Do: doing(func() error {
		cancel()
		return nil
	})})
	second := g.Add(&Action{Needs: []*Action{first}, Do: doing(func() error { return errors.New("it ran") })})
	if err := second.Wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	g.Close()
}
