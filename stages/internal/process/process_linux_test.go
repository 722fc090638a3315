package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/xp/xp/stages/driver"
)

// sleeper ignores SIGTERM, and writes its process number to the file pid.
const sleeper = `sh -c 'trap "" TERM; echo $$ > pid; exec sleep 600'`

func script(folder, text string) Program {
	return Program{
		Path:  "/bin/bash",
		Args:  []string{"-c", text},
		Env:   []string{"PATH=" + os.Getenv("PATH")},
		Dir:   folder,
		Grace: time.Minute,
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting until %s", what)
			return
		}
	}
}

func awaitSleeper(t *testing.T, folder string) (pid string) {
	eventually(t, "the sleeper starts", func() bool {
		content, _ := os.ReadFile(filepath.Join(folder, "pid"))
		pid = strings.TrimSpace(string(content))
		return pid != ""
	})
	return pid
}

func isGone(pid string) bool {
	status, err := os.ReadFile("/proc/" + pid + "/stat")
	return err != nil || strings.Contains(string(status), ") Z ")
}

// interruptedOnce returns a context that ends once the sleeper has started.
func interruptedOnce(t *testing.T, folder string) context.Context {
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		awaitSleeper(t, folder)
		interrupt()
	}()
	return ctx
}

// accesses is an observer that keeps what it is told about one folder.
type accesses struct {
	folder  string
	watched bool
	seen    []string
}

func (a *accesses) Begin(driver.Scope) {}

func (a *accesses) Watch(possible bool) bool {
	a.watched = possible
	return possible
}

func (a *accesses) Saw(access driver.Access) (hide bool) {
	if name, inside := strings.CutPrefix(access.Path, a.folder+"/"); inside {
		a.seen = append(a.seen, fmt.Sprint(access.Op, " ", name))
	}
	return false
}

func watch(t testing.TB, folder, text string) *accesses {
	t.Helper()
	observer := &accesses{folder: folder}
	program := script(folder, text)
	program.Observer = observer
	var output bytes.Buffer
	program.Output = &output
	if err := Run(t.Context(), program); err != nil {
		t.Fatalf("%v: %s", err, &output)
	}
	if !observer.watched {
		t.Skip("this system does not allow a seccomp listener")
	}
	return observer
}

func TestHowAProgramEnded(t *testing.T) {
	for text, want := range map[string]ExitError{
		"exit 3":        {Status: 3},
		"kill -SEGV $$": {Signal: syscall.SIGSEGV},
		"kill -KILL 0":  {Signal: syscall.SIGKILL},
	} {
		err := Run(t.Context(), script(t.TempDir(), text))
		if exit, ok := errors.AsType[*ExitError](err); !ok || *exit != want {
			t.Errorf("%s: got %v, want %v", text, err, &want)
		}
	}
}

func TestAProgramThatCannotStart(t *testing.T) {
	program := script(t.TempDir(), "true")
	program.Env = []string{"long=" + strings.Repeat("x", 1<<20)}
	err := Run(t.Context(), program)
	if _, ok := errors.AsType[*StartError](err); !ok || !errors.Is(err, syscall.E2BIG) {
		t.Errorf("got %v", err)
	}
}

func TestAProgramGetsNoInputAndNoOtherDescriptors(t *testing.T) {
	var output bytes.Buffer
	program := script(t.TempDir(), `cat; echo error >&2; for n in {3..9}; do test ! -e /dev/fd/$n || echo $n; done`)
	program.Output = &output
	program.Observer = &accesses{}
	err := Run(t.Context(), program)
	if err != nil || output.String() != "error\n" {
		t.Errorf("got %v, and the output %q", err, &output)
	}
}

func TestDescendantsGetTheirGraceAfterTheShellHasGone(t *testing.T) {
	folder := t.TempDir()
	saver := `setsid sh -c 'trap "sleep 1.5; echo saved; exit" TERM; echo $$ > pid
		while :; do sleep 1; done' 2>&-; true`
	var output bytes.Buffer
	program := script(folder, saver)
	program.Output = &output
	err := Run(interruptedOnce(t, folder), program)
	if !errors.Is(err, context.Canceled) || output.String() != "saved\n" {
		t.Errorf("got %v, and the output %q", err, &output)
	}
}

func TestWhatIgnoresSIGTERMIsKilled(t *testing.T) {
	closed := make(chan struct{})
	close(closed)
	for name, hurry := range map[string]func(*Program){
		"after the grace": func(program *Program) { program.Grace = 10 * time.Millisecond },
		"on request":      func(program *Program) { program.Kill = closed; program.Grace = time.Hour },
	} {
		folder := t.TempDir()
		program := script(folder, "(setsid "+sleeper+" &); sleep 600")
		hurry(&program)
		err := Run(interruptedOnce(t, folder), program)
		if !errors.Is(err, context.Canceled) || !isGone(awaitSleeper(t, folder)) {
			t.Errorf("%s: got %v, or the sleeper lives", name, err)
		}
	}
}

func TestADaemonEndsWithTheProgram(t *testing.T) {
	folder := t.TempDir()
	err := Run(t.Context(), script(folder, "(setsid "+sleeper+" &); until test -s pid; do sleep 0.01; done"))
	if err != nil || !isGone(awaitSleeper(t, folder)) {
		t.Errorf("got %v, or the sleeper lives", err)
	}
}

func TestAKilledSupervisorFailsItsProgramAlone(t *testing.T) {
	folder := t.TempDir()
	err := Run(t.Context(), script(folder, sleeper+" & until test -s pid; do sleep 0.01; done; kill -KILL $PPID; wait"))
	if err == nil {
		t.Error("the program succeeded")
	}
	pid := awaitSleeper(t, folder)
	eventually(t, "the sleeper ends", func() bool { return isGone(pid) })
	if err := Run(t.Context(), script(folder, "true")); err != nil {
		t.Error(err)
	}
}

// TestAsAnotherProcess is not a test, but the process that some tests start.
func TestAsAnotherProcess(t *testing.T) {
	folder := os.Getenv("FOLDER")
	switch os.Getenv("ROLE") {
	case "supervised":
		program := script(folder, "(setsid "+sleeper+" &); while :; do test -e x; done")
		program.Observer = &accesses{}
		t.Fatal(Run(t.Context(), program))
	case "group":
		started, err := startGroup(script(folder, "read line < started; "+sleeper+" & wait"), os.Stdout)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, "started"), []byte("\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		t.Fatal(started.wait(func(Leftovers) {}))
	case "nested":
		observer := &accesses{}
		// A supervisor that has tried to watch may have given up setuid programs, so it must not be the parent.
		program := script(folder, "echo > ran; ! grep -q "+watchingSupervisor+" /proc/$PPID/cmdline")
		program.Observer = observer
		if err := Run(t.Context(), program); err != nil || observer.watched {
			t.Fatalf("got %v, and watched is %v", err, observer.watched)
		}
	default:
		t.Skip("other tests start this one")
	}
}

func TestAKilledRunnerLeavesNothingRunning(t *testing.T) {
	for _, role := range []string{"supervised", "group"} {
		folder := t.TempDir()
		if err := syscall.Mkfifo(filepath.Join(folder, "started"), 0o666); err != nil {
			t.Fatal(err)
		}
		runner := exec.Command(os.Args[0], "-test.run=^TestAsAnotherProcess$")
		runner.Env = append(os.Environ(), "ROLE="+role, "FOLDER="+folder)
		if err := runner.Start(); err != nil {
			t.Fatal(err)
		}
		pid := awaitSleeper(t, folder)
		if err := runner.Process.Kill(); err != nil || runner.Wait() == nil {
			t.Fatalf("%s: the runner was not killed: %v", role, err)
		}
		eventually(t, "the "+role+" sleeper ends", func() bool { return isGone(pid) })
	}
}

func TestUnderAListenerAProgramRunsUnwatched(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	outer := watch(t, t.TempDir(), "ROLE=nested FOLDER=$PWD '"+self+"' -test.run='^TestAsAnotherProcess$'")
	if !slices.Contains(outer.seen, fmt.Sprint(driver.OpReplace, " ran")) {
		t.Errorf("the outer observer saw %q", outer.seen)
	}
}

func TestAccessesAreReported(t *testing.T) {
	long := strings.Repeat("d", 200) + "/" + strings.Repeat("e", 200)
	observer := watch(t, t.TempDir(), `
		set -e; mkdir -p sub `+long+`; echo > sub/a; echo >> b; : <> c; test -e missing || true
		(cd sub; cat a); find sub -name a -size 1 > /dev/null; mv b d; cp /bin/true t; ./t; echo > `+long+`/f`)
	for name, ops := range map[string][]driver.Op{
		"sub":       {driver.OpMkdir, driver.OpList},
		"sub/a":     {driver.OpReplace, driver.OpRead, driver.OpStat},
		"b":         {driver.OpAppend, driver.OpReplace},
		"c":         {driver.OpUpdate},
		"d":         {driver.OpReplace},
		"missing":   {driver.OpStat},
		"./t":       {driver.OpExec},
		long + "/f": {driver.OpReplace},
	} {
		for _, op := range ops {
			if !slices.Contains(observer.seen, fmt.Sprint(op, " ", name)) {
				t.Errorf("access %d to %s is not among %q", op, name, observer.seen)
			}
		}
	}
}

func TestAListenerEndsWithItsSupervisor(t *testing.T) {
	supervisor, err := startSupervisor(watchingSupervisor)
	if err != nil {
		t.Fatal(err)
	}
	defer supervisor.close()
	if supervisor.listener == nil {
		t.Skip("this system cannot observe")
	}
	supervisor.close()
	eventually(t, "the listener closes its file", func() bool {
		target, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", supervisor.listener.file))
		return !strings.Contains(target, "seccomp")
	})
}

func TestManyFilesAndManyProcesses(t *testing.T) {
	observer := watch(t, t.TempDir(), `
		for ((i = 0; i < 100000; i++)); do test -e $i; done
		for ((i = 0; i < 1000; i++)); do test -e $i & done; wait`)
	if len(observer.seen) < 101000 {
		t.Errorf("saw %d accesses", len(observer.seen))
	}
}

func TestAChildThatEndsFailsNoCallOfItsParent(t *testing.T) {
	watch(t, t.TempDir(), `sh -c 'for i in $(seq 1000); do true & test -d /usr || exit 1; done; wait'`)
}

// BenchmarkCall gives the cost of a watched call, as the difference between its two parts.
func BenchmarkCall(b *testing.B) {
	for name, observer := range map[string]driver.Observer{"plain": nil, "watched": &accesses{folder: "/none"}} {
		b.Run(name, func(b *testing.B) {
			program := script("/", fmt.Sprintf("for ((i = 0; i < %d; i++)); do test -e /usr/lib; done", b.N))
			program.Observer = observer
			if err := Run(b.Context(), program); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func BenchmarkOneLine(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			cmd := exec.Command("/bin/bash", "-c", "echo")
			cmd.Env = script("/", "").Env
			if _, err := cmd.CombinedOutput(); err != nil {
				b.Fatal(err)
			}
		}
	})
	for name, observer := range map[string]driver.Observer{"plain": nil, "watched": &accesses{folder: "/none"}} {
		b.Run(name, func(b *testing.B) {
			program := script("/", "echo")
			program.Observer = observer
			for b.Loop() {
				if err := Run(b.Context(), program); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
