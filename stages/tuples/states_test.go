package tuples

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
	"github.com/xp/xp/stages/stagetest"
)

// Five images of 1×3, in 12 levels.
var smallSample = stages.NewImages(stages.Shape{Count: 5, Height: 1, Width: 3, Levels: 12}, []uint8{
	0, 1, 0,
	2, 0, 1,
	0, 4, 0,
	11, 6, 1,
	0, 4, 0,
})

// Out of order, as a rows stage might leave them.
var smallTuples = listing([]any{2, 1, "<1,2>"}, []any{1, 2, "<1,2> <1,3>"}, []any{1, 1, "<1,1> <1,3>"})

func listing(rows ...[]any) *stages.Table {
	return stages.NewTable([]string{"round", "rank", "pixels"}, rows)
}

func TestStates(t *testing.T) {
	out, err := listStates(t.Context(), stages.NewWork(2), statesIn{Images: smallSample, Tuples: smallTuples, Top: 2})
	if err != nil {
		t.Fatal(err)
	}
	// In each round the second place is a tie, which the higher state wins.
	want := [][]any{{1, 1, 3, "0 0"}, {1, 2, 1, "11 1"}, {2, 1, 2, "4"}, {2, 2, 1, "6"}}
	if got := out.States.Table().PickColumns([]int{0, 1, 2, 3}).AllRows(); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
	means := []float64{0, 3, 0, 11, 6, 1, 0, 4, 0, 11, 6, 1}
	if got := out.Images.ReadFloats(nil, 0, out.Images.Count); !slices.Equal(got, means) {
		t.Errorf("the means are %v, want %v", got, means)
	}
	if out.Images.Levels != 12 || out.Images.Label(2) != 2 || out.Images.Name(1) != "11 1" {
		t.Errorf("the means have %d levels, labels %v and names %q", out.Images.Levels, out.Images.Labels(),
			out.Images.Names())
	}
}

func TestStatesOfNothing(t *testing.T) {
	none := stages.NewImages(stages.Shape{Height: 1, Width: 3, Levels: 2}, []uint8{})
	for _, in := range []statesIn{{Images: none, Tuples: smallTuples, Top: 20}, {Images: smallSample, Tuples: listing(), Top: 20}} {
		if out, err := listStates(t.Context(), stages.NewWork(1), in); err != nil || len(out.States) != 0 ||
			out.Images.Count != 0 {
			t.Errorf("got %v, %v; want no states", out, err)
		}
	}
}

func TestStatesAndFiguresRefuse(t *testing.T) {
	floats := stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: 3, Levels: 2}, []float64{0, 0.5, 1})
	for _, c := range []struct {
		images       *stages.Images
		pixels, want string
	}{
		{floats, "<1,1>", "holds floats"},
		{smallSample, "<2,1>", "<2,1> is outside images of 1×3"},
		{smallSample, "<1,0>", "<1,0> is outside"},
		{smallSample, "1,1", "not a list of pixels"},
		{smallSample, "<1,1><1,2>", "not a list of pixels"},
		{smallSample, "", "has no pixels"},
	} {
		in := figuresIn{c.images, listing([]any{1, 1, c.pixels}), 20}
		_, ofStates := listStates(t.Context(), stages.NewWork(1),
			statesIn{Images: in.Images, Tuples: in.Tuples, Top: 20})
		_, ofFigures := drawTuples(t.Context(), stages.NewWork(1), in)
		for _, err := range []error{ofStates, ofFigures} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%q: got %v, want %q", c.pixels, err, c.want)
			}
		}
	}
}

func TestFiguresShowTheTuples(t *testing.T) {
	out, err := drawTuples(t.Context(), stages.NewWork(2), figuresIn{smallSample, smallTuples, 20})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, picture := range out.Figure.Pictures {
		names = append(names, picture.Name)
	}
	want := []string{"partition", "rounds", "overlay-1", "states-1", "overlay-2", "states-2"}
	if !slices.Equal(names, want) {
		t.Fatalf("the pictures are %q, want %q", names, want)
	}
	for i, want := range map[int][3]color.RGBA{
		0: {draw.Distinct(0), draw.Distinct(1), draw.Distinct(0)},
		2: {draw.White, draw.Shade(3.0 / 11), draw.White},
	} {
		picture, err := png.Decode(bytes.NewReader(out.Figure.Pictures[i].PNG))
		if err != nil {
			t.Fatal(err)
		}
		size := picture.Bounds().Size()
		for column := range want {
			if got := color.RGBAModel.Convert(picture.At(size.X*(2*column+1)/6, size.Y/2)); got != want[column] {
				t.Errorf("%s: column %d is %v, want %v", names[i], column+1, got, want[column])
			}
		}
	}
}

func TestFiguresOfNothing(t *testing.T) {
	if out, err := drawTuples(t.Context(), stages.NewWork(1), figuresIn{smallSample, listing(), 20}); err != nil ||
		len(out.Figure.Pictures) != 2 {
		t.Errorf("without tuples got %v, %v; want a bare partition and its key", out, err)
	}
	none := stages.NewImages(stages.Shape{Height: 1, Width: 3, Levels: 2}, []uint8{})
	if _, err := drawTuples(t.Context(), stages.NewWork(1), figuresIn{none, smallTuples, 20}); err == nil ||
		!strings.Contains(err.Error(), "no images") {
		t.Errorf("without images got %v", err)
	}
}

func TestARoundThatScoresNothingIsNotDrawn(t *testing.T) {
	found := stages.Rows[tupleRow]{{1, 1, 2.5, 2, "<1,1> <1,3>"}, {2, 1, 0, 1, "<1,2>"}}.Table()
	pictures := stagetest.Run(t, drawTuples, figuresIn{smallSample, found, 20}).Figure.Pictures
	alone := stagetest.Run(t, drawTuples, figuresIn{smallSample, found.PickRows([]int{0}), 20}).Figure.Pictures
	if !slices.EqualFunc(pictures, alone, func(a, b stages.Picture) bool { return bytes.Equal(a.PNG, b.PNG) }) {
		t.Error("the second round shows in the pictures")
	}
}

func TestAlignmentOfStates(t *testing.T) {
	// Two equal pixels: the counts are 4, 0, 0 and 4, and would all be 2 if the pixels were independent.
	twins := stages.NewImages(stages.Shape{Count: 8, Height: 1, Width: 2, Levels: 2},
		slices.Repeat([]uint8{0, 0, 1, 1}, 4))
	out := stagetest.Run(t, listStates, statesIn{Images: twins, Tuples: listing([]any{1, 1, "<1,1> <1,2>"}), Top: 1})
	if got, want := *out.States[0].Alignment, 2*math.Log(24)-4*math.Log(2); math.Abs(got-want) > 1e-12 {
		t.Errorf("the alignment is %v, want %v", got, want)
	}

	// The search's score is the difference of two alignments, each of which is summed over the whole volume here.
	images, noise := randomSample(stages.Shape{Count: 500, Height: 3, Width: 3, Levels: 3}, 2)
	found := stagetest.Run(t, findTuples, searchOf(images, noise, 81, 5, 1, 1)).Tuples
	alignment := func(images *stages.Images, shuffled stages.Value) float64 {
		return *stagetest.Run(t, listStates, statesIn{Images: images, Shuffled: shuffled, Tuples: found.Table(), Top: 1}).States[0].Alignment
	}
	for _, got := range []float64{alignment(images, noise), alignment(images, nil) - alignment(noise, nil)} {
		if math.Abs(got-found[0].Alignment) > 1e-7 {
			t.Errorf("got %v, but the search scored %v", got, found[0].Alignment)
		}
	}
}
