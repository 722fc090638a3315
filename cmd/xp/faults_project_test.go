//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"lukechampine.com/blake3"
)

// project is a folder with spec.yaml, images.csv, a cache and results, in which a test runs the real command line.
type project struct {
	*testing.T
	dir    string
	before string // shell commands that set each process up, such as ulimit
	user   *syscall.Credential
}

// newProject also lets the test run beside the others.
func newProject(t *testing.T, spec string) *project {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	var images strings.Builder
	for i := range 40 {
		fmt.Fprint(&images, i%4)
		for pixel := range 64 {
			fmt.Fprint(&images, ",", (i*37+pixel*pixel*11)%256)
		}
		fmt.Fprintln(&images)
	}
	p.write("images.csv", images.String())
	p.write("spec.yaml", spec)
	return p
}

// rounds is how often a test tries its luck.
func rounds(full int) int {
	if testing.Short() {
		return max(1, full/10)
	}
	return full
}

func (p *project) must(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, text string) { p.must(os.WriteFile(p.path(name), []byte(text), 0o666)) }

func (p *project) remove(name string) { p.must(os.RemoveAll(p.path(name))) }

func (p *project) read(name string) string {
	text, err := os.ReadFile(p.path(name))
	p.must(err)
	return string(text)
}

func (p *project) glob(pattern string) []string {
	names, err := fs.Glob(os.DirFS(p.dir), pattern)
	p.must(err)
	return names
}

// await returns once a file matches the pattern.
func (p *project) await(pattern string) { p.awaitSeveral(1, pattern) }

func (p *project) awaitSeveral(count int, pattern string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); len(p.glob(pattern)) < count; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("%s never appeared", pattern)
		}
	}
}

// files returns the content of every file below a folder.
func (p *project) files(folder string) map[string]string {
	contents := map[string]string{}
	p.must(fs.WalkDir(os.DirFS(p.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			contents[name] = p.read(filepath.Join(folder, name))
		}
		return err
	}))
	return contents
}

// outputs checks that a version has exactly the files that its manifest lists, with their hashes.
// It returns them without what says when the run took place.
func (p *project) outputs(version string) map[string]string {
	p.Helper()
	files := p.files(version)
	var manifest struct {
		Files map[string]string
		Runs  []listedRun
	}
	p.must(json.Unmarshal([]byte(files["manifest.json"]), &manifest))
	delete(files, "manifest.json")
	hashes := map[string]string{}
	for name, content := range files {
		hashes[name] = fmt.Sprintf("%x", blake3.Sum256([]byte(content)))
	}
	p.same(version+" and its manifest", hashes, manifest.Files)
	delete(files, "report.html")
	if index, has := files["recipes.txt"]; has {
		files["recipes.txt"] = p.withoutTimes(index, manifest.Runs)
	}
	return files
}

// listedRun is one of a manifest's runs.
type listedRun struct {
	Recipe string
	Ended  int64
}

// withoutTimes checks that the times in a version's index are those of its manifest, and returns the recipes alone.
func (p *project) withoutTimes(index string, runs []listedRun) (recipes string) {
	p.Helper()
	for line := range strings.Lines(index) {
		var recipe string
		var ended int64
		_, err := fmt.Sscan(line, &recipe, &ended)
		p.must(err)
		isMeant := func(run listedRun) bool { return strings.HasPrefix(run.Recipe, recipe) && run.Ended == ended }
		if !slices.ContainsFunc(runs, isMeant) {
			p.Fatalf("the manifest has no run for the line %q of recipes.txt", line)
		}
		recipes += recipe + "\n"
	}
	return recipes
}

func (p *project) same(what string, got, want map[string]string) {
	p.Helper()
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		a, inGot := got[name]
		if b, inWant := want[name]; a != b || inGot != inWant {
			p.Fatalf("%s differ in %s:\n%.200q\n%.200q", what, name, a, b)
		}
	}
}

// process is one xp.
type process struct {
	*exec.Cmd
	project        *project
	stdout, stderr bytes.Buffer
}

// start runs xp. Its commands see the project's folder as $HOME, through which they can signal to a test without xp
// knowing.
func (p *project) start(arguments ...string) *process {
	ctx, cancel := context.WithTimeout(p.Context(), 3*time.Minute)
	p.Cleanup(cancel)
	x := &process{Cmd: exec.CommandContext(ctx, "xp", arguments...), project: p}
	if p.before != "" {
		x.Cmd = exec.CommandContext(ctx, "sh",
			append([]string{"-c", p.before + `; exec xp "$@"`, "sh"}, arguments...)...)
	}
	x.Dir, x.Stdout, x.Stderr, x.SysProcAttr = p.dir, &x.stdout, &x.stderr, &syscall.SysProcAttr{Credential: p.user}
	x.Env = append(os.Environ(), "HOME="+p.dir, "XP_CACHE="+p.path("cache"))
	p.must(x.Start())
	return x
}

// exits waits for the process, which must end with that status and say those things, and never with a stack trace.
func (x *process) exits(status int, says ...string) {
	x.project.Helper()
	_ = x.Wait() // the status says it all
	said := x.stdout.String() + x.stderr.String()
	silentOn := func(words string) bool { return !strings.Contains(said, words) }
	crashed := !silentOn("goroutine ") || !silentOn("panicked")
	if x.ProcessState.ExitCode() != status || slices.ContainsFunc(says, silentOn) || crashed {
		const message = "%.200q ended with %v, and should with %d and %q:\n%.1500s"
		x.project.Fatalf(message, x.Args, x.ProcessState, status, says, said)
	}
}

// runSummary is what run --json prints.
type runSummary struct {
	Results     string
	Written     bool
	Ran, Cached int
}

func (p *project) startRun(flags ...string) *process {
	return p.start(append([]string{"run", "spec.yaml", "--json"}, flags...)...)
}

func (x *process) succeeds() (summary runSummary) {
	x.project.Helper()
	x.exits(0)
	x.project.must(json.Unmarshal(x.stdout.Bytes(), &summary))
	return summary
}

func (p *project) run(flags ...string) runSummary {
	p.Helper()
	return p.startRun(flags...).succeeds()
}

// output runs one of the system's programs.
func (p *project) output(program string, arguments ...string) (string, error) {
	command := exec.Command(program, arguments...)
	command.Dir = p.dir
	printed, err := command.Output()
	return strings.TrimSpace(string(printed)), err
}
