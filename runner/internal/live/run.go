// Package live lets other processes see a run while it goes on.
//
// A run on this machine posts a Board in its lease's folder in the cache, so the board goes when the process does.
// Work on a cluster needs none: its submission says as much.
package live

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/runner/progress"
)

// The files of a board.
const (
	stateFile  = "board.json"   // a State, which is replaced every second
	eventsFile = "events.jsonl" // an event on each line
)

// State is what a run is, and what it is doing.
type State struct {
	Name      string
	Source    string // the spec's file, absolute
	Overrides []string
	Swept     []string
	Started   time.Time
	Host      string
	PID       int
	Progress  progress.Report
}

// Run is a State with all that has finished.
type Run struct {
	State
	Points []Point // in the sweep's order
	Logs   []Log
}

// Point is a point that has finished.
type Point struct {
	Index   int
	Label   string
	Status  results.Status
	Params  results.Pairs[any]
	Metrics results.Pairs[any]
}

// Log is what a command that has ended printed.
type Log struct {
	Stage   string
	Point   string // its label
	Params  results.Pairs[any]
	Content store.Ref
}

// event has one of its fields set.
type event struct {
	Point *Point `json:",omitempty"`
	Log   *Log   `json:",omitempty"`
}

// listenerFor returns base with functions that pass each event on to hear.
func listenerFor(base engine.Listener, hear func(event)) engine.Listener {
	base.Recorded = func(point *results.Point) {
		if !point.Waits() {
			hear(event{Point: &Point{point.Index, point.Label, point.Status, point.Params, point.Metrics}})
		}
	}
	base.Logged = func(stage string, point *results.Point, log store.Ref) {
		hear(event{Log: &Log{stage, point.Label, point.Params, log}})
	}
	return base
}

// Posted returns the runs whose processes have boards in the cache.
func Posted(c *cache.Cache) (runs []*Run) {
	for _, folder := range c.LiveLeases() {
		if run := readBoard(folder); run != nil {
			runs = append(runs, run)
		}
	}
	return runs
}

// readBoard returns nil if the folder has none, as when its run has just ended.
func readBoard(folder string) *Run {
	var state State
	text, err := os.ReadFile(filepath.Join(folder, stateFile))
	if err != nil || json.Unmarshal(text, &state) != nil {
		return nil
	}
	file, err := os.Open(filepath.Join(folder, eventsFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	var heard Collector
	decoder := json.NewDecoder(file)
	for {
		var next event
		if decoder.Decode(&next) != nil { // the last line may be half written
			return heard.Run(state)
		}
		heard.add(next)
	}
}

func inSweepOrder(points map[int]Point) (ordered []Point) {
	for _, point := range points {
		ordered = append(ordered, point)
	}
	slices.SortFunc(ordered, func(a, b Point) int { return cmp.Compare(a.Index, b.Index) })
	return ordered
}
