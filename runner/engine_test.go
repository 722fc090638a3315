package runner_test

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/xp/xp/stages"
)

// ballast is a value that is too large to be kept in a cache entry.
type ballast struct{ data []byte }

var ballastType = &stages.Type{
	Name:   "ballast",
	Decode: func(data []byte) (stages.Value, error) { return &ballast{data}, nil },
}

func (*ballast) Type() *stages.Type      { return ballastType }
func (b *ballast) View() (any, error)    { return len(b.data), nil }
func (b *ballast) Export() []stages.Part { return nil }

func (b *ballast) Encode(w io.Writer) error {
	_, err := w.Write(b.data)
	return err
}

type linkIn struct {
	N    int      `xp:"n"`
	From *ballast `xp:"from,optional"`
}

type linkOut struct {
	Value *ballast `xp:"value"`
}

// link defines a stage for chains. It shows each value that it has made to see.
func link(see func(n int, made *ballast)) *stages.Kind {
	return stages.Define("link", "", func(_ context.Context, _ *stages.Work, in linkIn) (linkOut, error) {
		made := &ballast{bytes.Repeat([]byte{byte(in.N)}, 100_000)}
		see(in.N, made)
		return linkOut{made}, nil
	})
}

const chains = `
stages:
  a: {use: link, n: '${10 * p + 1}'}
  b: {use: link, n: '${10 * p + 2}', from: a}
  c: {use: link, n: '${10 * p + 3}', from: b}
  d: {use: link, n: '${10 * p + 4}', from: c}
sweep: {grid: {p: '${1..20}'}}
`

func TestAValueLeavesMemoryAfterItsLastUse(t *testing.T) {
	var made []weak.Pointer[ballast]
	mostAlive := 0
	b := newBench(t, link(func(n int, value *ballast) {
		made = append(made, weak.Make(value))
		if n%50 == 4 {
			runtime.GC()
			made = slices.DeleteFunc(made, func(earlier weak.Pointer[ballast]) bool { return earlier.Value() == nil })
			mostAlive = max(mostAlive, len(made))
		}
	}))
	b.options.Jobs = 1
	outcome := b.run(chains)
	// Each point that is open holds a value or two.
	if outcome.Ran != 80 || mostAlive > 20 {
		t.Errorf("%d stages ran, and %d of their values were in memory at once", outcome.Ran, mostAlive)
	}
}

func TestValuesOfOneChainAreNotHeldToItsEnd(t *testing.T) {
	var first weak.Pointer[ballast]
	heldAtTheEnd := false
	b := newBench(t, link(func(n int, value *ballast) {
		switch n {
		case 11:
			first = weak.Make(value)
		case 14:
			runtime.GC()
			heldAtTheEnd = first.Value() != nil
		}
	}))
	b.options.Set = []string{"p=1"}
	if outcome := b.run(chains); outcome.Ran != 4 || heldAtTheEnd {
		t.Errorf("%d stages ran; the first one's value was in memory during the last: %v", outcome.Ran, heldAtTheEnd)
	}
}

func TestEarlyPointsFinishBeforeLateOnesBegin(t *testing.T) {
	var order []int // one thread runs the stages
	b := newBench(t, link(func(n int, _ *ballast) { order = append(order, n) }))
	b.options.Jobs = 1
	b.run(chains)
	open, mostOpen := 0, 0
	for _, n := range order {
		switch n % 10 {
		case 1:
			open++
		case 4:
			open--
		}
		mostOpen = max(mostOpen, open)
	}
	// Another point may begin in each gap between two stages. In the order of arrival, all 20 would be open at once.
	if len(order) != 80 || mostOpen > 12 {
		t.Errorf("%d points were open at once: %v", mostOpen, order)
	}
}
