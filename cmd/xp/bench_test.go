package main

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var baseline = flag.String("baseline", "", "a `command` to compare the stages with: given a workload and a dataset, it prints {\"seconds\": …}")

// buildXP builds the command as users do.
func buildXP(tb testing.TB) string {
	binary := filepath.Join(tb.TempDir(), "xp.exe")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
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
// begin with "timed" are computed, and their inputs are cached.
func BenchmarkStages(b *testing.B) {
	xp := buildXP(b)
	specs, _ := filepath.Glob("testdata/bench/[^_]*.yaml")
	for _, spec := range specs {
		workload := strings.TrimSuffix(filepath.Base(spec), ".yaml")
		for _, dataset := range []string{"mnist", "fashion-mnist"} {
			b.Run(workload+"/"+dataset, func(b *testing.B) { benchmarkWorkload(b, xp, spec, workload, dataset) })
		}
	}
}

func benchmarkWorkload(b *testing.B, xp, spec, workload, dataset string) {
	arguments := []string{"run", spec, "--set", "dataset=" + dataset, "--cache", b.TempDir(), "--results", b.TempDir()}
	first, err := exec.Command(xp, append(arguments, "--json")...).Output()
	if err != nil {
		b.Fatalf("%v\n%s", err, first)
	}
	var report struct{ Results string }
	if err := json.Unmarshal(first, &report); err != nil {
		b.Fatal(err)
	}
	complete, err := os.ReadFile(filepath.Join(report.Results, "spec.yaml"))
	stages := timedStage.FindAllSubmatch(complete, -1)
	if err != nil || stages == nil {
		b.Fatalf("%s has no stage to time (%v)", spec, err)
	}
	for _, stage := range stages {
		arguments = append(arguments, "--force", string(stage[1]))
	}
	var times []time.Duration
	for b.Loop() {
		times = append(times, timed(b, exec.Command(xp, arguments...)))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times).Seconds()*1000, "ms")
	if *baseline == "" {
		return
	}
	words := append(strings.Fields(*baseline), workload, dataset)
	output, err := exec.Command(words[0], words[1:]...).Output()
	var theirs struct{ Seconds float64 }
	if err != nil || json.Unmarshal(output, &theirs) != nil {
		b.Fatalf("the baseline failed: %v\n%s", err, output)
	}
	b.ReportMetric(theirs.Seconds*1000, "baseline-ms")
	b.ReportMetric(theirs.Seconds/median(times).Seconds(), "times-as-fast")
}
