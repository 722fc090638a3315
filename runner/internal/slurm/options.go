// Package slurm runs a plan's steps as Slurm job arrays, on nodes that share the cache.
//
// Slurm does the scheduling. xp freezes the spec and its own binary in a folder of the cache, submits what the cache lacks,
// waits, and looks at the cache again: only that says what succeeded. All state is files in that folder, so any later
// process can take over.
package slurm

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Options is the spec's slurm section, with the command line's flags over it. None of it is in any key.
type Options struct {
	partition, account string
	tasks, retries     int
	extra              []string
	least              plan.Resources    // the section's; its Time is the limit of a task
	exact              map[string]string // the flags' resources, which replace what the spec says
	flags              stages.Labelled[string]
}

// ReadOptions reads a plan's slurm section, and then flags, which have the same names.
func ReadOptions(p *plan.Plan, flags stages.Labelled[string]) (Options, error) {
	o := Options{tasks: 100, retries: 2, exact: map[string]string{}, flags: flags}
	section, err := p.Spec.Slurm.Filled(p.Scope)
	if err != nil {
		return o, err
	}
	if section.Given() && section.Kind != spec.Map {
		return o, section.Errorf("slurm must be a map, not %s", section.Describe()).WithHint("write {partition: short, time: 2h}")
	}
	var mistakes diag.List
	spec.OnlyKeys(section, spec.SlurmOptions.Labels(), "slurm option", &mistakes)
	for _, entry := range section.Entries {
		for _, item := range entry.AsList() {
			if item.Kind != spec.Scalar || entry.Kind == spec.List && entry.Key != "options" {
				mistakes.Put(entry.Errorf("%s cannot be %s", entry.Key, entry.Describe()))
			}
			mistakes.Add(item.Place, o.set(entry.Key, item.Text))
		}
	}
	for _, flag := range flags {
		if err := o.set(flag.Label, flag.Value); err != nil {
			return o, err
		}
		o.exact[flag.Label] = flag.Value
	}
	return o, mistakes.Err()
}

func (o *Options) set(name, text string) (err error) {
	switch name {
	case "partition":
		o.partition = text
	case "account":
		o.account = text
	case "tasks":
		if o.tasks, err = strconv.Atoi(text); err != nil || o.tasks < 1 {
			return fmt.Errorf("tasks must be a whole number of at least 1, not %q", text)
		}
	case "retries":
		if o.retries, err = strconv.Atoi(text); err != nil || o.retries < 0 {
			return fmt.Errorf("retries must be a whole number of at least 0, not %q", text)
		}
	case "options":
		if !strings.HasPrefix(text, "-") {
			return fmt.Errorf("%q is not an option of sbatch; write each as one word, such as --qos=high", text)
		}
		if strings.HasPrefix(text, "-M") || strings.HasPrefix(text, "--cluster=") || strings.HasPrefix(text, "--clusters") {
			return fmt.Errorf("with %s xp could not follow its jobs; set SLURM_CLUSTERS instead, which all of Slurm's commands read", text)
		}
		o.extra = append(o.extra, text)
	default:
		return o.least.Set(name, text)
	}
	return nil
}

// request returns what to ask for an item whose stages need that much. Its Time is still the item's own.
func (o *Options) request(needs plan.Resources) plan.Resources {
	needs.CPUs, needs.GPUs, needs.Memory = max(needs.CPUs, o.least.CPUs, 1), max(needs.GPUs, o.least.GPUs), max(needs.Memory, o.least.Memory)
	for _, name := range []string{"cpus", "gpus", "memory"} {
		if text, given := o.exact[name]; given {
			_ = needs.Set(name, text) // it was read once already
		}
	}
	return needs
}

// overhead is what a task's time limit allows for starting, and for stages that declare no time.
const overhead = 2 * time.Minute

// itemsPerTask packs items so that there are about o.tasks tasks, or more where their declared times would not fit the limit.
func (o *Options) itemsPerTask(items int, each time.Duration) int {
	packed := (items + o.tasks - 1) / o.tasks
	if each > 0 {
		packed = min(packed, int(cmp.Or(o.least.Time, time.Hour)/each))
	}
	return max(packed, 1)
}

// arguments returns sbatch's options for tasks that each run that many items. The user's come last, and so win.
func (o *Options) arguments(request plan.Resources, items int) []string {
	arguments := []string{"--export=ALL", "--cpus-per-task=" + strconv.Itoa(request.CPUs)} // keys rest on the environment
	add := func(given bool, format string, value any) {
		if given {
			arguments = append(arguments, fmt.Sprintf(format, value))
		}
	}
	limit := o.least.Time
	if limit == 0 && request.Time > 0 {
		limit = time.Duration(items)*request.Time + overhead
	}
	add(o.partition != "", "--partition=%s", o.partition)
	add(o.account != "", "--account=%s", o.account)
	add(limit > 0, "--time=%d", (limit+time.Minute-1)/time.Minute)
	add(request.Memory > 0, "--mem=%dM", (request.Memory+1<<20-1)>>20)
	add(request.GPUs > 0, "--gres=gpu:%d", request.GPUs)
	return append(arguments, o.extra...)
}
