package tuples

import (
	"bytes"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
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
var smallTuples = stages.Rows[listedTuple]{{2, 1, "<1,2>"}, {1, 2, "<1,2> <1,3>"}, {1, 1, "<1,1> <1,3>"}}

func TestStates(t *testing.T) {
	out, err := listStates(t.Context(), stages.NewWork(2), statesIn{smallSample, smallTuples, 2})
	if err != nil {
		t.Fatal(err)
	}
	// In each round the second place is a tie, which the higher state wins.
	if want := []stateRow{{1, 1, 3, "0 0"}, {1, 2, 1, "11 1"}, {2, 1, 2, "4"}, {2, 2, 1, "6"}}; !slices.Equal(out.States, want) {
		t.Errorf("got %v, want %v", out.States, want)
	}
	if got, want := out.Images.ReadFloats(nil, 0, out.Images.Count), []float64{0, 3, 0, 11, 6, 1, 0, 4, 0, 11, 6, 1}; !slices.Equal(got, want) {
		t.Errorf("the means are %v, want %v", got, want)
	}
	if out.Images.Levels != 12 || out.Images.Label(2) != 2 || out.Images.Name(1) != "11 1" {
		t.Errorf("the means have %d levels, labels %v and names %q", out.Images.Levels, out.Images.Labels(), out.Images.Names())
	}
}

func TestStatesOfNothing(t *testing.T) {
	none := stages.NewImages(stages.Shape{Height: 1, Width: 3, Levels: 2}, []uint8{})
	for _, in := range []statesIn{{none, smallTuples, 20}, {smallSample, nil, 20}} {
		if out, err := listStates(t.Context(), stages.NewWork(1), in); err != nil || len(out.States) != 0 || out.Images.Count != 0 {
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
		in := statesIn{c.images, stages.Rows[listedTuple]{{1, 1, c.pixels}}, 20}
		_, ofStates := listStates(t.Context(), stages.NewWork(1), in)
		_, ofFigures := drawTuples(t.Context(), stages.NewWork(1), in)
		for _, err := range []error{ofStates, ofFigures} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%q: got %v, want %q", c.pixels, err, c.want)
			}
		}
	}
}

func TestFiguresShowTheTuples(t *testing.T) {
	out, err := drawTuples(t.Context(), stages.NewWork(2), statesIn{smallSample, smallTuples, 20})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, picture := range out.Figure.Pictures {
		names = append(names, picture.Name)
	}
	if want := []string{"partition", "rounds", "overlay-1", "states-1", "overlay-2", "states-2"}; !slices.Equal(names, want) {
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
	if out, err := drawTuples(t.Context(), stages.NewWork(1), statesIn{smallSample, nil, 20}); err != nil || len(out.Figure.Pictures) != 2 {
		t.Errorf("without tuples got %v, %v; want a bare partition and its key", out, err)
	}
	none := stages.NewImages(stages.Shape{Height: 1, Width: 3, Levels: 2}, []uint8{})
	if _, err := drawTuples(t.Context(), stages.NewWork(1), statesIn{none, smallTuples, 20}); err == nil || !strings.Contains(err.Error(), "no images") {
		t.Errorf("without images got %v", err)
	}
}
