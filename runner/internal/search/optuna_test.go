package search

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// attempt runs one trial, with the objective's noise and crashes. Those depend on the seed and the trial's number, so
// every sampler has the same luck.
func (o objective) attempt(values []float64, seed, number int) Trial {
	luck := rand.New(rand.NewPCG(uint64(seed), stream(seed, -2-number).Uint64()))
	if luck.Float64() < o.crashes {
		return Trial{Values: values, State: Failed}
	}
	return Trial{Values: values, Loss: o.loss(values) + o.noise*luck.NormFloat64()}
}

// outcome returns the true loss of the trial that looked best, so that lucky noise earns nothing.
func (o objective) outcome(trials []Trial) float64 {
	seen, actual := math.Inf(1), math.Inf(1)
	for _, t := range trials {
		if t.succeeded() && t.Loss < seen {
			seen, actual = t.Loss, o.loss(t.Values)
		}
	}
	return actual
}

// search runs count trials, of which each sees the results up to parallel before it.
func (o objective) search(seed, count, parallel int) []Trial {
	var trials []Trial
	for len(trials) < count {
		visible := slices.Clone(trials)
		for i := max(0, len(trials)-parallel+1); i < len(trials); i++ {
			visible[i].State = Running
		}
		values, ok := Propose(o.space, seed, visible)
		if !ok {
			break
		}
		trials = append(trials, o.attempt(values, seed, len(trials)))
	}
	return trials
}

func (o objective) searchAtRandom(seed, count int) []Trial {
	var trials []Trial
	for i := range count {
		values := o.space.values(randomPosition(o.space, stream(seed, i)))
		trials = append(trials, o.attempt(values, seed, i))
	}
	return trials
}

// optuna is a running testdata/optuna_sampler.py.
type optuna struct {
	b       testing.TB
	in      io.Writer
	out     *json.Decoder
	version string
}

func startOptuna(b testing.TB) *optuna {
	if err := exec.Command("python3", "-c", "import optuna").Run(); err != nil {
		b.Skipf("python3 cannot import optuna: %v", err)
	}
	python := exec.CommandContext(b.Context(), "python3", "testdata/optuna_sampler.py")
	python.Stderr = os.Stderr
	in, err := python.StdinPipe()
	must(b, err)
	out, err := python.StdoutPipe()
	must(b, err)
	must(b, python.Start())
	b.Cleanup(func() { _ = python.Wait() }) // the context has ended it
	p := &optuna{b: b, in: in, out: json.NewDecoder(bufio.NewReader(out))}
	must(b, p.out.Decode(&p.version))
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *optuna) search(o objective, seed, count int) []Trial {
	must(p.b, json.NewEncoder(p.in).Encode(map[string]any{"Space": o.space, "Seed": seed, "Trials": count}))
	var trials []Trial
	for i := range count {
		var values []float64
		must(p.b, p.out.Decode(&values))
		trial := o.attempt(values, seed, i)
		trials = append(trials, trial)
		loss := math.Inf(1)
		if trial.succeeded() {
			loss = trial.Loss
		}
		_, err := fmt.Fprintln(p.in, loss)
		must(p.b, err)
	}
	return trials
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkAgainstOptuna prints a table of the median loss that each sampler reaches. It takes some minutes, and needs
// a python3 that has Optuna:
//
//	go test ./runner/internal/search -run '^$' -bench AgainstOptuna -timeout 1h
func BenchmarkAgainstOptuna(b *testing.B) {
	const seeds = 21
	rival := startOptuna(b)
	fmt.Printf("Optuna %s, %d seeds\n\n", rival.version, seeds)
	fmt.Println("| Objective | Tuned on | Random, 100 | Optuna, 50 | Optuna, 100 | xp, 50 | Pairs won |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|")
	for i, o := range slices.Concat(tunedOn, heldOut) {
		var random, theirHalf, theirs, ours []float64
		for seed := range seeds {
			theirTrials := rival.search(o, seed, 100)
			random = append(random, o.outcome(o.searchAtRandom(seed, 100)))
			theirHalf = append(theirHalf, o.outcome(theirTrials[:50]))
			theirs = append(theirs, o.outcome(theirTrials))
			ours = append(ours, o.outcome(o.search(seed, 50, 1)))
		}
		tuned := "no"
		if i < len(tunedOn) {
			tuned = "yes"
		}
		fmt.Printf("| %s | %s | %.3g | %.3g | %.3g | %.3g | %.0f%% |\n",
			o.name, tuned, median(random), median(theirHalf), median(theirs), median(ours), 100*shareWon(ours, theirs))
	}
}

// shareWon returns how often one of our searches ends lower than one of theirs. A tie counts half.
func shareWon(ours, theirs []float64) float64 {
	won := 0.0
	for _, a := range ours {
		for _, b := range theirs {
			if a < b {
				won++
			} else if a == b {
				won += 0.5
			}
		}
	}
	return won / float64(len(ours)*len(theirs))
}
