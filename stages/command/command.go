// Package command runs users' own programs as stages.
//
// A command must never give a stale result, so it sees only what is in its key: it runs in a new folder that holds its
// declared files, with its declared variables and a short list of inherited ones.
package command

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Command is the stage that runs a shell command.
var Command = stages.Define("command", "Runs a program of your own in a new folder, and keeps the files that it writes.", run)

type commandIn struct {
	Run     stages.Script           `xp:"run" doc:"the shell command; each parameter that it names as $name arrives as an environment variable"`
	Files   []stages.Path           `xp:"files,optional,keep" doc:"scripts and small files, which are hashed and copied into the command's folder"`
	Reads   map[string]stages.Path  `xp:"reads,optional" doc:"large data, which is hashed and never copied; each variable holds a path"`
	Inputs  map[string]stages.Value `xp:"inputs,optional" doc:"other stages' outputs; each variable holds a path, or a number or text itself"`
	Outputs map[string]string       `xp:"outputs,optional" doc:"the files and folders to keep, by output name; the extension says how each is read"`
	Raw     []string                `xp:"raw,optional,unkeyed" doc:"outputs that stay files, byte for byte, whatever their extensions"`

	Tables map[string]map[string]any `xp:"tables,optional,unkeyed" doc:"how to read outputs as tables, where xp cannot tell: separator, decimal, thousands, header and skip, by output name"`

	Env      map[string]string `xp:"env,optional" doc:"further environment variables"`
	Inherit  []string          `xp:"inherit,optional" doc:"variables to pass on from xp's own environment, with their values in the key"`
	Secrets  []string          `xp:"secrets,optional" doc:"like inherit, for tokens and licences: their values are neither in the key nor recorded"`
	Versions []stages.Script   `xp:"versions,optional" doc:"commands, such as pip freeze, whose output is in the key; each runs once a run"`
	Timeout  string            `xp:"timeout,optional,unkeyed" doc:"how long the command may take: seconds, or text such as 90s, 2h30m, 2d or 12:00:00"`
}

type commandOut struct {
	Outputs map[string]stages.Value `xp:"outputs"`
}

// Check refuses what can be seen to be wrong without running anything.
func (in commandIn) Check() error {
	if err := checkScript("run", in.Run.Text); err != nil {
		return err
	}
	for _, version := range in.Versions {
		if err := checkScript("versions", version.Text); err != nil {
			return err
		}
	}
	if _, err := in.timeLimit(); err != nil {
		return err
	}
	return in.checkVariables()
}

// timeLimit returns the timeout, or 0 if there is none.
func (in commandIn) timeLimit() (time.Duration, error) {
	if in.Timeout == "" {
		return 0, nil
	}
	text := strings.ReplaceAll(in.Timeout, " ", "")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	limit, err := driver.ParseTime(text)
	if err != nil || limit <= 0 {
		return 0, stages.BadSetting("timeout", "timeout must be a time above zero, such as 90s, 10m or 2h30m, not %q", in.Timeout)
	}
	return limit, nil
}

func run(ctx context.Context, w *stages.Work, in commandIn) (commandOut, error) {
	limit, err := in.timeLimit()
	if err != nil {
		return commandOut{}, err
	}
	folder, err := w.TempDir()
	if err != nil {
		return commandOut{}, err
	}
	if err := copyFiles(ctx, folder, in.Files); err != nil {
		return commandOut{}, err
	}
	aside := asideFolder(w)
	inputs, err := exportInputs(ctx, aside, in.Inputs)
	if err != nil {
		return commandOut{}, err
	}
	variables := in.variables(in.Run)
	if w.Job().GPUs != nil {
		variables["CUDA_VISIBLE_DEVICES"] = strings.Join(w.Job().GPUs, ",")
	}
	maps.Copy(variables, inputs)

	running := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		running, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("was stopped at its timeout of %v", limit))
		defer cancel()
	}
	workspace, err := w.Job().Workspace()
	if err != nil {
		return commandOut{}, err
	}
	log := &log{out: workspace.Log}
	failure := shell(running, in.Run.Text, folder, variables, log)
	if err := ctx.Err(); err != nil {
		return commandOut{}, err
	}

	script := outlineOf(in.Run.Text, in.knownVariables())
	for _, warning := range script.warnings(variables) {
		w.Note("%s", warning)
	}
	if err := script.verdict(failure, folder, log.ending()); err != nil {
		return commandOut{}, log.explain(err)
	}
	outputs, err := in.collect(folder)
	return commandOut{outputs}, log.explain(err)
}
