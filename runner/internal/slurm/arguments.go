package slurm

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/plan"
)

// arguments returns sbatch's options for a task's resources. The user's come last, and so win.
func (o *Options) arguments(request plan.Resources, t timing) []string {
	const megabyte = 1 << 20
	arguments := []string{"--export=ALL"} // keys rest on the environment
	add := func(given bool, format string, value any) {
		if given {
			arguments = append(arguments, fmt.Sprintf(format, value))
		}
	}
	gres := o.genericResources(request.GPUs)
	add(true, "--cpus-per-task=%d", request.CPUs)
	add(o.partition != "", "--partition=%s", o.partition)
	add(o.account != "", "--account=%s", o.account)
	add(t.limit > 0, "--time=%d", divideUp(t.limit, time.Minute))
	// With B, xp alone gets the signal. It passes that on to the commands, and keeps the time of their grace.
	add(t.warning > 0, "--signal=B:TERM@%d", divideUp(t.warning, time.Second))
	add(request.Memory > 0, "--mem=%dM", divideUp(request.Memory, megabyte))
	add(len(gres) > 0, "--gres=%s", strings.Join(gres, ","))
	return append(arguments, o.extra...)
}

func divideUp[T ~int64](amount, unit T) int64 { return int64((amount + unit - 1) / unit) }

// genericResources returns one list with the user's resources and the GPUs, since sbatch keeps only its last --gres.
func (o *Options) genericResources(gpus int) []string {
	if gpus == 0 || slices.ContainsFunc(o.gres, isGPU) { // the user has named a kind of GPU
		return o.gres
	}
	others := o.gres
	if defaults := os.Getenv("SBATCH_GRES"); len(others) == 0 && defaults != "" {
		others = slices.DeleteFunc(strings.Split(defaults, ","), isGPU)
	}
	return append([]string{fmt.Sprint("gpu:", gpus)}, others...)
}

func isGPU(resource string) bool {
	name, _, _ := strings.Cut(resource, ":")
	return name == "gpu"
}
