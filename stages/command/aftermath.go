package command

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/process"
)

// A script may end before all that it started has. Each >(…) is waited for, since it ends with its input.
// Anything else may be a server, which never ends, so it is stopped. What it was writing is then no result.

// aftermath is what is known of a script once it has ended.
type aftermath struct {
	events
	stopped []string          // the names of the processes that it left running
	open    map[string]string // the files that those were writing, each with such a name
}

const (
	// lastChance is how long leftovers that are writing get to end by themselves, as after the script's own kill.
	lastChance   = time.Second
	longestPause = 200 * time.Millisecond
)

// awaitWriters returns when the writers have ended, or the context has. It stops the other leftovers meanwhile,
// since they may hold a writer's input open.
func (a *aftermath) awaitWriters(ctx context.Context, list process.Leftovers, eventFile string) {
	a.open = map[string]string{}
	start := time.Now()
	asked := map[int]time.Time{}
	wasEmpty := false
	for pause := time.Millisecond; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		told := readEvents(eventFile)
		left, known := list()
		// A listing can miss a process whose parent ends meanwhile, but the next one has it.
		if known && len(left) == 0 && wasEmpty {
			return
		}
		wasEmpty = len(left) == 0
		others := withoutFamilies(left, told.writers)
		// A writer that has yet to begin cannot be told from the others.
		settled := told.unborn <= 0 && told.count == readEvents(eventFile).count
		if settled && (time.Since(start) > lastChance || !slices.ContainsFunc(others, isWritingFiles)) {
			a.record(others, asked)
			if !told.writersAreBusy() {
				return
			}
			stop(others, asked)
		}
		time.Sleep(pause)
	}
}

func isWritingFiles(leftover process.Leftover) bool {
	return slices.ContainsFunc(leftover.Writing(), func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular()
	})
}

// withoutFamilies leaves out some processes and their descendants.
func withoutFamilies(left []process.Leftover, heads []int) []process.Leftover {
	left = slices.Clone(left)
	family := slices.Clone(heads)
	for next := 0; next < len(family); next++ {
		for _, leftover := range left {
			if leftover.Parent == family[next] {
				family = append(family, leftover.PID)
			}
		}
	}
	isOfFamily := func(leftover process.Leftover) bool { return slices.Contains(family, leftover.PID) }
	return slices.DeleteFunc(left, isOfFamily)
}

func (a *aftermath) record(doomed []process.Leftover, asked map[int]time.Time) {
	for _, leftover := range doomed {
		if _, known := asked[leftover.PID]; known {
			continue
		}
		a.stopped = append(a.stopped, leftover.Name)
		for _, path := range leftover.Writing() {
			a.open[path] = leftover.Name
		}
	}
}

// stop asks processes to end, and kills those that were asked a while ago. Either fails only if one has ended.
func stop(doomed []process.Leftover, asked map[int]time.Time) {
	for _, leftover := range doomed {
		found, err := os.FindProcess(leftover.PID)
		if err != nil {
			continue
		}
		if when, known := asked[leftover.PID]; !known {
			asked[leftover.PID] = time.Now()
			_ = found.Signal(syscall.SIGTERM)
		} else if time.Since(when) > lastChance {
			_ = found.Kill()
		}
		_ = found.Release()
	}
}

// checkAftermath fails a script that ended while an output was being written. It completes "the command …".
func (e execution) checkAftermath(after aftermath) error {
	for _, line := range after.skipped {
		e.note("at line %d of run, what comes before && failed, and the script went on; "+
			"if it is a step, give it a line of its own, and if it is a test, write `if`", line)
	}
	if len(after.jobs)+len(after.stopped) == 0 {
		return nil
	}
	if writer, output := e.unfinishedOutput(after); output != "" {
		const message = "ended while %s was still writing the output %s; " +
			"end run with `wait`, or with `kill $!` if it never ends by itself"
		return fmt.Errorf(message, writer, output)
	}
	if len(after.jobs) > 0 && len(after.stopped) > 0 {
		e.note("a background job was still running when the script ended, and was stopped; " +
			"if its work is needed, end run with `wait`")
	}
	return nil
}

// unfinishedOutput returns an output that cannot be trusted, and who was writing it, or "".
func (e execution) unfinishedOutput(after aftermath) (writer, output string) {
	folder, _ := filepath.EvalSymlinks(e.workspace.Folder) // if it has gone, so have the outputs
	for _, path := range slices.Sorted(maps.Keys(after.open)) {
		relative, _ := filepath.Rel(folder, path)
		if output := e.in.outputAt(relative); output != "" {
			return after.open[path], output
		}
	}

	// A job that has only just begun has nothing open yet. But pkill ends jobs without jobs.bash's knowing.
	script, _ := parse(e.in.Run.Text) // it has run
	programs := e.in.outline().programs
	if slices.Contains(programs, "pkill") || slices.Contains(programs, "killall") {
		return "", ""
	}
	for _, index := range slices.Sorted(maps.Values(after.jobs)) {
		job := script.jobs[index]
		writer = fmt.Sprintf("the background job at line %d of run", job.Pos().Line())
		for _, target := range targetsOf(job) {
			if output := e.in.outputAt(target); output != "" {
				return writer, output
			}
		}
		if output := e.emptyOutputFolder(); output != "" && len(after.stopped) > 0 {
			return writer, output
		}
	}
	return "", ""
}

// outputAt returns the output that is or holds a path in the command's folder, or "".
func (in commandIn) outputAt(path string) string {
	if !filepath.IsLocal(path) {
		return ""
	}
	for _, name := range driver.SortedKeys(in.Outputs) {
		written := cleanPath(in.Outputs[name])
		if written == "." || strings.HasPrefix(cleanPath(path)+"/", written+"/") {
			return name
		}
	}
	return ""
}

func (e execution) emptyOutputFolder() string {
	for _, name := range driver.SortedKeys(e.in.Outputs) {
		entries, err := os.ReadDir(filepath.Join(e.workspace.Folder, e.in.Outputs[name]))
		if err == nil && len(entries) == 0 {
			return name
		}
	}
	return ""
}
