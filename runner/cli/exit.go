package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/diag"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitBadCall     = 2
	exitInterrupted = 130
)

// errShown ends a command whose failures have been printed.
var errShown = errors.New("failed")

// exitStatus ends xp with the status of the user's own command, and says nothing.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// badCall returns an error that ends the program with the status of a bad spec or call.
func badCall(format string, args ...any) error {
	return &runner.SpecError{Err: fmt.Errorf(format, args...)}
}

// exit prints a command's error, and returns the status that it stands for.
func (a *app) exit(ctx context.Context, err error) int {
	_, badSpec := errors.AsType[*runner.SpecError](err)
	passedOn, isPassedOn := errors.AsType[exitStatus](err)
	switch {
	case err == nil:
		return 0
	case isPassedOn:
		return int(passedOn)
	case ctx.Err() != nil:
		a.printInterrupted(err)
		return exitInterrupted
	case errors.Is(err, errShown):
		return exitFailed
	}
	a.printError(err)
	if a.json {
		// If this cannot be printed, the error is still on standard error.
		_ = a.printJSON(jsonObject{"error": err.Error(), "mistakes": mistakesOf(err)})
	}
	if !a.parsed {
		fmt.Fprintf(a.stderr, "See `%s --help`.\n", program())
	}
	if badSpec || !a.parsed {
		return exitBadCall
	}
	return exitFailed
}

func (a *app) printInterrupted(err error) {
	if !a.computed {
		return
	}
	fmt.Fprintln(a.stderr, "xp: interrupted; finished stages are cached, and the next run goes on from there")
	interrupted, ok := errors.AsType[*runner.Interrupted](err)
	if !ok {
		return
	}
	var lines []string
	for _, left := range interrupted.Workspaces {
		stage := stageAt(left.Stage, left.Point)
		lines = append(lines, fmt.Sprintf("the folder, log and checkpoint of %s are kept in %s", stage, left.Path))
	}
	for _, line := range shortened(lines, maxFailures) {
		fmt.Fprintln(a.stderr, "   ", oneLine(line))
	}
}

func (a *app) printError(err error) {
	if len(mistakesOf(err)) == 0 {
		fmt.Fprintln(a.stderr, "xp:", err)
		return
	}
	joined, isJoined := err.(interface{ Unwrap() []error })
	if !isJoined {
		fmt.Fprintln(a.stderr, err) // a mistake begins with its place in the spec
		return
	}
	shown := map[string]bool{} // specs that extend the same one share its mistakes
	for _, each := range joined.Unwrap() {
		if !shown[each.Error()] {
			a.printError(each)
		}
		shown[each.Error()] = true
	}
}

// mistake is a diagnostic in JSON.
type mistake struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

func mistakesOf(err error) []mistake {
	found := []mistake{}
	switch e := err.(type) {
	case *diag.Error:
		found = append(found, mistake{e.Source.Name, e.Line, e.Column, e.Message, e.Hint})
	case *diag.List:
		for _, each := range e.Errors {
			found = append(found, mistakesOf(each)...)
		}
	case interface{ Unwrap() error }:
		return mistakesOf(e.Unwrap())
	case interface{ Unwrap() []error }:
		for _, each := range e.Unwrap() {
			found = append(found, mistakesOf(each)...)
		}
	}
	return found
}
