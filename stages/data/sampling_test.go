package data

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/random"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/stagetest"
)

func windowIn(t *rapid.T, images *stages.Images) (height, width int) {
	height = rapid.IntRange(1, images.Height).Draw(t, "window's height")
	width = rapid.IntRange(1, images.Width).Draw(t, "window's width")
	return height, width
}

func TestRegions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyImages(t)
		seed := rapid.IntRange(0, 1e18).Draw(t, "seed")
		each := rapid.IntRange(1, 40).Draw(t, "per_image")
		height, width := windowIn(t, images)
		rows, columns := random.NewCombined(seed), random.NewCombined(seed+1234567)
		var tops, lefts []int
		for range images.Count * each {
			tops, lefts = append(tops, rows.Next()%(images.Height-height+1)), append(
				lefts,
				columns.Next()%(images.Width-width+1),
			)
		}
		got := run(t, regions, regionsIn{images, height, width, seed, each, nil})
		expect(t, got, shapeOf(images, len(tops), height, width),
			func(i, y, x int) float64 { return images.At(i/each, tops[i]+y, lefts[i]+x) })
		expectLabels(t, got, images, func(i int) int { return i / each })
	})
}

func TestNgrams(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images, stride := anyImages(t), rapid.IntRange(1, 3).Draw(t, "stride")
		height, width := windowIn(t, images)
		margin := 0
		if height+stride <= images.Height && width+stride <= images.Width {
			margin = stride * rapid.IntRange(0, 1).Draw(t, "skip_last")
		}
		var places [][3]int
		for i := range images.Count {
			for top := 0; top+height+margin <= images.Height; top += stride {
				for left := 0; left+width+margin <= images.Width; left += stride {
					places = append(places, [3]int{i, top, left})
				}
			}
		}
		got := run(t, ngrams, ngramsIn{images, height, width, stride, margin > 0, nil})
		expect(t, got, shapeOf(images, len(places), height, width),
			func(i, y, x int) float64 { return images.At(places[i][0], places[i][1]+y, places[i][2]+x) })
		expectLabels(t, got, images, func(i int) int { return places[i][0] })
	})
}

func TestCrop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyImages(t)
		height, width := windowIn(t, images)
		top := rapid.IntRange(0, images.Height-height).Draw(t, "top")
		left := rapid.IntRange(0, images.Width-width).Draw(t, "left")
		got := run(t, crop, cropIn{images, top + 1, left + 1, &height, &width, nil})
		expect(t, got, shapeOf(images, images.Count, height, width),
			func(i, y, x int) float64 { return images.At(i, top+y, left+x) })
		expectLabels(t, got, images, same)
	})
}

func TestShuffle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images, seed := anyImages(t), rapid.IntRange(0, 1<<31-2).Draw(t, "seed")
		stream, draw := random.NewAdditive(seed), []uint32{0}
		orders := make([][]int, 1+images.Size())
		for k := range orders {
			order := slice.UpTo(images.Count)
			for i := len(order) - 1; i > 0; i-- {
				stream.Fill(draw)
				j := int(draw[0]) % (i + 1)
				order[i], order[j] = order[j], order[i]
			}
			orders[k] = order
		}
		got := stagetest.Run(t, shuffle, shuffleIn{Images: images, Seed: seed}).Images
		expect(t, got, images.Shape,
			func(i, y, x int) float64 { return images.At(orders[1+y*images.Width+x][i], y, x) })
		expectLabels(t, got, images, func(i int) int { return orders[0][i] })
	})
}

func sortKeys(keys ...func(stages.ImageRow) any) (exprs []stages.Expr[stages.ImageRow, any]) {
	for _, key := range keys {
		exprs = append(exprs, stages.Func(key))
	}
	return exprs
}

func TestSortingBySeveralKeys(t *testing.T) {
	images := stages.NewImages(stages.Shape{Count: 5, Height: 1, Width: 1, Levels: 5}, []uint8{0, 1, 2, 3, 4})
	keys := sortKeys(func(image stages.ImageRow) any { return image.Index % 2 },
		func(image stages.ImageRow) any { return -image.Index })
	got := run(t, selectImages, selectIn{Images: images, Every: 1, SortBy: keys}).ReadBytes(nil, 0, 5)
	if want := []uint8{4, 2, 0, 3, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSelect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyImages(t)
		in := selectIn{
			Images: images,
			Skip:   rapid.IntRange(0, 5).Draw(t, "skip"),
			Every:  rapid.IntRange(1, 4).Draw(t, "every"),
		}
		kept := slice.UpTo(images.Count)
		if rapid.Bool().Draw(t, "where") {
			in.Where = stages.Func(func(image stages.ImageRow) bool { return image.Index%3 != 1 && image.Label != 3 })
			kept = slices.DeleteFunc(kept, func(i int) bool { return i%3 == 1 || images.Label(i) == 3 })
		}
		if rapid.Bool().Draw(t, "sort_by") {
			in.SortBy = sortKeys(func(image stages.ImageRow) any { corner, _ := image.Pixel(1, 1); return corner })
			slices.SortStableFunc(kept,
				func(a, b int) int { return stages.CompareCells(images.At(a, 0, 0), images.At(b, 0, 0)) })
		}
		in.Take = rapid.Ptr(rapid.IntRange(0, 50), true).Draw(t, "take")
		var want []int
		for i := in.Skip; i < len(kept) && (in.Take == nil || len(want) < *in.Take); i += in.Every {
			want = append(want, kept[i])
		}
		for _, in := range []selectIn{in, {Images: images, Indices: append([]int{}, want...)}} {
			got := run(t, selectImages, in)
			expect(t, got, shapeOf(images, len(want), images.Height, images.Width),
				func(i, y, x int) float64 { return images.At(want[i], y, x) })
			expectLabels(t, got, images, func(i int) int { return want[i] })
		}
	})
}

func TestRandomSelectionsAreEvenOrderedAndNested(t *testing.T) {
	const count, seeds = 20, 2000
	pixels := make([]uint8, count)
	for i := range pixels {
		pixels[i] = uint8(i)
	}
	images := stages.NewImages(stages.Shape{Count: count, Height: 1, Width: 1, Levels: 256}, pixels)
	choose := func(take, seed int) []uint8 {
		return run(t, selectImages, selectIn{Images: images, Every: 1, Take: &take, Seed: &seed}).ReadBytes(
			nil,
			0,
			take,
		)
	}
	var chosen [count]int
	for seed := range seeds {
		few, more := choose(5, seed), choose(12, seed)
		for k, i := range few {
			if chosen[i]++; k > 0 && few[k-1] >= i || !slices.Contains(more, i) {
				t.Fatalf("seed %d chooses %v and %v", seed, few, more)
			}
		}
	}
	if slices.Min(chosen[:]) < 420 || slices.Max(chosen[:]) > 580 { // four standard deviations round 500
		t.Errorf("the images were chosen %v times", chosen)
	}
}

func TestSortingManyImages(t *testing.T) {
	const count = 45000
	labels := stages.Labels{Codes: make([]int32, count)}
	for i := range labels.Codes {
		labels.Codes[i] = int32(i)
	}
	images := stages.NewImages(stages.Shape{Count: count, Height: 1, Width: 1, Levels: 2},
		make([]uint8, count)).WithLabels(
		labels,
		nil,
	)
	key := func(i int) any { return []any{i * 7919 % 1000, float64(i%77) / 3, "text", nil}[i%4] }
	want := slice.UpTo(count)
	slices.SortStableFunc(want, func(a, b int) int { return stages.CompareCells(key(a), key(b)) })
	for _, take := range []int{0, 1, 300, 10000, count} {
		got := run(
			t,
			selectImages,
			selectIn{
				Images: images,
				Every:  1,
				Take:   &take,
				SortBy: sortKeys(func(image stages.ImageRow) any { return key(image.Index) }),
			},
		)
		if got.Count != take {
			t.Fatalf("took %d of %d", got.Count, take)
		}
		expectLabels(t, got, images, func(i int) int { return want[i] })
	}
}
