package slurm

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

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
//	answer-HASH       what a node said to a stage's question about the machine
type Folder string

func (f Folder) path(format string, args ...any) string {
	return filepath.Join(string(f), fmt.Sprintf(format, args...))
}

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
		draft.Add(binaryFile, binary.Export()[0]), draft.Add(scriptFile, stages.Part{Write: script}),
		draft.Add(results.SpecFile, stages.Part{Write: p.Spec.WriteYAML}), e.CopyKept(draft.Add),
	)
	if err == nil {
		_, err = draft.Finish(&results.Manifest{Header: results.Header{Format: results.Format, Source: source, Paths: e.Paths()}}, false)
	}
	return err
}

// array is one job array.
type array struct {
	Job     string // Slurm's number for it
	Name    string // by which squeue and scancel find it
	Tasks   [][]*item
	Flags   stages.Labelled[string]
	Force   []string
	Retries int
	Probe   bool // its task only answers questions about the machine
}

func (f Folder) arrays() (all []array) {
	for {
		var a array
		if readJSON(f.path("array-%d.json", len(all)), &a) != nil {
			return all
		}
		all = append(all, a)
	}
}

// report is what a task says of an item that it has finished.
type report struct {
	Item    string
	Results []engine.Result
	Doubted bool `json:",omitempty"` // it takes back the report of a failure
}

func (f Folder) reports(number, task int) (all []report) {
	file, err := os.Open(f.path("%d-%d.reports", number, task))
	if err != nil {
		return nil
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); ; {
		var r report
		if decoder.Decode(&r) != nil { // a killed task may leave half a line
			return all
		}
		all = append(all, r)
	}
}

// answer is an engine.Options.Answer. The first node to settle a question does so for the whole submission, so that
// all agree on the keys. Until then a machine goes by its own answer, and a probe has none.
func (f Folder) answer(q engine.Question, settle bool) (answer string, err error) {
	path := f.path("answer-%v", digest.Sum([]byte(q.Name)))
	if readJSON(path, &answer) == nil {
		return answer, nil
	}
	if q.Probe && !settle {
		return "", engine.ErrPending
	}
	if answer, err = q.Find(); err != nil || !settle {
		return answer, err
	}
	firstWins := func(from, to string) error {
		if err := os.Link(from, to); err != nil && !errors.Is(err, os.ErrExist) {
			return os.Rename(from, to) // a file system without hard links
		}
		return nil
	}
	if err := writeJSON(path, answer, firstWins); err != nil {
		return "", err
	}
	return answer, readJSON(path, &answer)
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// writeJSON writes a file under another name, and has place put it at path.
func writeJSON(path string, value any, place func(from, to string) error) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	temporary := path + "." + rand.Text()
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, text, 0o666); err != nil {
		return err
	}
	return place(temporary, path)
}
