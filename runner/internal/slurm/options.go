// Package slurm runs a plan's steps as Slurm job arrays, on nodes that share the cache.
//
// Slurm does the scheduling. xp freezes the spec and its own binary in a folder of the cache, submits what the cache
// lacks, waits, and looks at the cache again: only that says what succeeded. All state is files in that folder, so any
// later process can take over.
//
// The steps that are missing are split into items (split.go), which are packed into tasks (pack.go) and submitted as
// arrays (submit.go). All that is submitted after one look at the cache is a round.
package slurm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Options is the spec's slurm section, with the command line's flags over it. None of it is in any key.
type Options struct {
	partition, account string
	tasks              int // the most in one round
	throttle           int // the most that run at once; 0 for no limit
	retries            int
	gres               []string // generic resources, of which sbatch takes only one list
	extra              []string // sbatch's other options

	least plan.Resources          // the section's; its Time is the limit of a task
	flags stages.Labelled[string] // whose resources replace what the spec says
}

// ReadOptions reads a plan's slurm section, and then flags, which have the same names.
func ReadOptions(p *plan.Plan, flags stages.Labelled[string]) (Options, error) {
	o := Options{tasks: 100, retries: 2, flags: flags}
	section, err := p.Spec.Slurm.Filled(p.Scope)
	if err != nil {
		return o, err
	}
	if section.Given() && section.Kind != spec.Map {
		mistake := section.Errorf("slurm must be a map, not %s", section.Describe())
		return o, mistake.WithHint("write {partition: short, time: 2h}")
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
		o.tasks, err = wholeNumber(name, text, 1)
	case "throttle":
		o.throttle, err = wholeNumber(name, text, 1)
	case "retries":
		o.retries, err = wholeNumber(name, text, 0)
	case "options":
		err = o.addOption(text)
	default:
		err = o.least.Set(name, text)
	}
	return err
}

func wholeNumber(name, text string, least int) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < least {
		return 0, fmt.Errorf("%s must be a whole number of at least %d, not %q", name, least, text)
	}
	return number, nil
}

// addOption takes one of the user's options for sbatch.
func (o *Options) addOption(word string) error {
	if !strings.HasPrefix(word, "-") {
		return fmt.Errorf("%q is not an option of sbatch; write each as one word, such as --qos=high", word)
	}
	name, value := splitOption(word)
	switch name {
	case "-M", "--cluster", "--clusters":
		const message = "with %s xp could not follow its jobs; " +
			"set SLURM_CLUSTERS instead, which all of Slurm's commands read"
		return fmt.Errorf(message, word)
	case "-a", "--array":
		const message = "xp makes the arrays itself, so it cannot pass on %s; " +
			"tasks limits the tasks that are queued, and throttle those that run at once"
		return fmt.Errorf(message, word)
	case "-W", "--wait", "--wrap", "--test-only":
		return fmt.Errorf("xp submits its own script and waits by itself, so it cannot pass on %s", word)
	case "-p", "--partition":
		o.partition = value
	case "--gres":
		o.gres = append(o.gres, strings.Split(value, ",")...)
	default:
		o.extra = append(o.extra, word)
	}
	return nil
}

// splitOption splits --name=value, or -nvalue.
func splitOption(word string) (name, value string) {
	if !strings.HasPrefix(word, "--") && len(word) > 2 {
		return word[:2], word[2:]
	}
	name, value, _ = strings.Cut(word, "=")
	return name, value
}

// request returns what to ask for an item whose stages need that much, but for the time.
func (o *Options) request(needs plan.Resources) plan.Resources {
	request := atLeast(plan.Resources{CPUs: 1}, atLeast(needs, o.least))
	for _, flag := range o.flags {
		_ = request.Set(flag.Label, flag.Value) // it was read once already
	}
	request.Time = 0
	return request
}

// atLeast returns a, with as many CPUs and GPUs, and as much memory, as b has.
func atLeast(a, b plan.Resources) plan.Resources {
	a.CPUs = max(a.CPUs, b.CPUs)
	a.GPUs = max(a.GPUs, b.GPUs)
	a.Memory = max(a.Memory, b.Memory)
	return a
}
