package symmetry

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/testimages"
)

// bucketed returns the first count training images: on above 100 at two levels, and otherwise in equal buckets.
func bucketed(t testing.TB, dataset string, count, levels int) *stages.Images {
	load := testimages.MNIST
	if dataset == "fashion-mnist" {
		load = testimages.Fashion
	}
	pixels := slices.Clone(load(t, "train").ReadBytes(nil, 0, count))
	for i, pixel := range pixels {
		pixels[i] = uint8(int(pixel) * levels / 256)
		if levels == 2 && pixel > 100 {
			pixels[i] = 1
		}
	}
	return stages.NewImages(stages.Shape{Count: count, Height: 28, Width: 28, Levels: levels}, pixels)
}

func windows(images *stages.Images, height, width, stride int) *stages.Images {
	down, across := (images.Height-height)/stride+1, (images.Width-width)/stride+1
	return stages.NewView(stages.Windows{Base: images, Stride: stride, Down: down, Across: across}, height, width)
}

// patchesOf returns two-level patches of one shape from their pixels, written as digits.
func patchesOf(height, width int, digits string) *stages.Images {
	pixels := []uint8(strings.ReplaceAll(digits, " ", ""))
	for i := range pixels {
		pixels[i] -= '0'
	}
	return stages.NewImages(
		stages.Shape{Count: len(pixels) / (height * width), Height: height, Width: width, Levels: 2}, pixels)
}

func rank(t testing.TB, in symmetriesIn) (symmetriesOut, []string) {
	t.Helper()
	w := stages.NewWork(2)
	out, err := symmetries(t.Context(), w, in)
	if err != nil {
		t.Fatal(err)
	}
	return out, w.Notes()
}

func names(rows []symmetryRow) (names []string) {
	for _, row := range rows {
		names = append(names, row.Name)
	}
	return names
}

func TestThePublishedThreePixels(t *testing.T) {
	digits := bucketed(t, "mnist", 100, 2)
	var pixels []uint8
	for i := 1; i < 100; i++ {
		pixels = append(pixels, uint8(digits.At(i, 13, 12)), uint8(digits.At(i, 14, 12)), uint8(digits.At(i, 15, 12)))
	}
	patches := stages.NewImages(stages.Shape{Count: 99, Height: 3, Width: 1, Levels: 2}, pixels)

	counted, err := patterns(t.Context(), stages.NewWork(1), patternsIn{Images: patches, Unseen: true})
	var table []string
	for _, row := range counted.Patterns {
		table = append(table, fmt.Sprint(row.Pattern, ":", row.Count))
	}
	if got := strings.Join(table, " "); err != nil || got != "000:42 111:18 011:12 110:12 100:8 001:6 101:1 010:0" ||
		counted.Distinct != 7 {
		t.Errorf("got %s, %d distinct, %v", got, counted.Distinct, err)
	}
	if got := counted.Images.ReadBytes(nil, 2, 3); !slices.Equal(got, []uint8{0, 1, 1}) ||
		counted.Patterns[0].Share != 42.0/99 {
		t.Errorf("the third image is %v, and the first share %v", got, counted.Patterns[0].Share)
	}

	out, _ := rank(t, symmetriesIn{Images: patches, Keep: 20, Seed: 1})
	want := []symmetryRow{
		{1, "1 2 3", 0, "identity"}, {2, "3 2 1", 0.002088950, "flip up-down"}, {3, "1 3 2", 0.140543774, ""},
		{4, "2 3 1", 0.151689260, ""}, {5, "3 1 2", 0.151689260, ""}, {6, "2 1 3", 0.160745795, ""},
	}
	for i := range out.Symmetries {
		out.Symmetries[i].Divergence = math.Round(out.Symmetries[i].Divergence*1e9) / 1e9
	}
	if !slices.Equal(out.Symmetries, want) {
		t.Errorf("got %v", out.Symmetries)
	}
}

// The rankings in testdata come from scoring every permutation in full with NumPy.
func TestRankingsAgreeWithNumPy(t *testing.T) {
	file, err := os.Open("testdata/rankings.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	samples := map[[4]string][][]string{}
	for _, record := range records[1:] {
		samples[[4]string(record)] = append(samples[[4]string(record)], record[4:])
	}
	for sample, want := range samples {
		t.Run(strings.Join(sample[:], " "), func(t *testing.T) {
			number := func(i int) int { n, _ := strconv.Atoi(sample[i]); return n }
			out, _ := rank(
				t,
				symmetriesIn{
					Images: windows(bucketed(t, sample[0], number(1), 2), number(2), number(3), 1),
					Keep:   len(want),
				},
			)
			for i, row := range want {
				divergence, _ := strconv.ParseFloat(row[1], 64)
				if got := out.Symmetries[i]; got.Permutation != row[0] || math.Abs(got.Divergence-divergence) > 1e-12 {
					t.Errorf("got %v, want %v", got, row)
				}
			}
		})
	}
}

func TestScreeningIsExactOnRealPatchesOfManyLevels(t *testing.T) {
	for _, levels := range []int{3, 16} {
		wantSameRanking(t, scorerOf(t, windows(bucketed(t, "mnist", 12, levels), 1, 7, 1)), everyOrder(7), 10)
	}
}

func TestScreeningByFewerLevelsIsExact(t *testing.T) {
	for _, levels := range []int{5, 8, 40} {
		s := scorerOf(t, windows(bucketed(t, "fashion-mnist", 25, levels), 2, 3, 1))
		scorers, err := coarserFirst(t.Context(), stages.NewWork(2), s)
		if err != nil || len(scorers) < 2 {
			t.Fatalf("%d levels give %d scorers, and %v", levels, len(scorers), err)
		}
		for _, o := range motionsAndRandom(s.outline, 5, 1) {
			if bound, whole := scorers[0].score(o, unlimited), s.score(o, unlimited); bound > whole {
				t.Errorf("%v has %d at %d levels, and more, %d, at fewer", o, whole, levels, bound)
			}
		}
		for _, keep := range []int{1, 6, 40} {
			wantSameRanking(t, s, everyOrder(6), keep)
		}
	}
}

func TestSmallWindowsAreCountedAsOthersAre(t *testing.T) {
	for _, c := range []struct{ height, width, levels int }{{3, 3, 2}, {1, 8, 2}, {5, 1, 3}, {2, 4, 4}, {1, 1, 200}} {
		images := windows(bucketed(t, "fashion-mnist", 21, c.levels), c.height, c.width, 1)
		s, want := scorerOf(t, images), plainCounts(images)
		if !suitsSmallCounter(s.layout, sampleOf(images).places, images.Count) || s.patterns() != len(want) {
			t.Fatalf("%v: not small, or %d patterns for %d", c, s.patterns(), len(want))
		}
		pixels := make([]uint8, images.Size())
		for pattern := range s.patterns() {
			s.unpack(pixels, s.key(pattern))
			if s.count(pattern) != want[string(pixels)] {
				t.Fatalf("%v: %v occurs %d times, want %d", c, pixels, s.count(pattern), want[string(pixels)])
			}
		}
	}
}

func TestTheSquaresSymmetriesLeadAtMoreLevelsAndInLargerPatches(t *testing.T) {
	for _, c := range []struct{ side, levels, tried int }{{3, 3, 362880}, {5, 2, 48}} {
		out, notes := rank(t,
			symmetriesIn{Images: windows(bucketed(t, "mnist", 1000, c.levels), c.side, c.side, 1), Keep: 9})
		if got := names(out.Symmetries); slices.Index(got, "") != 8 || out.Tried != c.tried || len(notes) > 0 {
			t.Errorf("%+v: got %q of %d, with the notes %q", c, got, out.Tried, notes)
		}
	}
}

func TestNothingIsRankedWhereNoiseSwampsTheDifferences(t *testing.T) {
	in := symmetriesIn{Images: windows(bucketed(t, "mnist", 500, 2), 10, 10, 6), Keep: 20}
	out, notes := rank(t, in)
	if len(out.Symmetries) > 0 || out.Noise < 0.7 || len(notes) != 1 ||
		!strings.Contains(notes[0], "nothing is ranked") {
		t.Errorf("got %v at a noise of %v, with the notes %q", out.Symmetries, out.Noise, notes)
	}
	in.DespiteNoise = true
	out, _ = rank(t, in)
	if len(out.Symmetries) != 20 {
		t.Errorf("got %v", out.Symmetries)
	}
}

func TestNoiseIsTheDivergenceBetweenHalvesOfWholeImages(t *testing.T) {
	const count, seed = 40, 5
	images := bucketed(t, "mnist", count, 2)
	var pixels [2][]uint8
	for i, half := range halves(count, seed) {
		pixels[half] = append(pixels[half], images.ReadBytes(nil, i, i+1)...)
	}
	countsOf := func(half int) map[string]int {
		return plainCounts(
			windows(stages.NewImages(stages.Shape{Count: count / 2, Height: 28, Width: 28}, pixels[half]), 2, 2, 1))
	}
	in := symmetriesIn{Images: windows(images, 2, 2, 1), Keep: 1, Seed: seed}
	out, _ := rank(t, in)
	if want := plainDivergence(countsOf(0), countsOf(1)); math.Abs(out.Noise-want) > 1e-12 {
		t.Errorf("got %v, want %v", out.Noise, want)
	}
	in.Seed++
	if other, _ := rank(t, in); other.Noise == out.Noise {
		t.Error("another seed gives the same halves")
	}
}

func TestOutputsDoNotDependOnTheThreads(t *testing.T) {
	images := windows(bucketed(t, "mnist", 400, 3), 2, 4, 1)
	results := func(threads int) []any {
		ranked, err := symmetries(t.Context(), stages.NewWork(threads), symmetriesIn{Images: images, Keep: 30})
		counted, other := patterns(t.Context(), stages.NewWork(threads), patternsIn{Images: images})
		if err != nil || other != nil {
			t.Fatal(err, other)
		}
		return []any{ranked, counted}
	}
	if !reflect.DeepEqual(results(1), results(5)) {
		t.Error("one thread and five differ")
	}
}

func TestCandidatesMayBeListedOrCounted(t *testing.T) {
	images := windows(bucketed(t, "mnist", 100, 2), 2, 2, 1)
	for _, c := range []struct {
		candidates any
		want       []string
	}{
		{[]any{"2 1 3 4", []any{4, 3, 2.0, 1}, "rotate 180", "identity"}, []string{"identity", "rotate 180", ""}},
		{[]any{3, 1, 4, 2}, []string{"rotate 90"}},
		{"transpose", []string{"transpose"}},
	} {
		out, _ := rank(t, symmetriesIn{Images: images, Keep: 20, Candidates: c.candidates})
		if !slices.Equal(names(out.Symmetries), c.want) {
			t.Errorf("%v: got %v", c.candidates, out.Symmetries)
		}
	}
	if out, _ := rank(t, symmetriesIn{Images: images, Keep: 20, Candidates: 0}); out.Tried != 8 ||
		slices.Contains(names(out.Symmetries), "") {
		t.Errorf("got %v", out.Symmetries)
	}
}

func TestPermuteMovesPixelsAndKeepsLabels(t *testing.T) {
	images := stages.NewImages(stages.Shape{Count: 1, Height: 2, Width: 2, Levels: 256},
		[]float64{1, 2, 3, 4.5}).WithLabels(
		stages.Labels{Codes: []int32{7}},
		nil,
	)
	for written, want := range map[string][]float64{
		"2 3 4 1": {2, 3, 4.5, 1}, "rotate 90": {3, 1, 4.5, 2}, "rotate 270": {2, 4.5, 1, 3}, "flip up-down": {3, 4.5, 1, 2},
		"flip left-right": {2, 1, 4.5, 3}, "transpose": {1, 3, 2, 4.5}, "anti-transpose": {4.5, 2, 3, 1},
	} {
		out, err := permute(t.Context(), stages.NewWork(1), permuteIn{images, written})
		if err != nil || !slices.Equal(out.Images.ReadFloats(nil, 0, 1), want) || out.Images.Label(0) != 7 {
			t.Errorf("%s: got %+v, %v", written, out.Images, err)
		}
	}
	out, err := permute(t.Context(), stages.NewWork(1),
		permuteIn{windows(patchesOf(1, 3, "011"), 1, 2, 1), []any{2, 1}})
	if err != nil || !slices.Equal(out.Images.ReadBytes(nil, 0, 2), []uint8{1, 0, 1, 1}) {
		t.Errorf("got %+v, %v", out.Images, err)
	}
}

func TestDegenerateSamples(t *testing.T) {
	for name, c := range map[string]struct {
		images *stages.Images
		ranked int
	}{
		"one patch":      {patchesOf(2, 2, "0110"), 0},
		"one pixel":      {patchesOf(1, 1, strings.Repeat("01", 200)), 1},
		"blank":          {patchesOf(2, 4, strings.Repeat("0", 80)), 20},
		"a single image": {windows(bucketed(t, "mnist", 1, 2), 1, 3, 1), 6},
	} {
		out, _ := rank(t, symmetriesIn{Images: c.images, Keep: 20})
		if len(out.Symmetries) != c.ranked || !(out.Noise >= 0) ||
			c.ranked > 0 && out.Symmetries[0].Name != "identity" {
			t.Errorf("%s: got %v at a noise of %v", name, out.Symmetries, out.Noise)
		}
		if _, err := patterns(t.Context(), stages.NewWork(1), patternsIn{Images: c.images}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	empty := patchesOf(1, 2, "")
	if out, err := patterns(t.Context(), stages.NewWork(1), patternsIn{Images: empty}); err != nil ||
		len(out.Patterns) > 0 {
		t.Errorf("got %v, %v", out.Patterns, err)
	}
	if out, err := permute(t.Context(), stages.NewWork(1), permuteIn{empty, "2 1"}); err != nil ||
		out.Images.Count > 0 {
		t.Errorf("got %v, %v", out.Images, err)
	}
}

func second[T any](_ T, err error) error { return err }

func TestBadInputGetsASentence(t *testing.T) {
	ctx, w, row := t.Context(), stages.NewWork(1), patchesOf(1, 3, "011 110")
	grey := stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: 1, Levels: 256}, []uint8{9})
	floats := stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: 1, Levels: 2}, []float64{0.5})
	for _, c := range []struct {
		err  error
		want string
	}{
		{second(patterns(ctx, w, patternsIn{Images: grey})), "never bucketed"},
		{second(symmetries(ctx, w, symmetriesIn{Images: floats})), "never bucketed"},
		{second(shifts(ctx, w, shiftsIn{Images: grey})), "never bucketed"},
		{second(symmetries(ctx, w, symmetriesIn{Images: patchesOf(1, 1, "")})), "there are no images"},
		{second(shifts(ctx, w, shiftsIn{Images: patchesOf(1, 1, "")})), "there are no images"},
		{second(patterns(ctx, w, patternsIn{Images: patchesOf(5, 5, ""), Unseen: true})), "25 pixels of 2 levels have more"},
		{second(shifts(ctx, w, shiftsIn{Images: row, Height: 2, Width: 2})), "a patch of 2×2 does not fit in images of 1×3"},
		{second(shifts(ctx, w, shiftsIn{Images: row, Height: 1, Width: 2, Left: new(3)})), "left can be at most 2"},
		{second(permute(ctx, w, permuteIn{row, "2 1"})), "has 2 pixels, but patches of 1×3 have 3"},
		{second(permute(ctx, w, permuteIn{row, "transpose"})), "needs square patches"},
		{second(symmetries(ctx, w, symmetriesIn{Images: row, Candidates: 2e9})), "the candidates would need"},
		{permuteIn{Order: []any{0, 1}}.Check(), "from 1 to 2, and not 0"},
		{permuteIn{Order: []any{1.5, 2}}.Check(), "and not 1.5"},
		{permuteIn{Order: "1 1"}.Check(), "has 1 twice"},
		{permuteIn{Order: []any{}}.Check(), "cannot be empty"},
		{permuteIn{Order: "rotate180"}.Check(), `did you mean "rotate 180"?`},
		{symmetriesIn{Candidates: -1}.Check(), "must be whole"},
		{symmetriesIn{Candidates: []any{}}.Check(), "the list is empty"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
}

func TestRankingStopsWhenInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := rankAll(ctx, stages.NewWork(2), scorerOf(t, patchesOf(2, 4, "0110 0001")), 5)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSymmetries(b *testing.B) {
	for _, dataset := range []string{"mnist", "fashion-mnist"} {
		for _, c := range []struct{ side, levels int }{{3, 2}, {3, 3}, {3, 4}, {3, 8}, {4, 2}, {5, 2}, {7, 2}, {10, 2}} {
			b.Run(fmt.Sprintf("%s/side=%d/levels=%d", dataset, c.side, c.levels), func(b *testing.B) {
				in := symmetriesIn{Images: windows(bucketed(b, dataset, 10000, c.levels), c.side, c.side, 1), Keep: 20}
				for b.Loop() {
					out, _ := rank(b, in)
					b.ReportMetric(out.Noise, "noise")
					b.ReportMetric(out.Contrast, "contrast")
				}
			})
		}
	}
}
