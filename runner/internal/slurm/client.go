package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// hidesJobs matches the user's defaults that would narrow what squeue and scancel see, or keep sbatch from returning.
var hidesJobs = regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SBATCH_WAIT=)`)

// call runs one of Slurm's commands, and returns what it prints.
func call(ctx context.Context, program string, arguments ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stderr, command.Env = &stderr, slices.DeleteFunc(os.Environ(), hidesJobs.MatchString)
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", notOnPath(program)
	}
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", program, err, strings.TrimSpace(stderr.String()))
	}
	return string(output), nil
}

func notOnPath(program string) error {
	return fmt.Errorf("--on slurm needs %s, which is not on PATH; run xp on one of the cluster's login nodes", program)
}

var arrayLimits = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)|max_array_tasks=(\d+)`)

// maxArray returns the most tasks that one array may have at this site. Their indices count from 0.
func maxArray(ctx context.Context) (int, error) {
	config, err := call(ctx, "scontrol", "show", "config")
	if err != nil {
		return 0, err
	}
	most := 1_000_000
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		limit, _ := strconv.Atoi(match[1] + match[2])
		most = min(most, limit)
	}
	if most == 0 {
		return 0, errors.New("this cluster does not allow job arrays (its MaxArraySize is 0)")
	}
	return most, nil
}

// sbatch submits a job and returns its number. It is not interrupted, so that no job goes unrecorded.
func sbatch(ctx context.Context, arguments []string) (string, error) {
	output, err := call(context.WithoutCancel(ctx), "sbatch", append([]string{"--parsable"}, arguments...)...)
	lines := strings.Fields(output) // sites wrap sbatch in scripts that print first
	if err != nil || len(lines) == 0 {
		return "", errors.Join(err, errors.New("the work was not submitted"))
	}
	id, _, _ := strings.Cut(lines[len(lines)-1], ";") // a cluster's name may follow
	return id, nil
}

// taskState is what Slurm says of one task.
type taskState struct {
	state, reason string
}

// ended lists the states in which a task does nothing more, from squeue's manual.
var ended = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT"}

func (t taskState) active() bool { return !slices.Contains(ended, t.state) }

// squeue returns the user's tasks of that name, by JOB_INDEX. Slurm forgets a task some minutes after it ends.
// Asking by name, unlike by number, is then no error.
func squeue(ctx context.Context, name string) (map[string]taskState, error) {
	output, err := call(ctx, "squeue", "--me", "--all", "--name="+name, "--states=all", "--array", "--noheader", "--format=%F_%K|%T|%r")
	tasks := map[string]taskState{}
	for line := range strings.Lines(output) {
		if fields := strings.SplitN(strings.TrimSpace(line), "|", 3); len(fields) == 3 {
			tasks[fields[0]] = taskState{fields[1], fields[2]}
		}
	}
	return tasks, err
}

// scancel cancels the tasks of that name, even though ctx has ended.
func scancel(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	// Waiting tasks go first, or Slurm would start them in the places of the others.
	_, _ = call(ctx, "scancel", "--name="+name, "--state=PENDING")
	_, err := call(ctx, "scancel", "--name="+name)
	return err
}
