package command

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// startsASleeper leaves a grandchild, which ignores SIGTERM and writes its process number to $marker.
const startsASleeper = `sh -c 'trap "" TERM; echo $$ > "$marker"; exec sleep 600' & `

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting until %s", what)
			return
		}
	}
}

func awaitSleeper(t *testing.T, marker string) (pid string) {
	eventually(t, "the sleeper starts", func() bool {
		content, _ := os.ReadFile(marker)
		pid = strings.TrimSpace(string(content))
		return pid != ""
	})
	return pid
}

func wantSleeperGone(t *testing.T, marker string) {
	t.Helper()
	pid := awaitSleeper(t, marker)
	eventually(t, "the sleeper ends", func() bool {
		status, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(status), ") Z ")
	})
}

func TestATimeoutFailsTheCommand(t *testing.T) {
	in := writing("sleep 600 | cat")
	in.Timeout = "0.05"
	wantError(t, in, "the command was stopped at its timeout of 50ms")
}

func TestInterruptingEndsTheWholeGroup(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "marker")
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		awaitSleeper(t, marker)
		interrupt()
	}()
	_, w, err := execute(t, ctx, writing(`trap 'echo tidied' TERM; `+startsASleeper+"wait", "marker", marker))
	if !errors.Is(err, context.Canceled) || logOf(w) != "tidied\n" {
		t.Errorf("got %v, and the log %v", err, logOf(w))
	}
	wantSleeperGone(t, marker)
}

func TestBackgroundProcessesEndWithTheCommand(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "marker")
	wantText(t, writing(startsASleeper+`until test -s "$marker"; do sleep 0.01; done; echo done > out.txt`, "marker", marker), "done")
	wantSleeperGone(t, marker)
}

func TestAKilledRunnerLeavesNothingRunning(t *testing.T) {
	if marker := os.Getenv("SLEEPER_MARKER"); marker != "" {
		// Filling the pipe holds the sleeper back until the runner is reading, and so has tied the group to itself.
		_, _, err := execute(t, t.Context(), writing("seq 100000; "+startsASleeper+"wait", "marker", marker))
		t.Fatalf("the runner was not killed: %v", err)
	}
	folder := t.TempDir()
	marker := filepath.Join(folder, "marker")
	runner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	runner.Env = append(os.Environ(), "SLEEPER_MARKER="+marker, "TMPDIR="+folder)
	if err := runner.Start(); err != nil {
		t.Fatal(err)
	}
	awaitSleeper(t, marker)
	if err := runner.Process.Kill(); err != nil || runner.Wait() == nil {
		t.Fatalf("the runner was not killed: %v", err)
	}
	wantSleeperGone(t, marker)
}
