//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// mixedSweep has built-in stages and commands, small and large values, a kept file and a summary.
const mixedSweep = `
params: {salt: 0}
stages:
  digits: {use: dataset, path: images.csv}
  noise: {use: shuffle, images: digits, seed: "${seed + 100 * salt}", save: true}
  weigh:
    use: command
    run: cksum < "$data" > sum.txt; cat "$data" images.csv > both.bin
    files: [images.csv]
    inputs: {data: noise}
    outputs: {sum: sum.txt, both: both.bin}
metrics:
  sum: weigh.sum
sweep:
  grid:
    seed: ${1..4}
summary:
  all:
    use: command
    run: cat "$parts"/* | cksum > all.txt
    inputs: {parts: weigh.both}
    outputs: {all: all.txt}
`

func TestKilledAtAnyMoment(t *testing.T) {
	p := newProject(t, mixedSweep)
	timed := func() (map[string]string, time.Duration) {
		p.remove("results")
		start := time.Now()
		version := p.run().Results
		took := time.Since(start)
		return p.outputs(version), took
	}
	want, computing := timed()
	_, writing := timed()
	random, left := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	for round := range rounds(200) {
		p.remove("results")
		span := writing / 2
		if round%2 == 0 {
			p.remove("cache")
			span = computing
		}
		x := p.startRun()
		if round%2 == 1 {
			p.await("results/spec") // it has begun to write
		}
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		p.must(x.Process.Kill())
		_ = x.Wait() // it may have finished first
		for _, pattern := range []string{"cache/locks/*", "cache/runs/*", "results/spec/.draft-*", "results/spec/v*"} {
			left[pattern] += min(1, len(p.glob(pattern)))
		}
		for _, version := range p.glob("results/spec/v*") {
			p.same("a killed run and an undisturbed one", p.outputs(version), want)
		}

		p.run()
		p.same("a resumed run and an undisturbed one", p.outputs("results/spec/latest"), want)
		versions := p.glob("results/spec/v*")
		drafts := p.glob("results/spec/.draft-*")
		if len(versions) != 1 || len(drafts) > 0 {
			t.Fatalf("round %d left %v and %v", round, versions, drafts)
		}
	}
	t.Logf("the rounds that left each kind of thing behind: %v", left)
}

// waiting is a chain whose middle waits, at each point, until the test lets it go on. Every command notes that it ran.
const waiting = `
stages:
  first:
    use: command
    run: echo first >> "$HOME/ran"; seq "$n" 2000 > out.txt
    outputs: {out: out.txt}
  middle:
    use: command
    run: echo middle >> "$HOME/ran"; sh wait.sh && cat "$in" "$in" > out.txt
    files: [wait.sh]
    ignore: [~/go, ~/pid, ~/pid.new, ~/ran] # through which it talks to the test
    inputs: {in: first}
    outputs: {out: out.txt}
  last:
    use: command
    run: echo last >> "$HOME/ran"; cat "$a" "$b" | cksum > out.txt
    inputs: {a: first, b: middle}
    outputs: {out: out.txt}
sweep:
  grid:
    n: [1]
`

// stopInTheMiddle returns a project, what an undisturbed run of it gives, and a run that waits for the file "go".
func stopInTheMiddle(t *testing.T) (*project, map[string]string, *process) {
	p := newProject(t, waiting)
	// It sleeps once even if it need not wait, so that both runs read the same programs.
	p.write("wait.sh", `sleep 0.01; echo $$ > "$HOME/pid.new"; mv "$HOME/pid.new" "$HOME/pid"; `+
		`until [ -e "$HOME/go" ]; do sleep 0.01; done`)
	p.write("go", "")
	want := p.outputs(p.run().Results)
	for _, name := range []string{"go", "pid", "ran", "cache", "results"} {
		p.remove(name)
	}
	x := p.startRun()
	p.await("pid")
	return p, want, x
}

func (p *project) hasRun(stages string) {
	if p.Helper(); strings.Join(strings.Fields(p.read("ran")), " ") != stages {
		p.Errorf("these ran: %q; want %q", strings.Fields(p.read("ran")), stages)
	}
}

func TestTheNextRunClearsAwayWhatAKilledOneLeft(t *testing.T) {
	p, want, x := stopInTheMiddle(t)
	p.must(x.Process.Kill())
	x.exits(-1)
	p.write("go", "")
	p.same("a resumed run and an undisturbed one", p.outputs(p.run().Results), want)
	p.hasRun("first middle middle last")
	if left := slices.Concat(p.glob("cache/runs/*"), p.glob("cache/locks/*")); len(left) > 0 {
		t.Errorf("%v are still there", left)
	}
}

func TestInterruptEndsCommandsAndTheNextRunResumes(t *testing.T) {
	p, want, x := stopInTheMiddle(t)
	p.must(x.Process.Signal(os.Interrupt))
	x.exits(130, "interrupted")
	// It fails where there is no such process.
	state, _ := p.output("ps", "-o", "stat=", "-p", strings.TrimSpace(p.read("pid")))
	if state != "" && state[0] != 'Z' {
		t.Errorf("the command's own child is still there, in state %s", state)
	}
	if left := slices.Concat(p.glob("results/*/*"), p.glob("cache/runs/*"), p.glob("cache/locks/*")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	p.write("go", "")
	p.same("a resumed run and an undisturbed one", p.outputs(p.run().Results), want)
	p.hasRun("first middle middle last")
}

func TestInterruptEndsALongCheck(t *testing.T) {
	p := newProject(t, `
params: {slow: "${sum(1..300000, # + n)}"}
stages:
  work: {use: command, run: echo $n}
sweep: {grid: {n: "${1..1000000}"}}`)
	// Once xp has opened a pipe for its spec, it is listening for signals.
	p.must(os.Rename(p.path("spec.yaml"), p.path("text")))
	_, err := p.output("mkfifo", "spec.yaml")
	p.must(err)
	x := p.startRun()
	p.write("spec.yaml", p.read("text"))
	p.must(x.Process.Signal(os.Interrupt))
	x.exits(130, "interrupted")
}

func TestEightProcessesAtOnce(t *testing.T) {
	counted := strings.Replace(mixedSweep, "run: cksum", `run: echo weigh >> "$HOME/ran"; sleep 0.05; cksum`, 1)
	for _, distinct := range []int{1, 4, 8} {
		t.Run(fmt.Sprint(distinct, " distinct"), func(t *testing.T) {
			p := newProject(t, counted)
			salt := func(i int) string { return fmt.Sprint("--set=salt=", i%distinct) }
			var all []*process
			for i := range 8 {
				all = append(all, p.startRun(salt(i)))
			}
			var summaries []runSummary
			written := 0
			for _, x := range all {
				if summaries = append(summaries, x.succeeds()); summaries[len(summaries)-1].Written {
					written++
				}
			}
			p.hasRun(strings.TrimSpace(strings.Repeat("weigh ", 4*distinct)))
			versions := p.glob("results/spec/v*")
			if len(versions) != written || written < distinct || distinct == 1 && written != 1 {
				t.Errorf("%d processes wrote a version, and there are %v", written, versions)
			}
			if latest, _ := os.Readlink(p.path("results/spec/latest")); latest != filepath.Base(slices.Max(versions)) {
				t.Errorf("latest is %s, of %v", latest, versions)
			}
			alone := map[string]map[string]string{}
			for i, summary := range summaries {
				if alone[salt(i)] == nil {
					alone[salt(i)] = p.outputs(p.run(salt(i), "--results", "alone", "--cache", "own").Results)
				}
				p.same("a run among others and one alone", p.outputs(summary.Results), alone[salt(i)])
			}
		})
	}
}
