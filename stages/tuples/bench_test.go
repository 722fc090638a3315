package tuples

import (
	"runtime"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/testimages"
)

func BenchmarkSearch(b *testing.B) {
	datasets := stages.Labelled[func(testing.TB, string) *stages.Images]{
		{Label: "mnist", Value: testimages.MNIST},
		{Label: "fashion", Value: testimages.Fashion},
	}
	for _, dataset := range datasets {
		for _, job := range []struct {
			name                                      string
			side, every, levels, volume, beam, rounds int
		}{
			{"square", 10, 8, 2, 4096, 10, 9},
			{"long", 10, 1, 2, 4096, 10, 1},
			{"wide", 28, 8, 2, 4096, 10, 1},
			{"levels", 10, 8, 4, 4096, 10, 9},
			{"few-images", 10, 200, 2, 4096, 10, 9},
			{"deep", 10, 8, 2, 1 << 60, 10, 1},
			{"wide-beam", 10, 8, 2, 4096, 1000, 1},
			{"16-levels", 10, 8, 16, 4096, 10, 9},
			{"64-levels", 10, 8, 64, 4096, 10, 1},
			{"256-levels", 10, 8, 256, 1 << 24, 10, 1},
		} {
			b.Run(dataset.Label+"/"+job.name, func(b *testing.B) {
				in := study(b, dataset.Value(b, "train"), job.side, job.every, job.levels)
				in.MaxVolume, in.Beam, in.Rounds = job.volume, job.beam, job.rounds
				b.ReportAllocs()
				for b.Loop() {
					if _, err := findTuples(b.Context(), stages.NewWork(runtime.GOMAXPROCS(0)), in); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
