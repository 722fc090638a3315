//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// gates are the folder through which the commands of these tests wait for the test, and signal to it.
const gates = `ignore: [~/gates]`

func newGatedProject(t *testing.T, spec string) *project {
	p := newProject(t, spec)
	p.must(os.Mkdir(p.path("gates"), 0o777))
	return p
}

func TestALibraryEditedBetweenPointsIsNoted(t *testing.T) {
	p := newGatedProject(t, `
stages:
  wait:
    use: command
    run: until [ $k = 1 ] || [ -e ~/gates/open ]; do sleep 0.05; done; echo $k > k.txt
    outputs: {k: k.txt}
    `+gates+`
  say: {use: command, run: cat ~/library "$number" > said.txt, inputs: {number: wait}, outputs: {said: said.txt}}
  tell: {use: command, run: touch ~/gates/said, inputs: {after: say}, `+gates+`}
sweep: {grid: {k: [1, 2]}}
`)
	p.write("library", "old\n")
	run := p.startRun("--jobs", "2")
	p.await("gates/said")
	p.write("library", "new\n")
	p.write("gates/open", "")
	run.exits(0, "library changed later in the run")
	if !strings.Contains(p.read("results/spec/latest/report.html"), "changed later in the run") {
		t.Error("the report does not say that its points differ in their code")
	}
	p.run()
	if said := p.read("results/spec/latest/points/k=1/say/said.txt"); said != "new\n1\n" {
		t.Errorf("the next run leaves the first point at %q", said)
	}
}

func TestAProgramEditedWhileItRunsIsNotCached(t *testing.T) {
	p := newGatedProject(t, `
stages:
  say:
    use: command
    run: cat ~/library > said.txt; touch ~/gates/read; until [ -e ~/gates/open ]; do sleep 0.05; done
    outputs: {said: said.txt}
    `+gates)
	p.write("library", "old")
	run := p.startRun()
	p.await("gates/read")
	p.write("library", "new")
	p.write("gates/open", "")
	run.exits(0, "library changed during the run")
	if again := p.run(); again.Ran != 1 || p.read("results/spec/latest/say/said.txt") != "new" {
		t.Errorf("the next run computed %d stages, and gave %q", again.Ran, p.read("results/spec/latest/say/said.txt"))
	}
}

func TestWhatReadAChangedLoanIsComputedAgain(t *testing.T) {
	const others = `
stages:
  make: {use: command, run: head -c 70000000 /dev/zero | tr '\0' A > big, outputs: {big: big}, save: false}
  read:
    use: command
    run: touch ~/gates/lent; until [ -e ~/gates/spoilt ]; do sleep 0.05; done; head -c 1 "$big" > first.txt
    inputs: {big: make}
    outputs: {first: first.txt}
    ` + gates
	p := newGatedProject(t, others+`
  spoil:
    use: command
    run: |
      until [ -e ~/gates/lent ]; do sleep 0.05; done
      chmod u+w "$big"
      printf X | dd of="$big" conv=notrunc
      touch ~/gates/spoilt
    inputs: {big: make}
    `+gates)
	_ = p.startRun("--jobs", "2").Wait() // where the file system has reflinks, nothing fails
	p.write("spec.yaml", others)
	p.run()
	if first := p.read("results/spec/latest/read/first.txt"); first != "A" {
		t.Errorf("the reader's result is %q", first)
	}
}

const savesWhenStopped = `
stages:
  train:
    use: command
    run: |
      . ~/library
      cat "$XP_CHECKPOINT/saved" > from.txt || true
      trap 'sleep 0.5; echo saved > "$XP_CHECKPOINT/saved"; exit 1' TERM
      touch ~/gates/began
      until [ -e ~/gates/open ]; do sleep 0.05 || true; done
    outputs: {from: from.txt}
    ` + gates

func stopATraining(t *testing.T, signals ...syscall.Signal) *project {
	p := newGatedProject(t, savesWhenStopped)
	p.write("library", "")
	run := p.startRun()
	p.await("gates/began")
	for _, signal := range signals {
		p.must(run.Process.Signal(signal))
	}
	run.exits(130)
	p.write("gates/open", "")
	return p
}

func TestAClosedTerminalGivesCommandsTheirGrace(t *testing.T) {
	p := stopATraining(t, syscall.SIGHUP, syscall.SIGHUP)
	p.run()
	if from := p.read("results/spec/latest/train/from.txt"); from != "saved\n" {
		t.Errorf("the next run went on from %q", from)
	}
}

func TestChangedCodeSaysThatItLeavesACheckpoint(t *testing.T) {
	p := stopATraining(t, syscall.SIGINT)
	p.write("library", "# edited")
	p.startRun("--results", "afresh").exits(0, "train starts from the beginning", "--resume train")
	if from := p.read("afresh/spec/latest/train/from.txt"); from != "" {
		t.Errorf("changed code went on from %q", from)
	}
	p.write("library", "# edited again")
	p.startRun("--resume", "train").exits(0, "with --resume")
	if from := p.read("results/spec/latest/train/from.txt"); from != "saved\n" {
		t.Errorf("--resume went on from %q", from)
	}
}

func TestAVersionThatIsDamagedDuringARunIsNotRepeated(t *testing.T) {
	p := newGatedProject(t, `
stages:
  say:
    use: command
    run: sleep 0.3; touch ~/gates/begun; until [ -e ~/gates/open ]; do sleep 0.05; done; echo same > said.txt
    outputs: {said: said.txt}
    `+gates)
	p.write("gates/open", "")
	p.run()
	p.must(os.Remove(p.path("gates/open")))
	p.must(os.Remove(p.path("gates/begun")))
	run := p.startRun("--force", "say")
	p.await("gates/begun")
	p.must(os.Remove(p.path("results/spec/v0001/say/said.txt")))
	p.write("gates/open", "")
	run.exits(0, "v0002")
	if said := p.read("results/spec/latest/say/said.txt"); said != "same\n" {
		t.Errorf("the latest version has %q", said)
	}
}
