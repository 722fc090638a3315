package slurm

import (
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/plan"
)

// batch is the items of one phase that get the same resources.
type batch struct {
	phase   int
	request plan.Resources // but for the time
	items   []*item
	tasks   int // into which they are packed
}

// pack divides items, which are in the order of their phases, among no more than o.tasks tasks.
// If those are too few for one task in each batch, the last batches are left for the next round.
func (o *Options) pack(items []*item) []*batch {
	batches := o.group(items, func(request plan.Resources) plan.Resources { return request })
	if len(batches) > o.tasks {
		// Some items then get more than they asked for, but none holds a GPU in vain.
		onlyGPUs := func(request plan.Resources) plan.Resources { return plan.Resources{GPUs: min(request.GPUs, 1)} }
		batches = o.group(items, onlyGPUs)
	}
	batches = batches[:min(len(batches), o.tasks)]

	// The batches take a task each in turn, so that a few slow items are not starved by many quick ones.
	canUseMore := func(b *batch) bool { return b.tasks < len(b.items) }
	left := o.tasks
	for left > 0 && slices.ContainsFunc(batches, canUseMore) {
		for _, b := range batches {
			if left > 0 && canUseMore(b) {
				b.tasks++
				left--
			}
		}
	}
	return batches
}

// group makes a batch of the items that have one phase, and whose requests are of one kind.
func (o *Options) group(items []*item, kindOf func(plan.Resources) plan.Resources) (batches []*batch) {
	type key struct {
		phase int
		kind  plan.Resources
	}
	known := map[key]*batch{}
	for _, i := range items {
		request := o.request(i.needs)
		k := key{i.Phase, kindOf(request)}
		b := known[k]
		if b == nil {
			b = &batch{phase: i.Phase}
			known[k] = b
			batches = append(batches, b)
		}
		b.request = atLeast(b.request, request)
		b.items = append(b.items, i)
	}
	return batches
}

// itemsByTask gives the tasks runs of items whose lengths differ by one at most.
func (b *batch) itemsByTask() [][]*item {
	tasks := make([][]*item, b.tasks)
	for n := range tasks {
		start := n * len(b.items) / b.tasks
		end := (n + 1) * len(b.items) / b.tasks
		tasks[n] = b.items[start:end]
	}
	return tasks
}

// timing is how long the tasks of a batch may run.
type timing struct {
	limit   time.Duration // 0 for the partition's default
	warning time.Duration // how long before the limit they get SIGTERM; 0 for not at all
	// extraTries is how often the longest item is expected to reach the limit, and go on from its checkpoint.
	extraTries int
}

const (
	// overhead is what a task's time limit allows for starting, and for stages that declare no time.
	overhead = 2 * time.Minute
	// earlySignal is how much sooner than it was asked to Slurm may send a signal, by sbatch's manual.
	earlySignal = time.Minute
	// longestWarning is the most that sbatch takes.
	longestWarning = 65535 * time.Second
)

// timing returns the user's limit, or else one that fits the declared times as far as the partition allows.
func (o *Options) timing(b *batch, maxTime time.Duration) timing {
	var grace, longestItem, longestTask time.Duration
	for _, items := range b.itemsByTask() {
		var total time.Duration
		for _, i := range items {
			total += i.Time
			grace = max(grace, i.grace)
			longestItem = max(longestItem, i.Time)
		}
		longestTask = max(longestTask, total)
	}
	t := timing{limit: o.least.Time, warning: min(grace, longestWarning)}
	if t.limit == 0 && longestTask > 0 {
		t.limit = longestTask + overhead + t.warning
		if maxTime == 0 || t.limit <= maxTime {
			return t
		}
		t.limit = maxTime
	}
	if t.limit > 0 {
		// The limit has no room set aside for the grace, which may then take half of it at most.
		t.warning = max(0, min(t.warning, t.limit/2-earlySignal))
		t.extraTries = int(longestItem / t.limit)
	}
	return t
}

// mostDemanding returns the request that is likeliest to get a special kind of node.
func mostDemanding(batches []*batch) plan.Resources {
	return slices.MaxFunc(batches, func(a, b *batch) int { return a.request.GPUs - b.request.GPUs }).request
}
