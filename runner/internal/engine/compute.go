package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// slowWork is the number of seconds from which the user is told, before it is repeated, that only reads have changed.
const slowWork = 10

// Compute runs the job's stage on this machine, and stores what it gives.
// If another process is at the same work, it waits for that one's result instead.
func (j *Job) Compute(ctx context.Context) (*Outcome, error) {
	if !j.Ready {
		return nil, ErrDeferred
	}
	if err := j.checkAcceptances(); err != nil {
		return nil, err
	}
	j.noteOutdated()
	inputs := j.startLoadingInputs(ctx)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		try := &attempt{job: j, inputs: inputs}
		outcome, err := try.run(ctx)
		if !errors.Is(err, cache.ErrBusy) {
			return outcome, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (j *Job) noteOutdated() {
	e := j.step.engine()
	note := e.options.Listener.Note
	if note == nil || len(j.Outdated) == 0 || j.Outdated[0].Seconds < slowWork || !e.tracker.firstNoteAbout(j.Name()) {
		return
	}
	last := j.Outdated[0]
	changed := last.Changes[0].String()
	if len(last.Changes) > 1 {
		changed += fmt.Sprintf(", and %s", stages.Counted(len(last.Changes)-1, "more file"))
	}
	took := time.Duration(last.Seconds) * time.Second
	const text = "%s runs again because %s. It took %v last time. If that change does not matter, " +
		"press Ctrl-C and keep the old result with `xp accept %s %[1]s`"
	note(fmt.Sprintf(text, j.Name(), changed, took, e.plan.Spec.Path))
}

func (j *Job) startLoadingInputs(ctx context.Context) (inputs []*loading) {
	s := j.step
	for i, input := range s.planned.Inputs {
		inputs = append(inputs, s.set.startLoading(ctx, s.inputs[i], input.As, input.Member))
	}
	return inputs
}

// Visit prepares a command's folder, and hands it to the user. Nothing is cached.
func (j *Job) Visit(ctx context.Context, shell *driver.Shell) error {
	visit := &attempt{job: j, inputs: j.startLoadingInputs(ctx), shell: shell}
	_, err := visit.run(ctx)
	return cmp.Or(err, visit.failure)
}
