package command

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// terminalVariables are what editors, debuggers and plot windows need.
var terminalVariables = []string{
	"TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR",
	"EDITOR", "PAGER",
}

const greeting = `This is the stage's folder, with its files, inputs and variables. Nothing here is cached.
Start its command with: eval "$XP_RUN"      Leave with: exit
`

// visit runs the user's own shell or command in place of the program. It stays in xp's process group and is not
// observed, so that it has the terminal and a debugger works. If it fails, the error is an *exec.ExitError.
func (e execution) visit(ctx context.Context) error {
	bash, err := findBash()
	if err != nil {
		return fmt.Errorf("the shell %w", err)
	}
	temp := linkTempFolder(e.workspace.Temp)
	defer temp.unlink()
	variables, err := e.prepare(ctx, temp)
	if err != nil {
		return err
	}
	inherit(variables, terminalVariables)
	variables["XP_RUN"] = e.in.Run.Text
	prelude := protectLibraryPaths(variables)

	shell := e.workspace.Shell
	var arguments []string
	switch len(shell.Command) {
	case 0:
		// The user's own start-up files might activate another environment than the command gets.
		startup := filepath.Join(temp.path, ".xp-bashrc")
		if err := os.WriteFile(startup, []byte(prelude+`PS1='xp$ '; unset HISTFILE`), 0o600); err != nil {
			return err
		}
		variables["BASH_SILENCE_DEPRECATION_WARNING"] = "1" // macOS's advice to use zsh
		arguments = []string{"--rcfile", startup, "-i"}
		fmt.Fprint(shell.Stderr, greeting)
	case 1:
		arguments = []string{"--norc", "-c", "--", prelude + shell.Command[0], "xp shell"}
	default:
		arguments = append([]string{"--norc", "-c", prelude + `"$@"`, "xp shell"}, shell.Command...)
	}

	cmd := exec.CommandContext(ctx, bash, arguments...)
	cmd.Dir = e.workspace.Folder
	cmd.Env = environment(variables)
	cmd.Stdin = shell.Stdin
	cmd.Stdout = shell.Stdout
	cmd.Stderr = shell.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGHUP) } // an interactive bash ignores SIGTERM
	cmd.WaitDelay = max(e.in.GracePeriod(), time.Second)
	return cmd.Run()
}
