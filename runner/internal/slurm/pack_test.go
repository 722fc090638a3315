package slurm

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/xp/xp/runner/internal/plan"
)

func TestARoundKeepsToItsTasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var items []*item
		phases := rapid.IntRange(1, 3).Draw(t, "phases")
		for phase := range phases {
			for point := range rapid.IntRange(1, 30).Draw(t, "points") {
				var needs plan.Resources
				needs.CPUs = rapid.IntRange(1, 4).Draw(t, "cpus")
				needs.GPUs = rapid.IntRange(0, 2).Draw(t, "gpus")
				items = append(items, &item{Point: point, Phase: phase, needs: needs})
			}
		}
		o := Options{tasks: rapid.IntRange(1, 50).Draw(t, "tasks")}
		tasks := 0
		packed := map[*item]bool{}
		for _, b := range o.pack(items) {
			tasks += b.tasks
			for _, i := range slices.Concat(b.itemsByTask()...) {
				suits := b.request == atLeast(b.request, i.needs) && (b.request.GPUs > 0) == (i.needs.GPUs > 0)
				if packed[i] || b.phase != i.Phase || !suits {
					t.Fatalf("%+v is packed twice, or wrongly into phase %d with %+v", i, b.phase, b.request)
				}
				packed[i] = true
			}
		}
		if tasks != min(o.tasks, len(items)) {
			t.Fatalf("%d items are in %d tasks", len(items), tasks)
		}
		if o.tasks >= 2*phases && len(packed) != len(items) {
			t.Fatalf("%d of %d items are packed", len(packed), len(items))
		}
	})
}

func TestTiming(t *testing.T) {
	const minute, hour = time.Minute, time.Hour
	for name, c := range map[string]struct {
		each, grace, given, maxTime time.Duration // for a task of three items
		want                        timing
	}{
		"nothing is declared":    {grace: minute, maxTime: hour, want: timing{0, minute, 0}},
		"the times fit":          {each: minute, grace: minute, maxTime: hour, want: timing{6 * minute, minute, 0}},
		"their sum does not":     {each: 30 * minute, grace: minute, maxTime: hour, want: timing{hour, minute, 0}},
		"one alone does not":     {each: 150 * minute, grace: minute, maxTime: hour, want: timing{hour, minute, 2}},
		"the user gives a limit": {each: minute, given: 2 * hour, maxTime: hour, want: timing{2 * hour, 0, 0}},
		"it is short":            {grace: 30 * time.Second, given: minute, want: timing{minute, 0, 0}},
		"the grace is long":      {grace: hour, given: 10 * minute, want: timing{10 * minute, 4 * minute, 0}},
	} {
		o := Options{least: plan.Resources{Time: c.given}}
		one := &item{Time: c.each, grace: c.grace}
		if got := o.timing(&batch{items: []*item{one, one, one}, tasks: 1}, c.maxTime); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestMaxTimeOfTheChosenPartition(t *testing.T) {
	const described = "PartitionName=debug Default=NO DefaultTime=NONE MaxTime=00:30:00 MinNodes=0\n" +
		"PartitionName=gpu Default=YES DefaultTime=01:00:00 MaxTime=2-12:00:00 MinNodes=0\n" +
		"PartitionName=long Default=NO DefaultTime=NONE MaxTime=UNLIMITED MinNodes=0\n"
	for chosen, want := range map[string]time.Duration{
		"":               60 * time.Hour,
		"debug":          30 * time.Minute,
		"long":           0,
		"long,gpu,debug": 30 * time.Minute,
		"unknown":        0,
	} {
		if got := parseMaxTime(described, chosen); got != want {
			t.Errorf("%q: got %v, want %v", chosen, got, want)
		}
	}
}
