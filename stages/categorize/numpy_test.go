package categorize

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
)

// checksum weighs each pixel by its place, so that it notices a change of order.
func checksum(images *stages.Images) (total float64) {
	for i, pixel := range images.ReadFloats(nil, 0, images.Count) {
		total += pixel * float64(1+i%97)
	}
	return total
}

// testdata/numpy.json holds what a separate NumPy implementation, which compares every pair in 64 bits, gives for
// some inverted training images, and for the transform of the five that follow them.
func TestAgreesWithNumPy(t *testing.T) {
	var cases []struct {
		Dataset                      string
		First, Images, Height, Width int
		Threshold                    float64
		SkipLast                     bool
		Above                        uint8

		Count, Skipped  int
		Prototypes, Phi float64 // checksums
	}
	text, err := os.ReadFile("testdata/numpy.json")
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(fmt.Sprintf("%s %d×%d at %v", c.Dataset, c.Height, c.Width, c.Threshold), func(t *testing.T) {
			load := testimages.MNIST
			if c.Dataset == "fashion-mnist" {
				load = testimages.Fashion
			}
			all := load(t, "train")
			learned := stagetest.Run(
				t,
				categorize,
				categorizeIn{
					windowsOf(inverted(all, c.First, c.Images, c.Above), c.Height, c.Width, c.SkipLast),
					c.Threshold,
				},
			)
			if got := checksum(learned.Prototypes); learned.Prototypes.Count != c.Count ||
				learned.Skipped != c.Skipped ||
				math.Abs(got/c.Prototypes-1) > 1e-12 {
				t.Fatalf("got %d prototypes with the checksum %v and %d skipped, want %+v", learned.Prototypes.Count,
					got, learned.Skipped, c)
			}
			redrawn := stagetest.Run(t, phi,
				phiIn{inverted(all, c.First+c.Images, 5, c.Above), learned.Prototypes, c.SkipLast, true})
			if got := checksum(redrawn.Images); got != c.Phi {
				t.Errorf("phi's checksum is %v, want %v", got, c.Phi)
			}
		})
	}
}
