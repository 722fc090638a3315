package tuples

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/testimages"
)

// plainSearch is the method as it is stated, with one histogram for each candidate.
func plainSearch(in tuplesIn) tuplesOut {
	shape, logs := in.Images.Shape, newLogFactorials(in.Images.Count)
	histogram := func(images *stages.Images, pixels []int) map[string]int {
		counts, state := map[string]int{}, make([]byte, len(pixels))
		for image := range slices.Chunk(images.ReadBytes(nil, 0, shape.Count), shape.Size()) {
			for i, pixel := range pixels {
				state[i] = image[pixel]
			}
			counts[string(state)]++
		}
		return counts
	}
	score := func(pixels []int) (sum int64) {
		for _, count := range histogram(in.Images, pixels) {
			sum += logs.of[count]
		}
		for _, count := range histogram(in.Shuffled.(*stages.Images), pixels) {
			sum -= logs.of[count]
		}
		return sum
	}
	best := func(tuples []tuple, count int) []tuple {
		slices.SortFunc(tuples,
			func(a, b tuple) int { return cmp.Or(cmp.Compare(b.score, a.score), slices.Compare(a.pixels, b.pixels)) })
		return tuples[:min(count, len(tuples))]
	}

	var free []int
	for pixel := range shape.Size() {
		if len(histogram(in.Images, []int{pixel})) > 1 {
			free = append(free, pixel)
		}
	}
	out := tuplesOut{Left: shape.Size()}
	for round := 1; round <= in.Rounds && len(free) > 1; round++ {
		var beam, found []tuple
		for _, pixel := range free {
			beam = append(beam, tuple{pixels: []int{pixel}})
		}
		for volume := float64(shape.Levels * shape.Levels); volume <= float64(in.MaxVolume); volume *= float64(shape.Levels) {
			grown := map[string]tuple{}
			for _, parent := range beam {
				for _, pixel := range free {
					pixels := slices.Sorted(slices.Values(append([]int{pixel}, parent.pixels...)))
					if _, seen := grown[fmt.Sprint(pixels)]; !seen && !slices.Contains(parent.pixels, pixel) {
						grown[fmt.Sprint(pixels)] = tuple{pixels: pixels, score: score(pixels)}
					}
				}
			}
			beam = best(slices.Collect(maps.Values(grown)), in.Beam)
			found = append(found, beam...)
		}
		found = best(found, in.Keep)
		for rank, t := range found {
			out.Tuples = append(out.Tuples,
				tupleRow{round, rank + 1, logs.float(t.score), len(t.pixels), formatPixels(t.pixels, shape.Width)})
		}
		free = slices.DeleteFunc(free, func(pixel int) bool { return slices.Contains(found[0].pixels, pixel) })
		out.Left -= len(found[0].pixels)
	}
	return out
}

// randomSample returns images whose pixels are blank, or noisy or exact copies of others, and a shuffle of them.
func randomSample(shape stages.Shape, seed uint64) (images, noise *stages.Images) {
	random, size := rand.New(rand.NewPCG(seed, 0)), shape.Size()
	pixels, mixed := make([]uint8, shape.Count*size), make([]uint8, shape.Count*size)
	for p := range size {
		model, change, ink := random.IntN(
			p+1), []float64{0, 0.02, 0.3, 0.3, 1, 1}[random.IntN(6)], []float64{0.05, 0.5, 1}[random.IntN(3)]
		for i := range shape.Count {
			pixels[i*size+p] = pixels[i*size+model]
			if random.Float64() < change {
				pixels[i*size+p] = 0
				if random.Float64() < ink {
					pixels[i*size+p] = uint8(random.IntN(shape.Levels))
				}
			}
		}
		for i, from := range random.Perm(shape.Count) {
			mixed[i*size+p] = pixels[from*size+p]
		}
	}
	return stages.NewImages(shape, pixels), stages.NewImages(shape, mixed)
}

func TestSearchEqualsPlainSearch(t *testing.T) {
	for name, most := range map[string]struct{ images, side, levels, size, beam int }{
		"ties among few images": {12, 4, 3, 16, 30},
		"large groups":          {1500, 2, 4, 4, 4},
		"several blocks":        {20, 14, 4, 3, 2},
		"wide and large":        {600, 9, 3, 2, 2},
		"many levels":           {700, 2, 256, 4, 3},
		"a bit of everything":   {200, 3, 9, 9, 5},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			// Counting down from the limit makes rapid, which favours small numbers, try large inputs often.
			upTo := func(least, most int, label string) int {
				n := rapid.IntRange(least, most).Draw(t, label)
				return []int{n, most + least - n}[rapid.IntRange(0, 1).Draw(t, "from the top")]
			}
			shape := stages.Shape{
				Count: upTo(0, most.images, "images"), Levels: upTo(2, most.levels, "levels"),
				Height: upTo(1, most.side, "height"), Width: upTo(1, most.side+1, "width"),
			}
			volume := int(math.Pow(float64(shape.Levels), float64(upTo(2, most.size, "size"))))
			in := tuplesIn{
				MaxVolume: volume + rapid.IntRange(0, 3).Draw(t, "spare volume"),
				Beam:      upTo(1, most.beam, "beam"),
				Keep:      upTo(1, 40, "keep"),
				Rounds:    rapid.IntRange(1, 4).Draw(t, "rounds"),
			}
			in.Images, in.Shuffled = randomSample(shape, rapid.Uint64().Draw(t, "seed"))
			threads, want := rapid.IntRange(1, 5).Draw(t, "threads"), plainSearch(in)
			kernel.OnEachPath(func(path kernel.Path) {
				got, err := findTuples(t.Context(), stages.NewWork(threads), in)
				if err != nil || got.Left != want.Left || !slices.Equal(got.Tuples, want.Tuples) {
					t.Fatalf("%v: got %v, %v\nwant %v", path, got, err, want)
				}
			})
		}))
	}
}

func TestPairsByCeilingEqualPlainPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := stages.Shape{Count: rapid.IntRange(2, 300).Draw(t, "images"), Height: 5, Width: 8, Levels: 2}
		images, noise := randomSample(shape, rapid.Uint64().Draw(t, "seed"))
		beam, rounds := rapid.IntRange(1, 4).Draw(t, "beam"), rapid.IntRange(1, 3).Draw(t, "rounds")
		in := searchOf(images, noise, 4, beam, 4, rounds)
		got, err := findTuples(t.Context(), stages.NewWork(2), in)
		if want := plainSearch(in); err != nil || !slices.Equal(got.Tuples, want.Tuples) {
			t.Fatalf("got %v, %v\nwant %v", got, err, want)
		}
	})
}

func TestPublishedSquareOnEveryPath(t *testing.T) {
	in := study(t, testimages.MNIST(t, "train"), 10, 8, 2)
	in.Keep, in.Rounds = 1, 9
	kernel.OnEachPath(func(path kernel.Path) {
		out, err := findTuples(t.Context(), stages.NewWork(2), in)
		if err != nil || len(out.Tuples) != 9 || out.Left != 0 {
			t.Fatalf("%v: got %v, %v; want nine rounds that use every pixel", path, out, err)
		}
		first, last := out.Tuples[0], out.Tuples[8]
		if math.Abs(first.Alignment-22011.411512) > 1e-5 || math.Abs(last.Alignment-4824.896083) > 1e-5 ||
			last.Pixels != "<4,1> <5,1> <6,1> <7,1>" {
			t.Errorf("%v: the first and last rounds found %v and %v", path, first, last)
		}
	})
}
