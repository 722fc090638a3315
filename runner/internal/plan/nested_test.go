package plan

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Late points are resolved side by side, so several of them could each be the first to meet an inner spec.
func TestAnInnerSpecThatOnlyLatePointsRunIsCheckedOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	folder := t.TempDir()
	write(t, filepath.Join(folder, "inner.yaml"), `
params: {size: 1}
sweep: {grid: {fold: "${1..10}"}}
stages: {fit: {use: make, value: "${size + fold}"}}
metrics: {score: fit.cuont}
`)
	write(t, filepath.Join(folder, "outer.yaml"), `
sweep: {grid: {k: "${1..350}"}}
stages: {cv: {use: spec, path: inner.yaml, if: k > 300, set: {size: "${k}"}}}
`)
	for range 5 {
		_, err := load(filepath.Join(folder, "outer.yaml"))
		if err == nil || strings.Count(err.Error(), "inner.yaml:") != 1 || !strings.Contains(err.Error(), "k=301") {
			t.Fatalf("want the inner spec's one mistake, at the first point that runs it; got %v", err)
		}
	}
}
