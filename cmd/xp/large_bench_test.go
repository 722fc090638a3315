//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// BenchmarkLargeOutput counts the bytes that are written for an output of 2 GB that two commands read: in a first run,
// and in one that only adds a version.
func BenchmarkLargeOutput(b *testing.B) {
	const spec = `
params: {title: first}
stages:
  make: {use: command, run: head -c 2000000000 /dev/urandom > weights.bin, outputs: {weights: weights.bin}}
  read: {use: command, run: ': $seed; cksum < "$weights" > sum.txt', inputs: {weights: make}, outputs: {sum: sum.txt}}
metrics: {shown: title}
sweep: {grid: {seed: [1, 2]}}
`
	xp := buildXP(b)
	for b.Loop() {
		folder := b.TempDir()
		check(b, os.WriteFile(filepath.Join(folder, "large.yaml"), []byte(spec), 0o666))
		for _, title := range []string{"first", "second"} {
			command := exec.Command(xp, "run", "large.yaml", "--cache", "cache", "--set", "title="+title)
			command.Dir = folder
			took := timed(b, command)
			// This leaves out the commands, whose supervisors xp does not wait for.
			blocks := command.ProcessState.SysUsage().(*syscall.Rusage).Oublock
			b.ReportMetric(float64(blocks)*512/1e9, title+"-GB-by-xp")
			b.ReportMetric(took.Seconds(), title+"-s")
		}
	}
	b.ReportMetric(0, "ns/op")
}
