package symmetry

import (
	"context"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

// plainCounts counts patterns by their pixels, read one at a time.
func plainCounts(images *stages.Images) map[string]int {
	counts := map[string]int{}
	for i := range images.Count {
		pattern := make([]byte, images.Size())
		for p := range pattern {
			pattern[p] = byte(images.At(i, p/images.Width, p%images.Width))
		}
		counts[string(pattern)]++
	}
	return counts
}

func entropy(counts map[string]int) (bits float64) {
	total := 0
	for _, count := range counts {
		total += count
	}
	for _, count := range counts {
		share := float64(count) / float64(total)
		bits -= share * math.Log2(share)
	}
	return bits
}

// plainDivergence is the textbook's, for two samples of one size.
func plainDivergence(a, b map[string]int) float64 {
	mixture := map[string]int{}
	for _, counts := range []map[string]int{a, b} {
		for pattern, count := range counts {
			mixture[pattern] += count
		}
	}
	return entropy(mixture) - (entropy(a)+entropy(b))/2
}

func plainPermuted(counts map[string]int, o order) map[string]int {
	moved := map[string]int{}
	for pattern, count := range counts {
		pixels := make([]byte, len(o))
		for to, from := range o {
			pixels[to] = pattern[from]
		}
		moved[string(pixels)] = count
	}
	return moved
}

func everyOrder(size int) []order {
	if size == 0 {
		return []order{{}}
	}
	var orders []order
	for _, shorter := range everyOrder(size - 1) {
		for place := range size {
			orders = append(orders, slices.Insert(slices.Clone(shorter), place, size-1))
		}
	}
	return orders
}

// drawImages draws images in which patterns repeat: most pixels are 0, and the rest are few values, the highest among
// them.
func drawImages(t *rapid.T, count, height, width int) *stages.Images {
	levels := rapid.SampledFrom([]int{2, 3, 4, 5, 16, 200}).Draw(t, "levels")
	values := rapid.SampledFrom([]uint8{0, 0, 0, 1, uint8(levels / 2), uint8(levels - 1)})
	size := count * height * width
	return stages.NewImages(stages.Shape{Count: count, Height: height, Width: width, Levels: levels},
		rapid.SliceOfN(values, size, size).Draw(t, "pixels"))
}

// drawPatches draws patches of that shape: images of their own, or windows.
func drawPatches(t *rapid.T, height, width int) *stages.Images {
	count := rapid.IntRange(1, 2*fewestImagesToHalve).Draw(t, "count")
	if rapid.Bool().Draw(t, "whole") {
		return drawImages(t, count, height, width)
	}
	stride := rapid.IntRange(1, 2).Draw(t, "stride")
	down := rapid.IntRange(1, 3).Draw(t, "down")
	across := rapid.IntRange(1, 3).Draw(t, "across")
	base := drawImages(t, count, height+(down-1)*stride, width+across*stride)
	return stages.NewView(stages.Windows{Base: base, Stride: stride, Down: down, Across: across}, height, width)
}

// tester is what *testing.T and *rapid.T share.
type tester interface {
	rapid.TB
	Context() context.Context
}

func scorerOf(t tester, images *stages.Images) *scorer {
	w := stages.NewWork(2)
	counted, err := countPatterns(t.Context(), w, images, 1)
	if err != nil {
		t.Fatal(err)
	}
	s, err := newScorer(t.Context(), w, counted)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestLog2IsAsCloseAsTheLibrarys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(1e-12, 2).Draw(t, "x")
		if got, want := log2(x), math.Log2(x); math.Abs(got-want) > 1e-15*max(1, math.Abs(want)) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestCountsAndDivergencesMatchThePlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.SampledFrom([]int{1, 2, 3, 4, 8, 9})
		images := drawPatches(t, side.Draw(t, "height"), side.Draw(t, "width"))
		s, want := scorerOf(t, images), plainCounts(images)
		pixels := make([]uint8, images.Size())
		for pattern := range s.patterns() {
			if s.unpack(pixels, s.key(pattern)); s.count(pattern) != want[string(pixels)] || s.patterns() != len(want) {
				t.Fatalf("%v occurs %d times among %d patterns, want %d among %d", pixels, s.count(pattern),
					s.patterns(), want[string(pixels)], len(want))
			}
		}
		for _, o := range motionsAndRandom(outlineOf(images), 2, rapid.IntRange(0, 99).Draw(t, "seed")) {
			got := s.score(o, unlimited)
			if plain := plainDivergence(want, plainPermuted(want, o)); math.Abs(got.bits()-plain) > 1e-12 {
				t.Fatalf("%v: got %v, want %v", o, got.bits(), plain)
			}
			if inverse := s.score(o.inverse(), unlimited); inverse != got {
				t.Fatalf("%v has %d and its inverse %d", o, got, inverse)
			}
		}
	})
}

func TestScreeningChangesNoRankAndNoTie(t *testing.T) {
	orders := everyOrder(6)
	rapid.Check(t, func(t *rapid.T) {
		height := rapid.IntRange(1, 3).Draw(t, "height")
		wantSameRanking(t, scorerOf(t, drawPatches(t, height, 6/height)), orders,
			rapid.SampledFrom([]int{1, 2, 7, 20, 200, 1000}).Draw(t, "keep"))
	})
}

func wantSameRanking(t tester, s *scorer, orders []order, keep int) {
	got, err := rankAll(t.Context(), stages.NewWork(2), s, keep)
	if err != nil {
		t.Fatal(err)
	}
	want, err := rankListed(t.Context(), stages.NewWork(2), s, orders, keep)
	if err != nil {
		t.Fatal(err)
	}
	same := func(a, b scored) bool { return a.divergence == b.divergence && slices.Equal(a.order, b.order) }
	if !slices.EqualFunc(got, want, same) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestShiftsMatchThePlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := drawPatches(t, rapid.IntRange(1, 6).Draw(t, "rows"), rapid.IntRange(1, 6).Draw(t, "columns"))
		in := shiftsIn{Images: images, Radius: rapid.IntRange(0, 3).Draw(t, "radius")}
		in.Height = rapid.IntRange(1, images.Height).Draw(t, "height")
		in.Width = rapid.IntRange(1, images.Width).Draw(t, "width")
		top := rapid.IntRange(0, images.Height-in.Height).Draw(t, "top")
		left := rapid.IntRange(0, images.Width-in.Width).Draw(t, "left")
		in.Top, in.Left = new(top+1), new(left+1)
		countsAt := func(top, left int) map[string]int {
			var pixels []uint8
			for i := range images.Count * in.Height * in.Width {
				pixels = append(pixels,
					uint8(images.At(i/in.Width/in.Height, top+i/in.Width%in.Height, left+i%in.Width)))
			}
			return plainCounts(
				stages.NewImages(stages.Shape{Count: images.Count, Height: in.Height, Width: in.Width}, pixels))
		}
		var want []shiftRow
		for row := max(0, top-in.Radius); row <= min(images.Height-in.Height, top+in.Radius); row++ {
			for column := max(0, left-in.Radius); column <= min(images.Width-in.Width, left+in.Radius); column++ {
				want = append(
					want,
					shiftRow{
						Down:       row - top,
						Right:      column - left,
						Divergence: plainDivergence(countsAt(top, left), countsAt(row, column)),
					},
				)
			}
		}
		out, err := shifts(t.Context(), stages.NewWork(2), in)
		if err != nil || !slices.EqualFunc(out.Shifts, want, func(a, b shiftRow) bool {
			return a.Down == b.Down && a.Right == b.Right && math.Abs(a.Divergence-b.Divergence) < 1e-12
		}) {
			t.Fatalf("got %v, %v, want %v", out.Shifts, err, want)
		}
	})
}
