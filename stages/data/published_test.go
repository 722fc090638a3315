package data

import (
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/testimages"
)

func TestPublishedCentredSample(t *testing.T) {
	patches := run(t, regions,
		regionsIn{Images: testimages.MNIST(t, "train"), Height: 11, Width: 11, Seed: 17, PerImage: 1})
	binary := run(t, bucket, bucketIn{Images: patches, Levels: new(2)})
	centred := run(
		t,
		selectImages,
		selectIn{Images: binary, Every: 1, Where: stages.Func(func(image stages.ImageRow) bool {
			centre, _ := image.Pixel(6, 6)
			return centre == 1
		})},
	)
	if centred.Count != 17408 {
		t.Errorf("%d regions have a lit centre, want 17408", centred.Count)
	}
}
