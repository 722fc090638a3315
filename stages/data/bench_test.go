package data

import (
	"testing"

	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

// BenchmarkStages times each stage on MNIST's training set.
func BenchmarkStages(b *testing.B) {
	digits := testimages.MNIST(b, "train")
	for name, stage := range map[string]func(b *testing.B){
		"regions": func(b *testing.B) { run(b, regions, regionsIn{digits, 10, 10, 1, 10, nil}) },
		"crop":    func(b *testing.B) { run(b, crop, cropIn{digits, 3, 3, nil, nil, nil}) },
		"bucket":  func(b *testing.B) { run(b, bucket, bucketIn{Images: digits, Levels: new(2)}) },
		"shuffle": func(b *testing.B) { stagetest.Run(b, shuffle, shuffleIn{Images: digits, Seed: 1}) },
		"mean":    func(b *testing.B) { run(b, mean, meanIn{digits, true}) },
		"resize":  func(b *testing.B) { run(b, resize, resizeIn{digits, 20, 20, "stretch"}) },
		"blur":    func(b *testing.B) { run(b, blur, blurIn{digits, 1.5}) },
		"edges":   func(b *testing.B) { run(b, edges, edgesIn{digits, 1.5, 4}) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				stage(b)
			}
		})
	}
}
