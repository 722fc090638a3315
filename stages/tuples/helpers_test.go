package tuples

import (
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/stagetest"
)

type arguments = map[string]any

// study returns the default search of every so many digits, or of a square region of each, in some levels.
func study(t testing.TB, digits *stages.Images, side, every, levels int) tuplesIn {
	regions := stagetest.Prepare(t, data.Regions, digits,
		arguments{"height": side, "width": side, "seed": 17, "per_image": 1})
	sample := stagetest.Prepare(t, data.Bucket, stagetest.Prepare(t, data.Select, regions, arguments{"every": every}),
		arguments{"levels": levels})
	noise := stagetest.Prepare(t, data.Shuffle, sample, arguments{"seed": 1})
	return tuplesIn{Images: sample, Shuffled: noise, MaxVolume: 4096, Beam: 10, Keep: 10, Rounds: 1}
}

func searchOf(images, shuffled *stages.Images, volume, beam, keep, rounds int) tuplesIn {
	return tuplesIn{Images: images, Shuffled: shuffled, MaxVolume: volume, Beam: beam, Keep: keep, Rounds: rounds}
}
