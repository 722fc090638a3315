//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// sweepTool is a way to run the same sweep: two shell steps at each point, and one that gathers all, with two jobs.
type sweepTool struct {
	name    string
	points  int
	command []string
}

// BenchmarkSweep compares the runner's own cost with GNU make's and Snakemake's, where those are installed.
func BenchmarkSweep(b *testing.B) {
	xp := buildXP(b)
	sources, err := filepath.Abs("testdata/sweep")
	check(b, err)
	xpAt := func(points int) sweepTool {
		return sweepTool{"xp", points, []string{
			xp, "run", sources + "/sweep.yaml", "--jobs", "2", "--cache", "cache",
			"--set", fmt.Sprint("points=", points),
		}}
	}
	for _, tool := range []sweepTool{
		xpAt(1000), xpAt(10_000),
		{"make", 1000, []string{
			"make", "--silent", "--no-builtin-rules", "--jobs=2", "--file", sources + "/Makefile",
			"POINTS=1000", "SHELL=bash",
		}},
		{"snakemake", 1000, []string{
			"snakemake", "--quiet", "--cores", "2", "--snakefile", sources + "/Snakefile",
			"--config", "points=1000",
		}},
	} {
		b.Run(fmt.Sprint(tool.name, "/", tool.points), tool.benchmark)
	}
}

// BenchmarkSlurm times the same sweep on a cluster, where nearly all of the time is overhead.
func BenchmarkSlurm(b *testing.B) {
	if os.Getenv("XP_TEST_SLURM") == "" {
		b.Skip("there is no Slurm to time; run this under .ci/slurm")
	}
	xp := buildXP(b)
	spec, err := filepath.Abs("testdata/sweep/sweep.yaml")
	check(b, err)
	for _, size := range []struct{ points, tasks int }{{1, 100}, {200, 100}, {200, 4}, {10_000, 100}} {
		command := []string{
			xp, "run", spec, "--on", "slurm", "--tasks", fmt.Sprint(size.tasks), "--cache", "cache",
			"--set", fmt.Sprint("points=", size.points),
		}
		b.Run(fmt.Sprintf("points=%d/tasks=%d", size.points, size.tasks),
			sweepTool{"xp", size.points, command}.benchmark)
	}
}

func (tool sweepTool) benchmark(b *testing.B) {
	if _, err := exec.LookPath(tool.command[0]); err != nil {
		b.Skip(tool.name, "is not installed")
	}
	var peak int64
	run := func(folder string) time.Duration {
		command := exec.Command(tool.command[0], tool.command[1:]...)
		command.Dir = folder
		took := timed(b, command)
		peak = max(peak, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		return took
	}
	var cold, atOnce, unchanged []time.Duration
	for b.Loop() {
		folder := b.TempDir()
		syscall.Sync() // so that no tool pays for another's writes
		cold = append(cold, run(folder))
		atOnce = append(atOnce, run(folder))
		time.Sleep(3 * time.Second) // xp trusts a file's times only once they are that old
		for range 5 {
			unchanged = append(unchanged, run(folder))
		}
		tool.checkGathered(b, folder)
	}
	if runtime.GOOS == "darwin" {
		peak >>= 10 // it counts bytes
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(cold).Seconds(), "cold-s")
	b.ReportMetric(median(atOnce).Seconds(), "at-once-s")
	b.ReportMetric(median(unchanged).Seconds(), "unchanged-s")
	b.ReportMetric(float64(peak)/1024, "peak-MB")
}

func (tool sweepTool) checkGathered(b *testing.B, folder string) {
	path := filepath.Join(folder, "all.txt")
	if tool.name == "xp" {
		path = filepath.Join(folder, "results/sweep/v0001/summary/gather/all.txt")
	}
	var want []byte
	for i := range tool.points {
		want = fmt.Appendln(want, i+1)
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != string(want) {
		b.Fatalf("%s did not gather every point (%v)", tool.name, err)
	}
}
