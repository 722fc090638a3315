// Package cli is xp's command line. A program with stages of its own gets all of it with one call:
//
//	func main() { cli.Main(append(builtin.Stages(), Darken)...) }
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/stages"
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

// app is what all commands share.
type app struct {
	kinds          []*stages.Kind
	stdout, stderr io.Writer
	interrupted    <-chan struct{}
	json           bool
	parsed         bool // the command line was understood
	computed       bool // it may have run stages

	// While a run goes on, its display shares standard error with notes and with commands' output.
	stderrInUse sync.Mutex
	display     display
}

// Main runs the command line with the given kinds of stage, and exits.
func Main(kinds ...*stages.Kind) {
	ctx, end := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		if <-signals != os.Interrupt {
			end(runner.ErrTerminated)
		}
		end(nil)
		// A second Ctrl-C ends the process at once. A terminal that closes sends SIGHUP twice, and that must not.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
		signal.Stop(signals)
	}()
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr, kinds))
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, arguments []string, stdout, stderr io.Writer, kinds []*stages.Kind) int {
	a := &app{kinds: kinds, stdout: stdout, stderr: stderr, interrupted: ctx.Done()}
	root := a.root()
	root.SetArgs(arguments)
	err := distinct(kinds)
	if err == nil {
		err = stages.Guard(func() error { return root.ExecuteContext(ctx) })
	}
	return a.exit(ctx, err)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:              program(),
		Short:            "xp runs experiments that are described in YAML, and keeps their results.",
		Version:          machine.Version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.parsed = true },
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object instead of text")
	root.AddCommand(
		a.runCommand(),
		a.checkCommand(),
		a.planCommand(),
		a.statusCommand(),
		a.logsCommand(),
		a.shellCommand(),
		a.listCommand(),
		a.showCommand(),
		a.diffCommand(),
		a.verifyCommand(),
		a.acceptCommand(),
		a.tagCommand(),
		a.removeCommand(),
		a.exportCommand(),
		a.publishCommand(),
		a.stagesCommand(),
		a.schemaCommand(),
		a.initCommand(),
		a.gcCommand(),
		a.taskCommand(),
	)
	a.completeFromSpecs(root)
	return root
}

// program returns the name by which the command line was called, which differs for a program with stages of its own.
func program() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

func distinct(kinds []*stages.Kind) error {
	for i, kind := range kinds {
		if slices.ContainsFunc(kinds[:i], func(other *stages.Kind) bool { return other.Name == kind.Name }) {
			return fmt.Errorf("two kinds of stage are called %s", kind.Name)
		}
	}
	return nil
}

// anyNumber is the most arguments that a command without a limit takes.
const anyNumber = math.MaxInt

// argumentCount refuses too few or too many arguments, and shows the command's form.
func argumentCount(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) < least || len(arguments) > most {
			return fmt.Errorf("write `%s %s`", command.Root().Name(), command.Use)
		}
		return nil
	}
}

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
		_ = a.printJSON(map[string]any{"error": err.Error(), "mistakes": mistakesOf(err)}) // the error is on standard error too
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
	for _, kept := range interrupted.Kept {
		lines = append(lines, fmt.Sprintf("the folder, log and checkpoint of %s are kept in %s", stageAt(kept.Stage, kept.Point), kept.Path))
	}
	for _, line := range shortened(lines, maxFailures) {
		fmt.Fprintln(a.stderr, "   ", oneLine(line))
	}
}

func (a *app) printError(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && len(mistakesOf(err)) > 0 {
		shown := map[string]bool{} // specs that extend the same one share its mistakes
		for _, each := range joined.Unwrap() {
			if !shown[each.Error()] {
				a.printError(each)
			}
			shown[each.Error()] = true
		}
	} else if len(mistakesOf(err)) > 0 {
		fmt.Fprintln(a.stderr, err)
	} else {
		fmt.Fprintln(a.stderr, "xp:", err)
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

func (a *app) printJSON(value any) error { return writeJSON(a.stdout, value) }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
