package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/process"
)

// execution is one command in its workspace, through all its tries.
type execution struct {
	in        commandIn
	work      *stages.Work
	workspace *driver.Workspace
	secrets   secrets
}

func run(ctx context.Context, w *stages.Work, in commandIn) (commandOut, error) {
	workspace, err := w.Provisions().Workspace()
	if err != nil {
		return commandOut{}, err
	}
	e := execution{in, w, workspace, secretsOf(in.Secrets, workspace.Secrets)}
	outputs, err := e.run(ctx)
	return commandOut{outputs}, e.secrets.maskError(err)
}

func (e execution) run(ctx context.Context) (map[string]stages.Value, error) {
	if e.workspace.Shell != nil {
		err := e.visit(ctx)
		_, err = e.removeSecrets(err)
		return nil, err
	}
	if !e.workspace.Succeeded {
		if err := e.tryUntilSuccess(ctx); err != nil {
			_, err = e.removeSecrets(err)
			return nil, err
		}
	}
	e.noteEmptyVariables()
	e.observeLinks()
	outputs, err := e.collect()
	intact, err := e.removeSecrets(err)
	if !intact || e.workspace.Succeeded {
		return outputs, err
	}
	if markErr := e.workspace.MarkSucceeded(); markErr != nil && err != nil {
		return nil, fmt.Errorf("%w; the command will have to run again: %v", err, markErr)
	}
	return outputs, err
}

// removeSecrets clears the workspace of secrets, and adds what that took to the stage's error, if it has one.
// intact reports that nothing had to go.
func (e execution) removeSecrets(failure error) (intact bool, err error) {
	removed, err := e.secrets.scrub(e.workspace)
	switch {
	case err != nil:
		return false, errors.Join(failure, fmt.Errorf("a file that holds a secret cannot be removed: %w", err))
	case len(removed) > 0 && failure != nil:
		return false, fmt.Errorf("%w; removed, for holding a secret: %s", failure, e.describePaths(removed))
	}
	return len(removed) == 0, failure
}

func (e execution) describePaths(locations []string) string {
	const separator = string(filepath.Separator)
	shorten := strings.NewReplacer(e.workspace.Folder+separator, "", e.workspace.Checkpoint, "$"+checkpointVariable)
	return shorten.Replace(driver.SomeOf(locations))
}

func (e execution) tryUntilSuccess(ctx context.Context) error {
	for try := 1; ; try++ {
		failure, err := e.try(ctx)
		switch {
		case err != nil:
			return err
		case failure == nil && try > 1:
			e.note("the command succeeded at try %d", try)
			return nil
		case failure == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case e.in.Retries == 0:
			return fmt.Errorf("the command %w", failure)
		case try > e.in.Retries:
			return fmt.Errorf("at the last of %d tries, the command %w", try, failure)
		}
		fmt.Fprintf(e.workspace.Log, "\nxp: try %d %s\n", try, e.secrets.mask(failure.Error()))
		if err := e.emptyFolders(); err != nil {
			return fmt.Errorf("the command %w, and its folder cannot be emptied for another try: %v", failure, err)
		}
	}
}

// emptyFolders leaves the next try nothing of the last but its checkpoint.
func (e execution) emptyFolders() error {
	return errors.Join(
		driver.MakeEmptyFolder(e.workspace.Folder, 0o777),
		driver.MakeEmptyFolder(e.workspace.Inputs, 0o777),
		driver.MakeEmptyFolder(e.workspace.Temp, driver.TempPermissions),
	)
}

// try runs the program once. failure is the program's own, and completes the sentence "the command …".
// err means that it could not be prepared, which another try would not mend.
func (e execution) try(ctx context.Context) (failure, err error) {
	temp := linkTempFolder(e.workspace.Temp)
	defer temp.unlink()
	variables, err := e.prepare(ctx, temp)
	if err != nil {
		return nil, err
	}
	if e.workspace.Observer != nil {
		e.workspace.Observer.Begin(e.scope(variables, temp))
	}
	observer := e.workspace.Observer
	if limit, _ := parseTime(e.in.Timeout); limit > 0 {
		var stop func()
		ctx, observer, stop = withTimeout(ctx, limit, observer)
		defer stop()
	}

	var ending tail
	log := e.secrets.masker(io.MultiWriter(&ending, e.workspace.Log))
	after, failure := runScript(ctx, e.in.Run.Text, variables, temp, process.Program{
		Dir:      e.workspace.Folder,
		Output:   log,
		Grace:    e.in.GracePeriod(),
		Observer: observer,
	})
	log.flush()
	if _, exited := errors.AsType[*process.ExitError](failure); exited {
		e.noteEmptyVariables()
		failure = e.advise(failure, ending.String())
	}
	if failure == nil {
		failure = e.checkAftermath(after)
	}
	return failure, nil
}

// prepare puts the files and inputs in place, and returns the program's whole environment.
func (e execution) prepare(ctx context.Context, temp tempFolder) (map[string]string, error) {
	if err := copyFiles(ctx, e.workspace.Folder, e.in.Files); err != nil {
		return nil, err
	}
	inputs, err := placeInputs(ctx, e.workspace.Inputs, e.in.Inputs, e.in.Writable)
	if err != nil {
		return nil, err
	}
	given := e.in.givenVariables(e.in.Run)
	maps.Copy(given, inputs)

	provisions := e.work.Provisions()
	variables := baseVariables(temp, given)
	if !e.in.setsThreads(given) {
		addThreadVariables(variables, provisions.CPUs)
	}
	maps.Copy(variables, given)
	if provisions.GPUs != nil {
		variables["CUDA_VISIBLE_DEVICES"] = strings.Join(provisions.GPUs, ",")
	}
	variables[checkpointVariable] = e.workspace.Checkpoint
	return variables, nil
}

// note adds a note, unless an earlier try has.
func (e execution) note(format string, args ...any) {
	note := e.secrets.mask(fmt.Sprintf(format, args...))
	if !slices.Contains(e.work.Notes(), note) {
		e.work.Note("%s", note)
	}
}
