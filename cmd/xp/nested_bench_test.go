//go:build unix

package main

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkNested runs the same 1,500 commands as a flat sweep, and as 100 settings of a spec with 5 folds × 3 seeds.
func BenchmarkNested(b *testing.B) {
	xp := buildXP(b)
	for _, shape := range []string{"flat", "nested"} {
		spec, err := filepath.Abs("testdata/nested/" + shape + ".yaml")
		check(b, err)
		b.Run(shape, func(b *testing.B) { benchmarkShape(b, xp, spec) })
	}
}

func benchmarkShape(b *testing.B, xp, spec string) {
	run := func(folder string) (wall, cpu time.Duration) {
		command := exec.Command(xp, "run", spec, "--jobs", "2", "--cache", "cache", "--json")
		command.Dir = folder
		start := time.Now()
		printed, err := command.Output()
		check(b, err)
		if !bytes.Contains(printed, []byte(`"total": 83250`)) {
			b.Fatalf("the losses do not add up: %s", printed)
		}
		return time.Since(start), command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	times := map[string][]time.Duration{}
	note := func(kind string, wall, cpu time.Duration) {
		times[kind+"-s"] = append(times[kind+"-s"], wall)
		times[kind+"-cpu-s"] = append(times[kind+"-cpu-s"], cpu)
	}
	for b.Loop() {
		folder := b.TempDir()
		wall, cpu := run(folder)
		note("cold", wall, cpu)
		for range 9 {
			wall, cpu = run(folder)
			note("unchanged", wall, cpu)
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, measured := range times {
		b.ReportMetric(median(measured).Seconds(), unit)
	}
}
