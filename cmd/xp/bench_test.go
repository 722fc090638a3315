package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	python = flag.String("python", "python3",
		"the `interpreter`, with NumPy and SciPy, that runs testdata/baseline; empty for none")
	baseline = flag.String("baseline", "",
		"another `command` to compare the stages with: given a workload and a dataset, it prints {\"seconds\": …}")
)

// buildXP builds the command as the README says.
func buildXP(tb testing.TB) string {
	binary := filepath.Join(tb.TempDir(), "xp.exe")
	if output, err := exec.Command("go", "build", "-tags", "netgo", "-o", binary, ".").CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// timed runs a command that must succeed.
func timed(tb testing.TB, command *exec.Cmd) time.Duration {
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		tb.Fatalf("%v: %v\n%s", command, err, output)
	}
	return time.Since(start)
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

var timedStage = regexp.MustCompile(`(?m)^  (timed[\w-]*):`)

// BenchmarkStages times the whole process of `xp run --force` on each spec in testdata/bench. The stages whose names
// begin with "timed" are computed, and their inputs are cached. The NumPy code in testdata/baseline then does the same
// work once, and must reach the same result.
func BenchmarkStages(b *testing.B) {
	xp := buildXP(b)
	withNumPy := exec.Command(*python, "-B", "-c", "import numpy, scipy").Run() == nil
	if !withNumPy {
		// The log of a benchmark that has sub-benchmarks shows only with -v.
		fmt.Printf("timing xp alone: -python %q is not a Python with NumPy and SciPy\n", *python)
	}
	specs, _ := filepath.Glob("testdata/bench/[^_]*.yaml")
	for _, spec := range specs {
		workload := strings.TrimSuffix(filepath.Base(spec), ".yaml")
		for _, dataset := range []string{"mnist", "fashion-mnist"} {
			b.Run(workload+"/"+dataset, func(b *testing.B) {
				run := []string{"run", spec, "--set", "dataset=" + dataset, "--cache", b.TempDir()}
				took, involved := timeStages(b, xp, run)
				if withNumPy {
					for _, stage := range involved {
						run = append(run, "--set", stage+".save=true")
					}
					saved := resultsOf(b, xp, append(run, "--results", b.TempDir()))
					compare(b, "numpy-ms", "times-numpy", took, *python, "-B", "testdata/baseline/main.py", saved)
				}
				if *baseline != "" {
					compare(b, "baseline-ms", "times-as-fast", took,
						append(strings.Fields(*baseline), workload, dataset)...)
				}
			})
		}
	}
}

// timeStages reports and returns the median time of a run with its timed stages forced. It also names those stages and
// the ones that they read.
func timeStages(b *testing.B, xp string, run []string) (took time.Duration, involved []string) {
	run = slices.Concat(run, []string{"--results", b.TempDir()})
	text, err := os.ReadFile(filepath.Join(resultsOf(b, xp, run), "manifest.json"))
	var manifest struct {
		Stages []struct {
			Name  string
			Needs []string
		}
	}
	if err := errors.Join(err, json.Unmarshal(text, &manifest)); err != nil {
		b.Fatal(err)
	}
	for _, stage := range manifest.Stages {
		if strings.HasPrefix(stage.Name, "timed") {
			run = append(run, "--force", stage.Name)
			involved = append(append(involved, stage.Name), stage.Needs...)
		}
	}
	if involved == nil {
		b.Fatal("the spec has no stage to time")
	}
	var times []time.Duration
	for b.Loop() {
		times = append(times, timed(b, exec.Command(xp, run...)))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times).Seconds()*1000, "ms")
	slices.Sort(involved)
	return median(times), slices.Compact(involved)
}

// resultsOf runs xp and returns the folder of its results.
func resultsOf(b *testing.B, xp string, run []string) string {
	var report struct{ Results string }
	readJSON(b, &report, slices.Concat([]string{xp}, run, []string{"--json"}))
	return report.Results
}

// compare runs a command that times the same work, and reports how many times as fast xp was.
func compare(b *testing.B, timeUnit, ratioUnit string, took time.Duration, command ...string) {
	var theirs struct{ Seconds float64 }
	readJSON(b, &theirs, command)
	b.ReportMetric(theirs.Seconds*1000, timeUnit)
	b.ReportMetric(theirs.Seconds/took.Seconds(), ratioUnit)
}

// readJSON runs a command that must succeed, and decodes what it prints.
func readJSON(b *testing.B, into any, words []string) {
	var complaints strings.Builder
	command := exec.Command(words[0], words[1:]...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, into)
	}
	if err != nil {
		b.Fatalf("%v: %v\n%s%s", command, err, output, &complaints)
	}
}
