package slurm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/stages/driver"
)

// client runs Slurm's commands on the jobs of one submission.
type client struct {
	name    string // that all the jobs have
	cluster string // that they went to, if sbatch has named one
}

// clientOf returns the client for arrays that were submitted earlier. There is at least one.
func clientOf(arrays []array) client {
	c := client{name: arrays[len(arrays)-1].Name}
	for _, a := range arrays {
		c.cluster = cmp.Or(c.cluster, a.Cluster)
	}
	return c
}

// hidesJobs matches the user's defaults that would keep xp from seeing its jobs, or sbatch from returning.
var hidesJobs = driver.LazyRegexp(`^(SQUEUE_|SCANCEL_|SBATCH_WAIT=|SBATCH_CLUSTERS=)`)

func (c client) environment() []string {
	variables := slices.DeleteFunc(os.Environ(), hidesJobs().MatchString)
	// Only sbatch reads SBATCH_CLUSTERS, but all the commands read SLURM_CLUSTERS.
	if cluster := cmp.Or(c.cluster, os.Getenv("SBATCH_CLUSTERS")); cluster != "" {
		variables = append(variables, "SLURM_CLUSTERS="+cluster)
	}
	return variables
}

// call runs one of Slurm's commands, and returns what it prints.
func (c client) call(ctx context.Context, program string, arguments ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stderr = &stderr
	command.Env = c.environment()
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", program, err, strings.TrimSpace(stderr.String()))
	}
	return string(output), nil
}

// checkInstalled names the first of Slurm's commands that this machine lacks.
func checkInstalled() error {
	for _, program := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if _, err := exec.LookPath(program); err != nil {
			const message = "--on slurm needs %s, which is not on PATH; run xp on one of the cluster's login nodes"
			return fmt.Errorf(message, program)
		}
	}
	return nil
}

// sbatch submits a job and returns its number. It is not interrupted, so that no job goes unrecorded.
func (c *client) sbatch(ctx context.Context, arguments []string) (job string, err error) {
	arguments = append([]string{"--parsable"}, arguments...)
	output, err := c.call(context.WithoutCancel(ctx), "sbatch", arguments...)
	if err != nil {
		return "", err
	}
	answers := sbatchAnswer().FindAllStringSubmatch(output, -1)
	if answers == nil {
		return "", fmt.Errorf("sbatch printed %q, and no job's number", strings.TrimSpace(output))
	}
	answer := answers[len(answers)-1]
	c.cluster = cmp.Or(answer[2], c.cluster)
	return answer[1], nil
}

// sbatchAnswer matches JOB or JOB;CLUSTER. Sites wrap sbatch in scripts that print other lines too.
var sbatchAnswer = driver.LazyRegexp(`(?m)(?:^| )(\d+)(?:;(\S+))?$`)

// squeue returns the states of the user's tasks. Slurm forgets a task some minutes after it ends.
// Asking by name, unlike by number, is then no error.
func (c client) squeue(ctx context.Context) (queue, error) {
	output, err := c.call(ctx, "squeue", "--me", "--all", "--name="+c.name,
		"--states=all", "--array", "--noheader", "--format=%F_%K|%T|%r")
	if err != nil {
		return nil, err
	}
	tasks := queue{}
	for line := range strings.Lines(output) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 3)
		if len(fields) == 3 {
			tasks[fields[0]] = taskState{state: fields[1], reason: fields[2]}
		}
	}
	return tasks, nil
}

// scancel cancels every task.
func (c client) scancel(ctx context.Context) error {
	// Waiting tasks go first, or Slurm would start them in the places of the others.
	if _, err := c.call(ctx, "scancel", "--name="+c.name, "--state=PENDING"); err != nil {
		return err
	}
	_, err := c.call(ctx, "scancel", "--name="+c.name)
	return err
}

// How long a command may keep failing, as they all do while Slurm's controller is busy or restarts.
const (
	longRetryLimit  = 5 * time.Minute
	shortRetryLimit = 5 * time.Second // when the user is waiting to leave
)

// The bounds of the time between two questions to the controller. squeue's manual asks programs to spare it.
const (
	shortestPause = time.Second
	longestPause  = 30 * time.Second
)

// pauseAfter returns how long to leave the controller alone, when a wait has lasted that long.
func pauseAfter(waited time.Duration) time.Duration {
	return min(max(waited/5, shortestPause), longestPause)
}

// retryFor calls try until it succeeds. It gives up at the first failure of a try that began after the limit.
func retryFor(ctx context.Context, limit time.Duration, try func() error) error {
	start := time.Now()
	for {
		isLast := time.Since(start) > limit
		err := try()
		if err == nil || isLast {
			return err
		}
		if err := machine.Sleep(ctx, pauseAfter(time.Since(start))); err != nil {
			return err
		}
	}
}
