package tuples

import (
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
)

type arguments = map[string]any

// prepare runs a stage of package data on the images.
func prepare(t testing.TB, kind *stages.Kind, images *stages.Images, settings arguments) *stages.Images {
	t.Helper()
	settings["images"] = images
	call, err := kind.Bind(settings)
	if err != nil {
		t.Fatal(err)
	}
	values, err := call.Run(t.Context(), stages.NewWork(2), kind.Outputs)
	if err != nil {
		t.Fatal(err)
	}
	return values["images"].(*stages.Images)
}

// study returns the default search of every so many digits, or of a square region of each, in some levels.
func study(t testing.TB, digits *stages.Images, side, every, levels int) tuplesIn {
	regions := prepare(t, data.Regions, digits, arguments{"height": side, "width": side, "seed": 17, "per_image": 1})
	sample := prepare(t, data.Bucket, prepare(t, data.Select, regions, arguments{"every": every}), arguments{"levels": levels})
	noise := prepare(t, data.Shuffle, sample, arguments{"seed": 1})
	return tuplesIn{Images: sample, Shuffled: noise, MaxVolume: 4096, Beam: 10, Keep: 10, Rounds: 1}
}
