// Package cli is xp's command line. A program with stages of its own gets all of it with one call:
//
//	func main() { cli.Main(append(builtin.Stages(), Darken)...) }
package cli

import (
	"context"
	"encoding/json"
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
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/stages"
)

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
	machine.CollectGarbageLessOften()
	os.Exit(Run(signalContext(), os.Args[1:], os.Stdout, os.Stderr, kinds))
}

// signalContext returns a context that ends at Ctrl-C. At SIGTERM or SIGHUP it ends with runner.ErrTerminated.
func signalContext() context.Context {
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
	return ctx
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, arguments []string, stdout, stderr io.Writer, kinds []*stages.Kind) int {
	a := &app{kinds: kinds, stdout: stdout, stderr: stderr, interrupted: ctx.Done()}
	root := a.root()
	root.SetArgs(arguments)
	err := checkDistinctNames(kinds)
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

func checkDistinctNames(kinds []*stages.Kind) error {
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

// jsonObject is what --json prints where no type describes it.
type jsonObject = map[string]any

func (a *app) printJSON(value any) error { return writeJSON(a.stdout, value) }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
