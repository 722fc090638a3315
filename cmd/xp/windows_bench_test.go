package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkWindows times the stages that go through millions of MNIST's windows, as [BenchmarkStages] does.
// The largest need 3 GB of memory, and half that of disk.
func BenchmarkWindows(b *testing.B) {
	xp := buildXP(b)
	specs, _ := filepath.Glob("testdata/windows/[^_]*.yaml")
	for _, spec := range specs {
		b.Run(strings.TrimSuffix(filepath.Base(spec), ".yaml"), func(b *testing.B) {
			timeStages(b, xp, []string{"run", spec, "--cache", b.TempDir()})
		})
	}
}
