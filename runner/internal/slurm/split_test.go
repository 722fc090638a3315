package slurm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// deferred returns a step whose key, and those that it needs, are made from names.
func deferred(point int, stage, key string, needs ...string) deferredStep {
	step := deferredStep{StepID: engine.StepID{Point: point, Stage: stage}, key: digest.Sum([]byte(key))}
	step.resources = plan.Resources{CPUs: len(stage), Time: time.Minute}
	for _, name := range needs {
		step.needs = append(step.needs, digest.Sum([]byte(name)))
	}
	return step
}

func describe(items []*item) string {
	var lines []string
	for _, i := range items {
		lines = append(lines, fmt.Sprint(i.id(), i.Stages))
	}
	return strings.Join(lines, " ")
}

func TestSharedWorkRunsOnceAndFirst(t *testing.T) {
	items := split([]deferredStep{
		deferred(results.InSummary, "plot", "plot"),
		deferred(2, "data", "data"),
		deferred(2, "sample", "large", "data"),
		deferred(2, "fit", "fit 2", "large"),
		deferred(1, "data", "data"),
		deferred(0, "data", "data"),
		deferred(0, "sample", "small", "data"),
		deferred(1, "sample", "small", "data"),
		deferred(0, "fit", "fit 0", "small"),
		deferred(1, "fit", "fit 1", "small"),
	})
	const want = "0/0[data] 0/1[sample] 2/1[sample fit] 0/2[fit] 1/2[fit] -1/3[plot]"
	if got := describe(items); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if i := items[2]; i.needs.CPUs != len("sample") || i.Time != 2*time.Minute {
		t.Errorf("an item of two stages needs %+v", i)
	}
}

func TestEveryStepRunsAfterWhatItNeeds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var steps []deferredStep
		for point := range rapid.IntRange(1, 6).Draw(t, "points") {
			keys := []string{}
			for stage := range 4 {
				// A key covers those that it needs, so equal keys have equal needs.
				key := fmt.Sprint(stage, rapid.IntRange(0, 1).Draw(t, "setting"))
				var needs []string
				if stage > 0 {
					needs = rapid.SliceOfN(rapid.SampledFrom(keys), 0, 2).Draw(t, "needs")
				}
				keys = append(keys, fmt.Sprint(key, needs))
				steps = append(steps, deferred(point, strconv.Itoa(stage), keys[stage], needs...))
			}
		}
		owners := map[digest.Hash]*item{}
		for _, i := range split(slices.Clone(steps)) {
			for _, step := range steps {
				if step.Point != i.Point || !slices.Contains(i.Stages, step.Stage) {
					continue
				}
				if owners[step.key] != nil {
					t.Fatalf("%v is in two items", step.StepID)
				}
				owners[step.key] = i
			}
		}
		for _, step := range steps {
			own := owners[step.key]
			for _, key := range step.needs {
				if needed := owners[key]; needed != own && needed.Phase >= own.Phase {
					t.Fatalf("%s needs %s", own.id(), needed.id())
				}
			}
		}
	})
}
