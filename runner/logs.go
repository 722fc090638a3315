package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/logs"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Log is what one command has printed.
type Log struct {
	Stage, Point string
	// Origin says where it was found: running, stopped, finished (in a run that goes on), or a version's name.
	Origin string
	// Read returns the text so far.
	Read func() ([]byte, error)

	params    map[string]string
	workspace *cache.Workspace // of a command that is running
}

// LogQuery says which logs are wanted.
type LogQuery struct {
	Spec  string // a spec's file, the name of its results, or one of its versions
	Stage string // or "" for all
	At    Selection
}

// Logs is the answer to a LogQuery.
type Logs struct {
	Found []Log
	// MayGrow means that a run of the spec is going on.
	MayGrow bool
}

// IsRunning reports whether the log was still being written when it was found.
func (l Log) IsRunning() bool { return l.workspace != nil }

// Follow copies the log of a running command to w as it grows, until the command ends.
func (l Log) Follow(ctx context.Context, w io.Writer) error {
	return logs.Follow(ctx, l.workspace.Log(), w, func() bool { return !l.workspace.StillInUse() })
}

// FindLogs returns the newest log of each stage at each point. While the spec is running those are the logs of that
// run. Otherwise they are the latest version's, and those of commands that have stopped since it was written.
// Of the options it needs Stages, Cache and Results.
func FindLogs(ctx context.Context, query LogQuery, options Options) (*Logs, error) {
	if err := query.At.check(); err != nil {
		return nil, err
	}
	options.Results = cmp.Or(options.Results, DefaultResults)
	all, err := allLogs(ctx, query.Spec, options)
	if err != nil {
		return nil, err
	}
	at := query.At.speltAsIn(func(yield func(map[string]string) bool) {
		for _, log := range all.Found {
			if !yield(log.params) {
				return
			}
		}
	})
	var stageNames []string
	seen := map[[2]string]bool{}
	wanted := &Logs{MayGrow: all.MayGrow}
	for _, log := range all.Found {
		place := [2]string{log.Stage, log.Point}
		if !seen[place] && (query.Stage == "" || query.Stage == log.Stage) && at.picks(log.Point, log.params) {
			wanted.Found = append(wanted.Found, log)
		}
		seen[place] = true
		stageNames = append(stageNames, log.Stage)
	}
	if len(wanted.Found) > 0 || all.MayGrow {
		return wanted, nil
	}
	slices.Sort(stageNames)
	return nil, &NoLogError{query.nothingFound(slices.Compact(stageNames))}
}

// NoLogError says that no run is going on, and that no log fits the query.
type NoLogError struct{ error }

func (q LogQuery) nothingFound(stageNames []string) error {
	switch {
	case len(stageNames) == 0:
		return fmt.Errorf("no command of %s has printed anything", q.Spec)
	case q.Stage != "" && !slices.Contains(stageNames, q.Stage):
		return fmt.Errorf("%s has no log of %q; %s", q.Spec, q.Stage, stages.Suggest(q.Stage, stageNames))
	}
	return fmt.Errorf("%s has no such log%v", q.Spec, q.At)
}

// allLogs returns every log of a spec. If a stage has several at one point, the one to show comes first.
func allLogs(ctx context.Context, reference string, options Options) (*Logs, error) {
	specFile, err := SpecFile(options.Results, reference)
	if err != nil {
		return nil, err
	}
	version, versionErr := FindVersion(options.Results, reference)
	_, statErr := os.Stat(reference)
	namesVersion := statErr != nil && strings.Contains(reference, "@")
	if namesVersion {
		saved, _, err := savedLogs(version)
		return &Logs{Found: saved}, err
	}
	c, err := cache.Open(options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	runs, err := runsOf(ctx, specFile, c, options.Stages)
	if err != nil {
		return nil, err
	}

	var ended []Log
	var since time.Time
	if len(runs) > 0 {
		ended = finishedLogs(runs, c)
		since = runs[0].Started
	} else if versionErr == nil {
		ended, since, err = savedLogs(version)
		if err != nil {
			return nil, err
		}
	}
	unfinished := workspaceLogs(c, specFile, since)
	goesOn := func(run *Running) bool { return !run.Idle }
	mayGrow := slices.ContainsFunc(runs, goesOn) || slices.ContainsFunc(unfinished, Log.IsRunning)
	return &Logs{Found: append(unfinished, ended...), MayGrow: mayGrow}, nil
}

// workspaceLogs returns the logs of the commands that are running, and of those that have stopped since a time.
func workspaceLogs(c *cache.Cache, specFile string, since time.Time) []Log {
	var running, stopped []Log
	for _, w := range c.Workspaces() {
		if !isSpec(specFile, w.Spec) {
			continue
		}
		log := Log{Stage: w.Stage, Point: w.Point, params: w.Params, Read: w.ReadLog}
		if w.InUse() {
			log.Origin = "running"
			log.workspace = w
			running = append(running, log)
		} else if w.Used.After(since) {
			log.Origin = "stopped"
			stopped = append(stopped, log)
		}
	}
	slices.SortFunc(running, func(a, b Log) int { return a.workspace.Claimed.Compare(b.workspace.Claimed) })
	return append(running, stopped...)
}

func finishedLogs(runs []*Running, c *cache.Cache) (found []Log) {
	for _, run := range slices.Backward(runs) {
		for _, log := range run.logs {
			found = append(found, Log{
				Stage:  log.Stage,
				Point:  log.Point,
				Origin: "finished",
				Read:   func() ([]byte, error) { return c.Store.Read(log.Content) },
				params: log.Params.AsText(),
			})
		}
	}
	return found
}

// savedLogs returns a version's logs, and when its run ended.
func savedLogs(version Version) (found []Log, ended time.Time, err error) {
	folder := results.Version(version.Folder)
	m, err := folder.Manifest()
	if err != nil {
		return nil, ended, err
	}
	for point := range m.AllPoints() {
		for _, step := range point.Steps {
			for _, file := range step.FilesOf("") {
				found = append(found, Log{
					Stage:  results.StageName(step.Stage),
					Point:  results.LabelAt(point.Label, step.Stage),
					Origin: version.Name,
					Read:   func() ([]byte, error) { return folder.ReadFile(file.Path) },
					params: point.ParamsAt(step.Stage).AsText(),
				})
			}
		}
	}
	started := m.Created.Add(time.Second) // at the latest, since Created is cut to the second
	took := time.Duration(m.Seconds * float64(time.Second))
	return found, started.Add(took), nil
}
