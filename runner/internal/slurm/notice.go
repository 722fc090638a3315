package slurm

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/stages"
)

func (s *Submission) note(format string, args ...any) {
	if note := s.Engine.Listener.Note; note != nil {
		note(fmt.Sprintf(format, args...))
	}
}

// describe gives, for example, "3 tasks on Slurm (job 17, 18)".
func (d *Detached) describe() string {
	return fmt.Sprintf("%s on Slurm (job %s)", stages.Counted(d.Tasks, "task"), strings.Join(d.Jobs, ", "))
}

// noteTakeover says that the run waits for jobs which an earlier one has left.
func (s *Submission) noteTakeover(left *Detached) {
	const text = "%s has %s from an earlier run, so this one waits for them; " +
		"Ctrl-C cancels them, and --on local computes here instead"
	s.note(text, s.Plan.Spec.Name, left.describe())
}

// NoteOtherJobs tells note of the jobs of a spec's file that a run will not wait for: those of every submission but
// own, which may be nil. They were submitted with another spec, files, overrides or xp.
func NoteOtherJobs(ctx context.Context, c *cache.Cache, source string, own *Submission, note func(string)) {
	for _, path := range c.Submissions() {
		folder := Folder(path)
		if own != nil && own.folder == folder || !folder.isOf(source) {
			continue
		}
		arrays := folder.arrays()
		if len(arrays) == 0 {
			continue
		}
		slurm := clientOf(arrays)
		tasks, err := slurm.squeue(ctx)
		if err != nil {
			continue // this may be no login node, and the run does not need the answer
		}
		if left := tasks.active(); left.Tasks > 0 {
			const text = "an earlier run of this spec has %s, which this run does not wait for; " +
				"`xp status` shows them, and `scancel --name=%s` ends them"
			note(fmt.Sprintf(text, left.describe(), slurm.name))
		}
	}
}

// isOf reports whether the submission came from a spec's file.
func (f Folder) isOf(source string) bool {
	frozen := f.Frozen()
	if frozen == "" {
		return false
	}
	header, err := frozen.Header()
	if err != nil {
		return false
	}
	if header.Source == source {
		return true
	}
	submitted, missing := os.Stat(header.Source)
	wanted, err := os.Stat(source)
	return missing == nil && err == nil && os.SameFile(submitted, wanted)
}
