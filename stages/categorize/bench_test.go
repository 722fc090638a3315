package categorize

import (
	"fmt"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

func BenchmarkCategorize(b *testing.B) {
	for _, count := range []int{100, 1000} {
		patches := windowsOf(inverted(testimages.MNIST(b, "train"), 0, count, 0), 10, 10, true)
		b.Run(fmt.Sprint(count, " images"), func(b *testing.B) {
			for b.Loop() {
				stagetest.Run(b, categorize, categorizeIn{patches, 0.8})
			}
		})
	}
}

// benchmarkInputs returns 1,000 digits, and the prototypes of 100 others.
func benchmarkInputs(b *testing.B, size int) (images, prototypes *stages.Images) {
	digits := testimages.MNIST(b, "train")
	windows := windowsOf(inverted(digits, 0, 100, 0), size, size, true)
	return inverted(digits, 100, 1000, 0), stagetest.Run(b, categorize, categorizeIn{windows, 0.7}).Prototypes
}

func BenchmarkPhi(b *testing.B) {
	images, prototypes := benchmarkInputs(b, 10)
	for b.Loop() {
		stagetest.Run(b, phi, phiIn{Images: images, Prototypes: prototypes})
	}
}

func BenchmarkSoftEncode(b *testing.B) {
	images, prototypes := benchmarkInputs(b, 7)
	for b.Loop() {
		stagetest.Run(b, encode,
			encodeIn{Images: images, Prototypes: prototypes, Counting: Counting{Grid: 3, Soft: true, Few: 5}})
	}
}
