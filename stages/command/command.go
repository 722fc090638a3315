// Package command runs users' own programs as stages.
//
// A command must never give a stale result. So it runs in a new folder that holds its declared files, with its declared
// variables and a short list of inherited ones, and the runner observes what else it reads.
//
// This file has the settings, and execution.go what happens when a command runs.
package command

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Command is the stage that runs a shell command.
var Command = stages.Define("command",
	"Runs a program of your own in a new folder, and keeps the files that it writes.", run)

type commandIn struct {
	Run      stages.Script           `xp:"run" doc:"the bash command; each parameter that it names as $name arrives as an environment variable"`
	Files    []stages.Path           `xp:"files,optional,keep" doc:"scripts and small files, which are hashed and copied into the command's folder"`
	Reads    map[string]stages.Path  `xp:"reads,optional" doc:"large data, which is hashed and never copied; each variable holds a path"`
	Inputs   map[string]stages.Value `xp:"inputs,optional,bytes,mixed" doc:"other stages' outputs; each variable holds a path, or a number or text itself"`
	Writable []string                `xp:"writable,optional,unkeyed" doc:"inputs that the command changes, so that it gets a copy however large they are"`
	Outputs  map[string]string       `xp:"outputs,optional,unkeyed" doc:"the files and folders to keep, by output name; the extension says how each is read"`
	Optional []string                `xp:"optional,optional,unkeyed" doc:"outputs that the command need not write"`
	Raw      []string                `xp:"raw,optional,unkeyed" doc:"outputs that are read as plain files, whatever their extensions"`

	Tables map[string]map[string]any `xp:"tables,optional,unkeyed" doc:"how to read outputs as tables, where xp cannot tell: separator, decimal, thousands, header, skip and row_names, by output name"`

	Env      map[string]string `xp:"env,optional" doc:"further environment variables"`
	Inherit  []string          `xp:"inherit,optional" doc:"variables to pass on from xp's own environment, with their values in the key"`
	Secrets  []string          `xp:"secrets,optional" doc:"like inherit, for tokens and licences: their values are not in the key, and are masked in logs"`
	Versions []stages.Script   `xp:"versions,optional" doc:"commands, such as nvidia-smi -L, whose output is in the key; each runs once a run"`
	Ignore   []string          `xp:"ignore,optional,unkeyed" doc:"files, folders and globs that the command reads, and that do not affect its result"`
	Observe  bool              `xp:"observe" default:"true" doc:"whether xp watches what the command reads; setuid programs need false"`
	Timeout  string            `xp:"timeout,optional,unkeyed" doc:"how long each try may take: seconds, or text such as 90s, 2h30m, 2d or 12:00:00"`
	Grace    string            `xp:"grace,unkeyed" default:"30s" doc:"how long the command has to save its work after SIGTERM, before SIGKILL"`
	Retries  int               `xp:"retries,unkeyed" default:"0" min:"0" doc:"further tries after a failure, each in a new folder with the same $XP_CHECKPOINT"`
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
	if err := in.checkTimes(); err != nil {
		return err
	}
	if err := checkListed("writable", in.Writable, "inputs", in.Inputs); err != nil {
		return err
	}
	for _, pattern := range in.Ignore {
		if pattern == "" || !doublestar.ValidatePathPattern(pattern) {
			return stages.BadSetting("ignore", "ignore lists %q, which is not a path or a valid glob", pattern)
		}
	}
	return in.checkVariables()
}

// checkListed refuses a list with a name that is not among the keys of another setting.
func checkListed[T any](setting string, list []string, other string, entries map[string]T) error {
	for _, name := range list {
		if _, found := entries[name]; !found {
			suggestion := stages.Suggest(name, slices.Sorted(maps.Keys(entries)))
			const message = "%s lists %q, which is not one of %s; %s"
			return stages.BadSetting(setting, message, setting, name, other, suggestion)
		}
	}
	return nil
}

func (in commandIn) checkTimes() error {
	if limit, valid := parseTime(in.Timeout); !valid || limit == 0 && in.Timeout != "" {
		const message = "timeout must be a time above zero, such as 90s, 10m or 2h30m, not %q"
		return stages.BadSetting("timeout", message, in.Timeout)
	}
	if _, valid := parseTime(in.Grace); !valid {
		return stages.BadSetting("grace", "grace must be a time, such as 0, 30s or 5m, not %q", in.Grace)
	}
	return nil
}

// parseTime reads a length of time. A plain number is in seconds, and no text is 0.
func parseTime(text string) (length time.Duration, valid bool) {
	if text == "" {
		return 0, true
	}
	if length, err := time.ParseDuration(text); err == nil { // the usual case, which every point pays for
		return length, length >= 0
	}
	if _, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		text += "s"
	}
	length, err := driver.ParseTime(text)
	return length, err == nil
}

// GracePeriod returns how long the command may take to end once it is asked to.
func (in commandIn) GracePeriod() time.Duration {
	grace, _ := parseTime(in.Grace)
	return grace
}
