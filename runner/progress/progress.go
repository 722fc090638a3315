// Package progress describes how far a run has come. runner.Options.Watch is given a source of reports.
package progress

import "time"

// Report is how far a run has come.
type Report struct {
	PointsDone, Points int
	Running            []Activity // the oldest first

	// Queued counts the tasks that wait on a cluster, and QueueReason is what that says of the first.
	Queued      int
	QueueReason string
}

// Activity is a stage that is running.
type Activity struct {
	Stage       string
	Point       string // its label
	Started     time.Time
	Done, Total int64 // Total is 0 where the stage does not say

	// Log is the file that takes what a command prints, and LastLine the last of that. They are empty for other stages.
	Log      string `json:",omitempty"`
	LastLine string `json:",omitempty"`
}
