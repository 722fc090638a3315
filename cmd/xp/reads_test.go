package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// scriptCondition answers [observable]: whether this system lets xp observe a command's reads.
func scriptCondition(name string) (bool, error) {
	if name != "observable" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return observable()
}

var observable = sync.OnceValues(func() (bool, error) {
	if runtime.GOOS != "linux" {
		return false, nil
	}
	// Without a filter above it nothing stands in xp's way, and a failure to observe must fail the tests.
	status, err := os.ReadFile("/proc/self/status")
	if err != nil || bytes.Contains(status, []byte("Seccomp_filters:\t0")) {
		return err == nil, err
	}
	folder, err := os.MkdirTemp("", "xp-observable-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(folder)
	probe := exec.Command("sh", "-c", `
		echo 'stages: {a: {use: command, run: echo > a, outputs: {a: a}}}' > s.yaml
		xp run s.yaml --cache cache && grep -q '"observed"' results/s/latest/manifest.json`)
	probe.Dir = folder
	return probe.Run() == nil, nil
})

// BenchmarkCachedReads times a whole run of 100 cached points, each of which imported NumPy and SciPy.
func BenchmarkCachedReads(b *testing.B) {
	if exec.Command(*python, "-c", "import numpy, scipy").Run() != nil {
		b.Skipf("-python %q is not a Python with NumPy and SciPy", *python)
	}
	xp := buildXP(b)
	folder := b.TempDir()
	spec := fmt.Sprintf(`
stages:
  fit:
    use: command
    run: %s -c "import numpy, scipy.linalg; print($seed)" > s.json
    outputs: {s: s.json}
metrics: {s: fit.s}
sweep: {grid: {seed: '${1..100}'}}
`, *python)
	if err := os.WriteFile(filepath.Join(folder, "s.yaml"), []byte(spec), 0o666); err != nil {
		b.Fatal(err)
	}
	run := func() {
		command := exec.Command(xp, "run", "s.yaml", "--cache", "cache")
		command.Dir = folder
		timed(b, command)
	}
	run()
	run() // which remembers the hashes of the whole set
	for b.Loop() {
		run()
	}
}
