package slurm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Folder holds one submission:
//
//	frozen/v0001/     the complete spec, its files, and xp itself, as they were at submission
//	array-N.json      the items of each task of one job array
//	N-T.log           what Slurm and task T printed
//	N-T.reports       a line for each item that the task has finished; it is made as the first begins
//	N-T.progress      what it is doing
//	given-up.json     the failures of the steps whose tasks have had all their tries
//	answer-HASH       what a node said to a stage's question about the machine
type Folder string

func (f Folder) path(format string, args ...any) string {
	return filepath.Join(string(f), fmt.Sprintf(format, args...))
}

const givenUpFile = "given-up.json"

func (f Folder) arrayPath(array int) string          { return f.path("array-%d.json", array) }
func (f Folder) logPath(array, task int) string      { return f.path("%d-%d.log", array, task) }
func (f Folder) reportsPath(array, task int) string  { return f.path("%d-%d.reports", array, task) }
func (f Folder) progressPath(array, task int) string { return f.path("%d-%d.progress", array, task) }

// names returns the names of the folder's files.
func (f Folder) names() map[string]bool {
	names := map[string]bool{}
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names
}

// CacheDir returns the cache that holds the submission.
func (f Folder) CacheDir() string { return filepath.Dir(filepath.Dir(string(f))) }

// Frozen returns the version that holds the submission's spec, or "" if there is none yet.
func (f Folder) Frozen() results.Version { return results.Series(f.path("frozen")).Latest() }

// The files that a frozen version has besides a spec's.
const (
	binaryFile = "xp"
	scriptFile = "task.sh"
)

// freeze copies all that the tasks run, so that later edits and builds cannot change it.
func (f Folder) freeze(ctx context.Context, p *plan.Plan, e *engine.Engine, source string) error {
	if f.Frozen() != "" {
		return nil
	}
	draft, err := results.Series(f.path("frozen")).Begin(ctx)
	if err != nil {
		return err
	}
	defer draft.Close()
	executable, err := machine.Executable()
	if err != nil {
		return err
	}
	binary, err := stages.FileAt(executable)
	if err != nil {
		return err
	}
	// The script takes its command as arguments, so no path passes through a shell.
	script := func(w io.Writer) error {
		_, err := io.WriteString(w, "#!/bin/sh\nexec \"$@\"\n")
		return err
	}
	err = errors.Join(
		draft.AddOwn(binaryFile, results.Content{Part: binary.Export()[0]}),
		draft.AddOwn(scriptFile, results.Written(script)),
		draft.AddOwn(results.SpecFile, results.Written(p.Spec.WriteYAML)),
		e.SaveKept(draft),
	)
	if err != nil {
		return err
	}
	header := results.Header{
		Format:    results.Format,
		Created:   time.Now(),
		Source:    source,
		Overrides: p.Spec.Overrides,
		Stages:    []results.Stage{},
		Paths:     e.Paths(),
	}
	_, err = draft.Finish(results.NewManifest(header), false)
	return err
}

// array is one job array.
type array struct {
	Job     string // Slurm's number for it
	Cluster string `json:",omitempty"` // if sbatch has named one
	Name    string // by which squeue and scancel find it
	Tasks   [][]*item
	Flags   stages.Labelled[string]
	Force   []string
	Retries int
	// Worktime is how long a task may run before it gets SIGTERM. It is not above zero if xp does not know.
	Worktime time.Duration
	Resume   []string
	Results  string // the results folder, which may supply what the cache lacks
	// Check means that its one task computes nothing. It answers questions about the machine, and checks reads.
	Check bool
}

func (f Folder) arrays() (all []array) {
	for {
		var a array
		if readJSON(f.arrayPath(len(all)), &a) != nil {
			return all
		}
		all = append(all, a)
	}
}

// reports returns what a task has said of each item that it finished, and whether it ever began on one.
func (f Folder) reports(array, task int) (byItem map[string]report, began bool) {
	text, err := os.ReadFile(f.reportsPath(array, task))
	if err != nil {
		return nil, false
	}
	byItem = map[string]report{}
	for line := range bytes.Lines(text) {
		var r report
		if json.Unmarshal(line, &r) != nil { // a killed task may leave half a line
			continue
		}
		byItem[r.Item] = r
		if r.Retracted {
			delete(byItem, r.Item)
		}
	}
	return byItem, true
}

// answer answers a stage's question. The first node to settle a question does so for the whole submission, so that
// all agree on the keys. Until then a machine goes by its own answer, and a probe has none.
func (f Folder) answer(q engine.Question, settle bool) (answer string, err error) {
	path := f.path("answer-%v", digest.Sum([]byte(q.Name)))
	if readJSON(path, &answer) == nil {
		return answer, nil
	}
	if q.Probe && !settle {
		return "", engine.ErrDeferred
	}
	answer, err = q.Find()
	if err != nil || !settle {
		return answer, err
	}
	if err := writeJSON(path, answer, atomicfile.Options{KeepExisting: true}); err != nil {
		return "", err
	}
	err = readJSON(path, &answer)
	return answer, err
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func writeJSON(path string, value any, options atomicfile.Options) error {
	return atomicfile.Write(path, options, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}
