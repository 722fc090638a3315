package builtin_test

import (
	"bytes"
	"image/png"
	"math"
	"reflect"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/categorize"
	"github.com/xp/xp/stages/data"
	"github.com/xp/xp/stages/density"
	"github.com/xp/xp/stages/draw"
	"github.com/xp/xp/stages/figures"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/testimages"
	"github.com/xp/xp/stages/stagetest"
	"github.com/xp/xp/stages/symmetry"
	"github.com/xp/xp/stages/tuples"
)

func call(t *testing.T, kind *stages.Kind, arguments settings) map[string]stages.Value {
	t.Helper()
	values, err := stagetest.Call(t, kind, arguments)
	stagetest.Must(t, err)
	return values
}

// digits returns so many MNIST digits, dark on white, so that a pixel outside a shape would matter if it were read.
func digits(t *testing.T, count int) *stages.Images {
	some := stagetest.Prepare(t, data.Select, testimages.MNIST(t, "test"), settings{"take": count, "every": 1})
	return stagetest.Prepare(t, data.Invert, some, settings{})
}

func crosses(t *testing.T, images *stages.Images) *stages.Images {
	return stagetest.Prepare(t, data.Ngrams, images,
		settings{"height": 3, "width": 3, "stride": 1, "shape": []any{"cross"}})
}

// inARow returns the pixels of each region's shape, as a plain image one pixel high.
func inARow(regions *stages.Images) *stages.Images {
	inside := regions.Mask().Pixels(regions.Size())
	shape := stages.Shape{Count: regions.Count, Height: 1, Width: len(inside), Levels: regions.Levels}
	var floats []float64
	var levels []uint8
	for i := range regions.Count {
		for _, value := range slice.Pick(regions.ReadFloats(nil, i, i+1), inside) {
			floats = append(floats, value)
			levels = append(levels, uint8(value))
		}
	}
	if regions.IsFloat() {
		return stages.NewImages(shape, floats)
	}
	return stages.NewImages(shape, levels)
}

func column(t *testing.T, table stages.Value, name string) (cells []any) {
	for i := range table.(*stages.Table).Len() {
		cells = append(cells, table.(*stages.Table).Row(i)[name])
	}
	if len(cells) == 0 || cells[0] == nil {
		t.Fatalf("the column %s is empty", name)
	}
	return cells
}

// Each study must find in shaped regions just what it finds in their pixels alone.
func TestPixelsOutsideAShapeAreNoVariables(t *testing.T) {
	grey := crosses(t, digits(t, 30))
	binary := stagetest.Prepare(t, data.Bucket, grey, settings{"levels": 2})
	noise := stagetest.Prepare(t, data.Shuffle, binary, settings{"seed": 1})
	findings := func(grey, binary, noise *stages.Images) settings {
		search := call(t, tuples.Tuples,
			settings{"images": binary, "shuffled": noise, "max_volume": 8, "beam": 3, "keep": 3, "rounds": 1})
		counted := call(t, symmetry.Patterns, settings{"images": binary, "unseen": true})
		ranked := call(t, symmetry.Symmetries, settings{"images": binary, "keep": 120})
		learned := call(t, categorize.Categorize, settings{"images": grey, "threshold": 0.8})
		fitted := call(t, density.Density,
			settings{"images": grey, "prior": "normal", "method": "fast", "samples": 1, "snapshots": 1})
		return settings{
			"alignments": column(t, search["tuples"], "alignment"), "left": search["left"],
			"patterns": column(t, counted["patterns"], "pattern"), "counts": column(t, counted["patterns"], "count"),
			"permutations": column(t, ranked["symmetries"],
				"permutation"), "divergences": column(t, ranked["symmetries"], "divergence"),
			"members": column(t, learned["categories"], "members"), "likelihood": fitted["log_likelihood"],
		}
	}
	want := findings(inARow(grey), inARow(binary), inARow(noise))
	for name, got := range findings(grey, binary, noise) {
		if !reflect.DeepEqual(got, want[name]) {
			t.Errorf("%s: got %v, want %v", name, got, want[name])
		}
	}
}

func TestTheSymmetriesOfAShapeAreNamed(t *testing.T) {
	binary := stagetest.Prepare(t, data.Bucket, crosses(t, digits(t, 300)), settings{"levels": 2})
	ranked := call(t, symmetry.Symmetries, settings{"images": binary, "keep": 2})["symmetries"].(*stages.Table)
	if second := ranked.Row(1); second["name"] != "rotate 180" || second["permutation"] != "5 4 3 2 1" {
		t.Errorf("after the identity comes %v, want the half turn", second)
	}
	turned := stagetest.Prepare(t, symmetry.Permute, binary, settings{"order": "transpose"})
	for i := range 1000 {
		if turned.At(i, 0, 1) != binary.At(i, 1, 0) || turned.At(i, 0, 0) != 0 {
			t.Fatalf("window %d is not transposed within its shape", i)
		}
	}
}

func TestShapedPrototypesMatchShapedWindows(t *testing.T) {
	image := digits(t, 1)
	windows := crosses(t, image)
	prototypes := call(t, categorize.Categorize, settings{"images": windows, "threshold": 0.8})["prototypes"].(*stages.Images)
	encode := func(images, prototypes *stages.Images) *stages.Array {
		return call(t, categorize.Encode, settings{"images": images, "prototypes": prototypes, "grid": 1})["features"].(*stages.Array)
	}
	oneByOne := encode(inARow(windows), inARow(prototypes))
	for k, got := range encode(image, prototypes).Singles {
		wins := 0.0
		for i := range oneByOne.Rows {
			wins += math.Ceil(oneByOne.At(i, k))
		}
		if got != float32(math.Log1p(wins)) {
			t.Errorf("prototype %d has the feature %v, and wins %v windows", k, got, wins)
		}
	}
}

func TestSheetsShowPixelsOutsideAShapeAsAbsent(t *testing.T) {
	windows := crosses(t, digits(t, 30))
	fitted := call(t, density.Density,
		settings{"images": windows, "prior": "normal", "method": "fast", "samples": 1, "snapshots": 1})
	for _, value := range []stages.Value{windows, fitted["encoder"]} {
		figure := call(t, figures.Sheet, settings{"images": value, "take": 2, "scale": 1})["figure"].(*stages.Figure)
		page, err := png.Decode(bytes.NewReader(figure.Pictures[0].PNG))
		stagetest.Must(t, err)
		absent := 0
		for y := range page.Bounds().Dy() {
			for x := range page.Bounds().Dx() {
				if page.At(x, y) == draw.Absent {
					absent++
				}
			}
		}
		if absent != 2*4 {
			t.Errorf("the %s has %d absent pixels, want the corners of two crosses", value.Type().Name, absent)
		}
	}
}
