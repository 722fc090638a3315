package categorize

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

func TestPatchReaderReadsWhatTheImagesHold(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		small := rapid.IntRange(1, 5)
		height, width := small.Draw(r, "height"), small.Draw(r, "width")
		view := stages.Windows{Stride: rapid.IntRange(1, 2).Draw(r, "stride")}
		view.Down, view.Across = small.Draw(r, "down"), small.Draw(r, "across")
		spare := rapid.IntRange(0, 1).Draw(r, "spare")
		view.Base = drawImages(r, 3, height+(view.Down-1)*view.Stride+spare, width+(view.Across-1)*view.Stride+spare)
		patches := stages.NewView(view, height, width)
		reader := newPatchReader(patches)
		var buffer []float64
		for i := 0; i < patches.Count; i += rapid.SampledFrom([]int{1, 1, 1, 2, 7}).Draw(r, "step") {
			if got, want := reader.read(&buffer, i), patches.ReadFloats(nil, i, i+1); !slices.Equal(got, want) {
				r.Fatalf("patch %d: got %v, want %v", i, got, want)
			}
		}
	})
}
