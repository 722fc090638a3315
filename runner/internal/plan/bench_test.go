package plan

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkSweep checks a sweep and resolves each of its points again, as a run does.
func BenchmarkSweep(b *testing.B) {
	path := filepath.Join(b.TempDir(), "a.yaml")
	const spec = `
params: {rate: 0.1, steps: '${100 * size}'}
stages:
  data: {use: make}
  sample: {use: make, from: data, value: '${size}'}
  fit: {use: make, from: sample, value: ['${seed}', '${rate}', '${steps}']}
  picture: {use: draw, from: fit}
sweep: {grid: {size: '${1..100}', seed: '${1..100}'}}`
	if err := os.WriteFile(path, []byte(spec), 0o666); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		p, err := load(path)
		if err != nil {
			b.Fatal(err)
		}
		for point := range p.Points() {
			point.Steps()
		}
	}
}
