//go:build unix

package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The loop tells the test when the first checkpoint of this try or an earlier one is there.
const checkpointedSpec = `
stages:
  train:
    use: command
    run: |
      { until [ -e "$XP_CHECKPOINT/state.pickle" ]; do sleep 0.01; done; : > ~/saved; } &
      python3 train.py --rate 0.1 --seed 1 --epochs 400
    files: [train.py]
    outputs: {curve: curve.csv, score: score.json, weights: weights.json}
`

func TestAKilledTrainingEndsWithTheBytesOfAnUndisturbedOne(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the training example needs python3")
	}
	script, err := os.ReadFile("../../specs/examples/training/train.py")
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t, checkpointedSpec)
	p.write("train.py", string(script))

	random := rand.New(rand.NewPCG(1, 2))
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGINT, syscall.SIGKILL} {
		p.remove("saved")
		x := p.startRun()
		p.await("saved")
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		p.must(x.Process.Signal(signal))
		if x.Wait() == nil {
			t.Skip("the training ended before it could be stopped")
		}
	}
	p.run()
	resumed := p.files("results/spec/latest/train")
	if !strings.Contains(resumed["log.txt"], "going on after epoch") {
		t.Fatalf("the last try did not start from a checkpoint: %.200s", resumed["log.txt"])
	}

	p.remove("cache")
	p.remove("results")
	p.run()
	undisturbed := p.files("results/spec/latest/train")
	if !strings.Contains(undisturbed["curve.csv"], "\n400,") {
		t.Fatal("the curve lacks the last epoch")
	}
	delete(resumed, "log.txt")
	delete(undisturbed, "log.txt")
	p.same("a resumed and an undisturbed training", resumed, undisturbed)
}
