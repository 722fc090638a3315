//go:build unix

package main

import (
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// BenchmarkClassify runs specs/categorize/classify.yaml from an empty cache, and reports its time and its peak memory.
// The spec fails if its accuracy falls short.
func BenchmarkClassify(b *testing.B) {
	const spec = "../../specs/categorize/classify.yaml"
	xp := buildXP(b)
	var times []time.Duration
	var peak float64
	for b.Loop() {
		command := exec.Command(xp, "run", spec, "--cache", b.TempDir(), "--results", b.TempDir())
		times = append(times, timed(b, command))
		peak = max(peak, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
	}
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		peak *= 1024
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times).Seconds(), "s")
	b.ReportMetric(peak/1e6, "peak-MB")
}
