package slurm

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/plan"
)

// TaskCommand is the hidden command that a task runs: xp TaskCommand FOLDER ARRAY.
const TaskCommand = "slurm-task"

// group is the items of one phase that ask for the same resources.
type group struct {
	phase   int
	request plan.Resources
}

// submit sends items, which are in the order of their phases, as arrays numbered from first. Each waits for the earlier
// phases to end, however they do: its tasks see from the cache what they can go on with.
func (s *Submission) submit(ctx context.Context, items []*item, first int, check bool) error {
	limit, err := maxArray(ctx)
	if err != nil {
		return err
	}
	var groups []group
	members := map[group][]*item{}
	for _, i := range items {
		g := group{i.Phase, s.Options.request(i.needs)}
		if members[g] == nil {
			groups = append(groups, g)
		}
		members[g] = append(members[g], i)
	}
	if check { // on the kind of node that the most demanding stage gets
		g := slices.MaxFunc(groups, func(a, b group) int { return a.request.GPUs - b.request.GPUs })
		g.request.Time = min(g.request.Time, overhead)
		_, err := s.submitArray(ctx, first, array{Tasks: [][]*item{nil}, Check: true}, s.Options.arguments(g.request, 1))
		return err
	}
	var earlier, current []string
	for n, g := range groups {
		if n > 0 && g.phase != groups[n-1].phase {
			earlier, current = append(earlier, current...), nil
		}
		perTask := s.Options.itemsPerTask(len(members[g]), g.request.Time)
		arguments := s.Options.arguments(g.request, perTask)
		if earlier != nil {
			arguments = append(arguments, "--dependency=afterany:"+strings.Join(earlier, ":"), "--kill-on-invalid-dep=yes")
		}
		for tasks := range slices.Chunk(slices.Collect(slices.Chunk(members[g], perTask)), limit) {
			job, err := s.submitArray(ctx, first, array{Tasks: tasks, Retries: s.Options.retries}, arguments)
			if err != nil {
				return err
			}
			first, current = first+1, append(current, job)
		}
	}
	return nil
}

func (s *Submission) submitArray(ctx context.Context, number int, a array, arguments []string) (job string, err error) {
	path, frozen := s.folder.path("array-%d.json", number), s.folder.Frozen()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	a.Name = s.jobName
	a.Flags = s.Options.flags
	a.Force = s.Engine.Force
	a.Resume = s.Engine.Resume
	a.Results = s.Engine.Results
	if err := writeJSON(path, a, atomicfile.Options{}); err != nil {
		return "", err
	}
	log := filepath.Join(strings.ReplaceAll(string(s.folder), "%", "%%"), fmt.Sprintf("%d-%%a.log", number))
	a.Job, err = sbatch(ctx, slices.Concat(arguments, []string{
		"--job-name=" + a.Name, fmt.Sprintf("--array=0-%d", len(a.Tasks)-1),
		"--chdir=" + string(s.folder), "--output=" + log, "--open-mode=append",
		frozen.Path(scriptFile), frozen.Path(binaryFile), TaskCommand, string(s.folder), strconv.Itoa(number),
	}))
	if err != nil {
		return "", err
	}
	return a.Job, writeJSON(path, a, atomicfile.Options{})
}
