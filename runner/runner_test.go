package runner_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

// bench is a folder with a spec in it, a cache and results.
type bench struct {
	t       *testing.T
	folder  string
	options runner.Options
}

func newBench(t *testing.T, kinds ...*stages.Kind) *bench {
	folder := t.TempDir()
	return &bench{
		t, folder,
		runner.Options{Stages: kinds, Cache: filepath.Join(folder, "cache"), Results: filepath.Join(folder, "results")},
	}
}

func (b *bench) load(spec string) (*runner.Experiment, error) {
	path := filepath.Join(b.folder, "spec.yaml")
	if err := os.WriteFile(path, []byte(spec), 0o666); err != nil {
		b.t.Fatal(err)
	}
	return runner.Load(path, b.options)
}

func (b *bench) run(spec string) *runner.Outcome {
	b.t.Helper()
	x, err := b.load(spec)
	if err != nil {
		b.t.Fatal(err)
	}
	outcome, err := x.Run(b.t.Context())
	if err != nil {
		b.t.Fatal(err)
	}
	return outcome
}

// scale has whatever inputs a spec gives it, and an output for each of its factors.
var scale = stages.Define("scale", "Adds up numbers, and gives multiples of the sum.",
	func(_ context.Context, _ *stages.Work, in scaleIn) (scaleOut, error) {
		sum := in.Start
		for _, term := range in.Terms {
			view, err := term.View()
			if err != nil {
				return scaleOut{}, err
			}
			number, _ := stages.Number(view)
			sum += number
		}
		out := scaleOut{map[string]stages.Value{}}
		for name, factor := range in.Factors {
			out.Multiples[name] = stages.Float(sum * factor)
		}
		return out, nil
	})

type scaleIn struct {
	Start   float64                 `xp:"start" default:"0"`
	Terms   map[string]stages.Value `xp:"terms,optional" accepts:"number"`
	Factors map[string]float64      `xp:"factors"`
}

type scaleOut struct {
	Multiples map[string]stages.Value `xp:"multiples"`
}

func (in scaleIn) Declare() (outputs []stages.Output, err error) {
	for _, name := range slices.Sorted(maps.Keys(in.Factors)) {
		outputs = append(outputs, stages.Output{Name: name, Type: stages.NumberType})
	}
	return outputs, nil
}

const scaling = `
stages:
  first: {use: scale, start: 3, factors: {double: 2, half: 0.5}}
  second: {use: scale, terms: {a: first.double, b: first.half}, factors: {all: 10}}
metrics: {total: second.all}
`

func TestDynamicInputsAndOutputs(t *testing.T) {
	b := newBench(t, scale)
	for _, edit := range []struct {
		old, new   string
		ran, total int
	}{
		{"", "", 2, 75},
		{"a: first.double, b: first.half", "b: first.half, a: first.double", 0, 75},
		{"b: first.half", "c: first.half", 1, 75},
		{"b: first.half", "b: first.double", 1, 120},
		{"half: 0.5", "half: 0.5, spare: 7", 1, 75}, // the outputs that second reads are the same
	} {
		outcome := b.run(strings.Replace(scaling, edit.old, edit.new, 1))
		if total, _ := outcome.Point(0).Metrics.Get("total"); outcome.Ran != edit.ran || total != edit.total {
			t.Errorf("with %q, %d stages ran and gave %v; want %d and %d", edit.new, outcome.Ran, total, edit.ran,
				edit.total)
		}
	}
}

func TestDynamicOutputsAreCheckedBeforeAnyWork(t *testing.T) {
	for _, edit := range [][3]string{
		{"first.double", "first.dubble", `did you mean "double"`},
		{"first.double", "first", "write first.double or first.half"},
		{"second.all", "second.al", `did you mean "all"`},
	} {
		_, err := newBench(t, scale).load(strings.Replace(scaling, edit[0], edit[1], 1))
		_, isSpecError := errors.AsType[*runner.SpecError](err)
		if !isSpecError || !strings.Contains(err.Error(), edit[2]) {
			t.Errorf("%s gives %v; want %s", edit[1], err, edit[2])
		}
	}
}

type (
	numberIn struct {
		N int `xp:"n"`
	}
	numberOut struct {
		N int `xp:"n"`
	}
)

// numbered defines a stage that passes its setting on, once do has returned.
func numbered(do func(ctx context.Context, w *stages.Work, n int) error) *stages.Kind {
	return stages.Define("numbered", "", func(ctx context.Context, w *stages.Work, in numberIn) (numberOut, error) {
		return numberOut(in), do(ctx, w, in.N)
	})
}

func sweepOfEight(resources string) string {
	return fmt.Sprintf("stages: {work: {use: numbered, n: '${n}', resources: {%s}}}\nsweep: {grid: {n: '${1..8}'}}",
		resources)
}

func TestResourcesLimitWhatRunsAtOnce(t *testing.T) {
	t.Setenv("XP_MEMORY", "1GB")
	t.Setenv("CUDA_VISIBLE_DEVICES", "3,5")
	for resources, want := range map[string]int{
		"": 4, "cpus: 2": 2, "cpus: 64": 1, "memory: 400MB": 2, "gpus: 1": 2, "gpus: 2": 1,
	} {
		var mu sync.Mutex
		var now, most int
		full := make(chan struct{})
		fill := sync.OnceFunc(func() { close(full) })
		b := newBench(t, numbered(func(context.Context, *stages.Work, int) error {
			mu.Lock()
			if now++; now == want {
				time.AfterFunc(20*time.Millisecond, fill) // time for one too many to start
			}
			most = max(most, now)
			mu.Unlock()
			select {
			case <-full:
			case <-time.After(10 * time.Second):
				fill()
			}
			mu.Lock()
			defer mu.Unlock()
			now--
			return nil
		}))
		b.options.Jobs = 4
		if outcome := b.run(sweepOfEight(resources)); outcome.Ran != 8 || most != want {
			t.Errorf("with {%s}, %d stages ran, %d at once; want %d at once", resources, outcome.Ran, most, want)
		}
	}
}

func TestTimeLimitFailsOnlyItsPoint(t *testing.T) {
	b := newBench(t, numbered(func(ctx context.Context, _ *stages.Work, n int) error {
		if n == 3 {
			<-ctx.Done()
		}
		return nil
	}))
	outcome := b.run(sweepOfEight(`time: '${n == 3 ? "10ms" : "1h"}'`))
	if outcome.Ran != 7 || outcome.Failed != 1 || !strings.Contains(outcome.Failures[0].Message, "time limit of 10ms") {
		t.Errorf("%d ran, and these failed: %v", outcome.Ran, outcome.Failures)
	}
}

func TestPanicIsAFailureInOneSentence(t *testing.T) {
	panics := numbered(func(context.Context, *stages.Work, int) error { panic("out of ink") })
	outcome := newBench(t, panics).run(sweepOfEight(""))
	failure := outcome.Failures[0]
	saysWhy := strings.Contains(failure.Message, "out of ink") && !strings.Contains(failure.Message, "\n")
	if outcome.OK() || len(failure.Points) != 8 || !saysWhy {
		t.Errorf("got %+v", outcome.Failures)
	}
}

func TestInterruptedSweepResumes(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	started := 0
	b := newBench(t, numbered(func(context.Context, *stages.Work, int) error {
		if started++; started == 4 {
			interrupt()
		}
		return nil
	}))
	b.options.Jobs = 1
	x, err := b.load(sweepOfEight(""))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := x.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupted run gives %v", err)
	}
	next := b.run(sweepOfEight(""))
	if next.Cached != 3 || next.Ran != 5 || filepath.Base(next.Folder) != "v0001" {
		t.Errorf("the next run took %d from the cache, ran %d, and wrote %s", next.Cached, next.Ran, next.Folder)
	}
}
