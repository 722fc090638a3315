package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/xp/xp/stages/internal/process"
)

// foundBash holds the place of bash for each value of PATH.
var foundBash sync.Map

func findBash() (string, error) {
	if location, known := foundBash.Load(os.Getenv("PATH")); known {
		return location.(string), nil
	}
	candidates := []string{"bash", "/bin/bash"}
	if runtime.GOOS == "windows" {
		// The first bash on PATH is often the one that starts WSL. Git's stands beside its sh.
		candidates = []string{filepath.Join(filepath.Dir(lookPath("sh")), "bash"), "bash"}
	}
	for _, candidate := range candidates {
		if location := lookPath(candidate); location != "" {
			foundBash.Store(os.Getenv("PATH"), location)
			return location, nil
		}
	}
	return "", errors.New("needs bash on PATH; install it (on Windows, Git for Windows has one)")
}

// lookPath returns the absolute path of a program, or "". A relative one would start from xp's folder.
func lookPath(program string) string {
	location, err := exec.LookPath(program)
	if err != nil || !filepath.IsAbs(location) {
		return ""
	}
	return location
}

// runScript runs a script in bash, which stops at the first failure. program has all but the path, the arguments and
// the environment. An error completes the sentence "the command …".
func runScript(
	ctx context.Context, text string, variables map[string]string, temp tempFolder, program process.Program,
) (aftermath, error) {
	script, err := parse(text)
	if err != nil {
		return aftermath{}, err
	}
	program.Path, err = findBash()
	if err != nil {
		return aftermath{}, err
	}
	variables = maps.Clone(variables)
	if _, given := variables["SHELL"]; !given {
		variables["SHELL"] = program.Path // or else bash looks up the user's login shell, which differs between users
	}
	prelude := protectLibraryPaths(variables)
	guarded := script.guarded()
	var after aftermath
	var eventFile string
	if guarded != text {
		eventFile = filepath.Join(temp.path, ".xp-events")
		variables["__xp_events"] = eventFile
		variables["__xp_library"] = guardLibrary
		if len(script.jobs) > 0 {
			variables["__xp_library"] += jobLibrary
		}
		prelude += `eval "$__xp_library"; `
	}
	program.Args = []string{"--norc", "-e", "-o", "pipefail", "-c", "--", prelude + guarded, "run"}
	program.Env = environment(variables)
	program.OnLeftovers = func(list process.Leftovers) { after.awaitWriters(ctx, list, eventFile) }

	err = process.Run(ctx, program)
	if errors.Is(err, syscall.E2BIG) {
		return after, errors.New("could not start, because its variables are too long for the system; " +
			"put large values in files, and list those under files")
	}
	exit, failed := errors.AsType[*process.ExitError](err)
	if err != nil && !failed {
		return after, err
	}
	after.events = readEvents(eventFile)
	switch {
	case after.status != 0:
		return after, describeHiddenFailure(after.failedIn, after.status, exit)
	case failed:
		return after, fmt.Errorf("%w%s", exit, exitAdvice(exit))
	case after.writersAreBusy():
		return after, errors.New("had a >(…) that was killed before it had finished")
	}
	return after, nil
}

// protectLibraryPaths adds a copy of each variable that macOS removes when it starts a program of its own, such as
// /bin/bash. It returns the commands that put them back.
func protectLibraryPaths(variables map[string]string) string {
	var names []string
	for name := range variables {
		if strings.HasPrefix(name, "DYLD_") || name == "LD_LIBRARY_PATH" && runtime.GOOS == "darwin" {
			names = append(names, name)
		}
	}
	var commands string
	for _, name := range names {
		variables["__xp_"+name] = variables[name]
		commands += fmt.Sprintf(`export %s="$__xp_%[1]s"; unset __xp_%[1]s; `, name)
	}
	return commands
}

func environment(variables map[string]string) []string {
	pairs := make([]string, 0, len(variables))
	for name, value := range variables {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

// describeHiddenFailure explains a failure that a guard saw. shellExit is how bash ended, and nil if it succeeded.
func describeHiddenFailure(where place, status int, shellExit *process.ExitError) error {
	exit := &process.ExitError{Status: status}
	if shellExit != nil {
		exit.Setuid = shellExit.Setuid
	}
	position := "inside $(…) or <(…)"
	switch where {
	case inPipeline:
		position = "before a |"
	case inWriter:
		position = "inside >(…)"
	case inChain:
		position = "before a &&"
	case inJob:
		position = "in a background job"
	}
	const optOut = "if that is no failure, as when grep finds nothing, begin run with `set +o pipefail`"
	return fmt.Errorf("%w %s (%s)%s", exit, position, optOut, exitAdvice(exit))
}

// exitAdvice explains the statuses that have one usual cause.
func exitAdvice(exit *process.ExitError) string {
	const (
		deniedStatus = 126     // how bash reports a program that it may not start
		killedStatus = 128 + 9 // and one that got SIGKILL
	)
	switch {
	case exit.Setuid != "":
		return fmt.Sprintf(": %s cannot gain its privileges while xp observes what the command reads; "+
			"give the stage `observe: false`", exit.Setuid)
	case exit.Status == deniedStatus:
		return ": a program could not be started; if it is your own, make it executable with chmod +x"
	case exit.Status == killedStatus, exit.Signal == syscall.SIGKILL:
		return ": a program was killed, perhaps for want of memory"
	}
	return ""
}
