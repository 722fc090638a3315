package data

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/stagetest"
)

// noiseWindows returns windows of 2×3, one corner short, over labelled images of noise.
func noiseWindows(count, levels, stride int, seed uint64) *stages.Images {
	random := rand.New(rand.NewPCG(seed, 0))
	shape := stages.Shape{Count: count, Height: 6, Width: 9, Levels: levels}
	pixels, codes := make([]uint8, count*shape.Size()), make([]int32, count)
	for i := range pixels {
		pixels[i] = uint8(random.IntN(levels))
		codes[i%count] = random.Int32N(3)
	}
	base := stages.NewImages(shape, pixels).WithLabels(stages.Labels{Codes: codes}, nil)
	view := stages.NewView(stages.Windows{Base: base, Stride: stride, Down: 4/stride + 1, Across: 6/stride + 1}, 2, 3)
	return view.WithMask(stages.Mask{false, true, true, true, true, true})
}

// wander is an expression whose first pixels decide which others it reads.
func wander(r reads) func(stages.ImageRow) (any, error) {
	return func(image stages.ImageRow) (any, error) {
		pixel := func(i int) int {
			value, _ := image.Pixel(i%6/3+1, i%3+1)
			return value.(int)
		}
		sum := pixel(4) + pixel(0)
		if r.label {
			sum += image.Label.(int)
		}
		if r.place {
			sum += 2*image.Top + image.Left
		}
		if r.image {
			sum += image.Image
		}
		if sum%3 > 0 {
			sum += pixel(sum) + pixel(1)
		}
		return sum, nil
	}
}

func TestMemoAnswersAsItsExpressionDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		levels := rapid.SampledFrom([]int{2, 5, 256}).Draw(t, "levels")
		images := noiseWindows(20, levels, rapid.IntRange(1, 3).Draw(t, "stride"), rapid.Uint64().Draw(t, "seed"))
		r := reads{label: rapid.Bool().Draw(t, "label"), image: rapid.Bool().Draw(t, "image")}
		r.place = rapid.Bool().Draw(t, "place")
		remembering := newMemo(images, r, wander(r))
		plain := newMemo(images, reads{true, true, true, true}, wander(r))
		atRandom := rand.New(rand.NewPCG(1, 1)).Perm(images.Count)
		for _, position := range slices.Concat(slice.UpTo(images.Count), atRandom) {
			got, number, _ := remembering.answerAt(position)
			want, _, _ := plain.answerAt(position)
			if got != want || number == 0 {
				t.Fatalf("window %d gives %v as answer %d, want %v", position, got, number, want)
			}
		}
		if len(remembering.answers) > images.Count+1 {
			t.Fatalf("%d answers for %d windows", len(remembering.answers), images.Count)
		}
	})
}

// The larger sample has more keys than the memos hold, so it is merged.
func TestSortingByRememberedKeysIsStable(t *testing.T) {
	for _, c := range []struct{ images, levels, most int }{{900, 3, 1 << 30}, {900, 3, 50}, {12_000, 256, 1 << 30}} {
		images := noiseWindows(c.images, c.levels, 1, 1)
		s := &sorter{images: images, kept: selection{step: 1, count: images.Count}, most: min(c.most, images.Count)}
		s.keys = make([]stages.Expr[stages.ImageRow, any], 1)
		for range 2 {
			s.memos = append(s.memos, newMemo(images, reads{}, wander(reads{})))
		}
		got, err := s.sortByCounting(t.Context(), stages.NewWork(2))
		if (err == errManyKeys) != (c.levels == 256) {
			t.Fatalf("%v: counting gave %v", c, err)
		}
		if err == errManyKeys {
			got, err = s.sortByMerging(t.Context(), stages.NewWork(2))
		}
		stagetest.Must(t, err)

		plain, keys := newMemo(images, reads{index: true}, wander(reads{})), make([]int, images.Count)
		for i := range keys {
			key, _, _ := plain.answerAt(i)
			keys[i] = key.(int)
		}
		want := slice.UpTo(images.Count)
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		if !slices.Equal(got, want[:s.most]) {
			t.Errorf("%v: the order is wrong", c)
		}
	}
}

func TestLargeIntegersSortExactly(t *testing.T) {
	if compareKeyed(newKeyed(1<<53+1, 0), newKeyed(1<<53, 1)) <= 0 {
		t.Error("2^53 + 1 does not come after 2^53")
	}
}
