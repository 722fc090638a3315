package slurm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// queue is what Slurm says of some tasks, by JOB_INDEX.
type queue map[string]taskState

// taskState is what Slurm says of one task.
type taskState struct {
	state, reason string
}

// ended lists the states in which a task does nothing more, from squeue's manual.
var ended = []string{
	"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED",
	"NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT",
}

func (t taskState) active() bool  { return !slices.Contains(ended, t.state) }
func (t taskState) pending() bool { return t.state == "PENDING" }

func taskName(job string, index int) string { return fmt.Sprint(job, "_", index) }

// active returns the jobs that have not ended, and counts their tasks.
func (q queue) active() *Detached {
	left := new(Detached)
	for task, state := range q {
		if state.active() {
			job, _, _ := strings.Cut(task, "_")
			left.Jobs = append(left.Jobs, job)
			left.Tasks++
		}
	}
	slices.Sort(left.Jobs)
	left.Jobs = slices.Compact(left.Jobs)
	return left
}

// anyOnNodes reports whether a task has begun, and has not ended.
func (q queue) anyOnNodes() bool {
	for _, state := range q {
		if state.active() && !state.pending() {
			return true
		}
	}
	return false
}

// beyondLimits matches the reasons for which a task waits for ever: it asks for more than any one job may have.
// Slurm accepts such a job unless the site has set EnforcePartLimits or DenyOnLimit.
var beyondLimits = driver.LazyRegexp(`^(PartitionTimeLimit|PartitionConfig|(QOS|Assoc)Max\w+PerJob(Limit)?)$`)

// checkLimits refuses a task that Slurm will never start, once that would cancel no work in progress.
func (q queue) checkLimits() error {
	if q.anyOnNodes() {
		return nil
	}
	for _, task := range slices.Sorted(maps.Keys(q)) {
		if state := q[task]; state.pending() && beyondLimits().MatchString(state.reason) {
			const message = "task %s would never start, since it asks for more than Slurm allows one job (%s); " +
				"lower --time or the other resources, or choose another --partition"
			return &refusal{fmt.Errorf(message, task, state.reason)}
		}
	}
	return nil
}
