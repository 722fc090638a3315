package data

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
	"github.com/xp/xp/stages/stagetest"
)

func TestNamedShapes(t *testing.T) {
	for _, c := range []struct{ name, want string }{
		{"disc", ".###. ##### ##### ##### .###."},
		{"ring", ".###. #...# #...# #...# .###."},
		{"ring", "### #.# ###"},
		{"cross", "..#.. ##### ..#.."},
		{"cross", ".##. #### #### .##."},
		{"diamond", "..#.. .###. ##### .###. ..#.."},
		{"rectangle", "## ##"},
	} {
		drawn := region.Shape(strings.Fields(c.want))
		height, width := drawn.Size(0, 0)
		if got := (region.Shape{c.name}).Mask(height, width); !slices.Equal(got, drawn.Mask(height, width)) {
			t.Errorf("%s is %v, want %s", c.name, got, c.want)
		}
	}
}

// anyShape draws a shape that fits the images, and has its first pixel.
func anyShape(t *rapid.T, images *stages.Images) region.Shape {
	width := rapid.IntRange(1, images.Width).Draw(t, "shape's width")
	row := rapid.StringOfN(rapid.SampledFrom([]rune("#.")), width, width, -1)
	rows := rapid.SliceOfN(row, 1, images.Height).Draw(t, "shape")
	rows[0] = "#" + rows[0][1:]
	return rows
}

func throughTheCache(t stagetest.T, images *stages.Images) *stages.Images {
	var encoded bytes.Buffer
	stagetest.Must(t, images.Encode(&encoded))
	decoded, err := stages.ImagesType.Decode(encoded.Bytes())
	stagetest.Must(t, err)
	return decoded.(*stages.Images)
}

// However it was cut, a region shows what lies at its place in the first images, and nothing outside its shape.
func TestRegionsKnowTheirShapeAndPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		images := anyImages(t)
		whole := images
		if view := images.Windows(); view != nil {
			whole = view.Base
		}
		shape := anyShape(t, images)
		height, width := shape.Size(0, 0)
		corner := cropIn{Images: images, Top: images.Height - height + 1, Left: images.Width - width + 1, Shape: shape}
		for _, cut := range []*stages.Images{
			run(t, regions, regionsIn{Images: images, Shape: shape, Seed: 3, PerImage: 2}),
			run(t, ngrams, ngramsIn{Images: images, Shape: shape, Stride: 2}),
			run(t, crop, corner),
		} {
			inverted := run(t, invert, invertIn{cut})
			some := throughTheCache(t,
				run(t, selectImages, selectIn{Images: inverted, Every: rapid.IntRange(1, 2).Draw(t, "every")}))
			expect(t, some, shapeOf(images, some.Count, height, width), func(i, y, x int) float64 {
				if shape[y][x] == '.' {
					return 0
				}
				place := some.Place(i)
				return float64(images.Levels-1) - whole.At(place.Image, place.Top+y, place.Left+x)
			})
			if !slices.Equal(some.Mask(), shape.Mask(height, width)) {
				t.Fatalf("the mask is %v, for the shape %v", some.Mask(), shape)
			}
		}
	})
}

func TestRegionsOfPicturesOfMixedSizes(t *testing.T) {
	sizes := []stages.Extent{{Height: 2, Width: 2}, {Height: 3, Width: 4, Offset: 4}}
	pixels := []uint8{1, 2, 3, 4, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21}
	pictures := stages.NewMixedImages(256, sizes, pixels).WithLabels(
		stages.Labels{},
		[]string{"small.png", "large.png"},
	)
	cut := run(t, regions, regionsIn{Images: pictures, Height: 2, Width: 2, Seed: 1, PerImage: 100})
	places := map[stages.Place]bool{}
	expect(t, cut, shapeOf(pictures, 200, 2, 2), func(i, y, x int) float64 {
		place := cut.Place(i)
		places[place] = true
		return pictures.One(i/100).At(0, place.Top+y, place.Left+x)
	})
	if len(places) != 1+6 {
		t.Errorf("the regions lie at %v, want all 7 places", places)
	}
	both := throughTheCache(t, run(t, selectImages, selectIn{Images: pictures, Indices: []int{1, 0}}))
	if !both.Mixed() || both.Name(1) != "small.png" || !slices.Equal(both.One(1).ReadBytes(nil, 0, 1), pixels[:4]) {
		t.Errorf("select does not keep each picture's size and name")
	}
	if one := run(t, selectImages, selectIn{Images: pictures, Skip: 1, Every: 1}); one.Mixed() || one.Width != 4 {
		t.Errorf("one picture that is selected has the shape %v", one.Shape)
	}
	err := errorOf(t, regions, regionsIn{Images: pictures, Height: 3, Width: 2, PerImage: 1})
	if err == nil || !strings.Contains(err.Error(), "small.png") {
		t.Errorf("got %v, want the name of the picture that is too small", err)
	}
}

func TestShapeRefusals(t *testing.T) {
	images := stages.NewImages(stages.Shape{Count: 1, Height: 3, Width: 3, Levels: 256}, make([]uint8, 9))
	ring := run(t, crop, cropIn{Images: images, Top: 1, Left: 1, Shape: region.Shape{"ring"}})
	cutting := func(height int, shape ...string) error {
		return errorOf(t, ngrams, ngramsIn{Images: images, Height: height, Stride: 1, Shape: shape})
	}
	for want, err := range map[string]error{
		"did you mean":           cutting(3, "disk"),
		"needs `height` and":     cutting(3, "disc"),
		"row 2 of the shape has": cutting(0, "##", "#"),
		"draw it with #":         cutting(0, "#x"),
		"has no pixels":          cutting(0, ".."),
		"the shape has 1 row":    cutting(2, "#."),
		"whole rectangles":       errorOf(t, blur, blurIn{ring, 1}),
		"wholly outside":         errorOf(t, crop, cropIn{Images: ring, Top: 2, Left: 2, Shape: region.Shape{"#"}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
