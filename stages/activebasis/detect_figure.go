package activebasis

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
	"github.com/xp/xp/stages/internal/resample"
	"github.com/xp/xp/stages/internal/slice"
)

const (
	longestSide  = 600 // of a picture in the figure
	smallestSide = 300 // smaller pictures are enlarged up to this
	mostDrawn    = 50  // of the finds in one image
	dimmed       = 0.6 // white becomes this grey, so that the sketches stand out
)

// findColours are bright enough for a dimmed picture. The best find has the first.
var findColours = []color.RGBA{{255, 221, 0, 255}, {86, 205, 255, 255}, {255, 130, 200, 255}, {90, 240, 150, 255}}

// draw returns the first images with what was found in them.
func (s *search) draw(ctx context.Context, w *stages.Work, shown []findings) (*stages.Figure, error) {
	if len(shown) == 0 {
		return nil, nil
	}
	sketches, err := s.sketchFinds(ctx, w, shown)
	if err != nil {
		return nil, err
	}
	longest := 1
	for i := range shown {
		height, width := sizeOf(s.in.Images, i)
		longest = max(longest, height, width)
	}
	tiles := make([]draw.Tile, len(shown))
	err = w.Each(ctx, len(shown), 1, func(_, i, _ int) error {
		image := s.in.Images.One(i)
		tile, shrunk := backdrop(image, s.in.Images.IsSigned())
		for n, sketch := range slices.Backward(sketches[i]) {
			s.paintFind(tile, shown[i].finds[n].box.times(shrunk), sketch, findColours[n%len(findColours)])
		}
		tiles[i] = tile.Captioned(s.caption(i, shown[i].finds))
		return nil
	})
	if err != nil {
		return nil, err
	}
	sheet := draw.Grid(tiles...)
	sheet.Columns = 4
	sheet.Scale = max(1, smallestSide/longest)
	return sheet.Figure()
}

func (s *search) caption(i int, finds []find) string {
	name := s.in.Images.Name(i)
	if name == "" {
		name = fmt.Sprint("image ", i)
	}
	var scores []string
	for _, f := range finds[:min(len(finds), len(findColours))] {
		scores = append(scores, fmt.Sprintf("%.1f", f.score))
	}
	return name + "\n" + strings.Join(scores, ", ")
}

// sketchFinds draws the deformed template of each find, at the template's size. It takes each box for an image of its
// own.
func (s *search) sketchFinds(ctx context.Context, w *stages.Work, shown []findings) ([][][]uint8, error) {
	shape := stages.Shape{Height: s.Height, Width: s.Width, Levels: s.in.Images.Levels}
	for _, found := range shown {
		shape.Count += min(len(found.finds), mostDrawn)
	}
	pixels, err := stages.Make[float64](ctx, w, "the boxes to draw", shape.Count, shape.Size())
	if err != nil {
		return nil, err
	}
	next := 0
	for i, found := range shown {
		image := s.in.Images.One(i)
		for _, b := range found.finds[:min(len(found.finds), mostDrawn)] {
			resample.NewScaler[float64](b.height, b.width, s.Height, s.Width, "stretch").Scale(
				pixels[next*shape.Size():],
				b.cut(image),
			)
			next++
		}
	}
	f := newFeatures(s.model, shape.Count)
	if err := f.extract(ctx, w, stages.NewImages(shape, pixels), slice.UpTo(shape.Count)); err != nil {
		return nil, err
	}
	sketches := make([][][]uint8, len(shown))
	next = 0
	for i, found := range shown {
		for _, b := range found.finds[:min(len(found.finds), mostDrawn)] {
			bars := f.deformedBars(template{Elements: s.sought[b.sought].elements}, next, match{})
			sketches[i] = append(sketches[i], s.drawBars(s.gabors, bars))
			next++
		}
	}
	return sketches, nil
}

// cut returns the pixels of a box.
func (b box) cut(image *stages.Images) []float64 {
	pixels := make([]float64, b.height*b.width)
	for i := range pixels {
		pixels[i] = image.At(0, b.top+i/b.width, b.left+i%b.width)
	}
	return pixels
}

// times returns the box in a picture that is scaled by a factor.
func (b box) times(factor float64) box {
	scale := func(length int) int { return int(factor * float64(length)) }
	return box{scale(b.top), scale(b.left), max(1, scale(b.height)), max(1, scale(b.width))}
}

// backdrop returns an image dimmed, and what it was scaled by to fit the figure.
func backdrop(image *stages.Images, signed bool) (tile draw.Tile, factor float64) {
	factor = min(1, longestSide/float64(max(image.Height, image.Width)))
	height := int(math.Ceil(factor * float64(image.Height)))
	width := int(math.Ceil(factor * float64(image.Width)))
	pixels := image.ReadFloats(nil, 0, 1)
	if factor < 1 {
		shrunk := make([]float64, height*width)
		resample.NewScaler[float64](image.Height, image.Width, height, width, "stretch").Scale(shrunk, pixels)
		pixels = shrunk
	}
	black, white := 0.0, float64(image.Levels-1)
	if signed {
		black, white = slices.Min(pixels), slices.Max(pixels)
	}
	gain := dimmed / (white - black)
	return draw.Painted(height, width, func(i int) color.RGBA { return draw.Shade(gain * (pixels[i] - black)) }), factor
}

// paintFind outlines a box, and stretches a sketch over it.
func (s *search) paintFind(tile draw.Tile, b box, sketch []uint8, colour color.RGBA) {
	height, width := tile.Size()
	for y := range min(b.height, height-b.top) {
		for x := range min(b.width, width-b.left) {
			shade := sketch[(2*y+1)*s.Height/(2*b.height)*s.Width+(2*x+1)*s.Width/(2*b.width)]
			ink := 1 - float64(shade)/255
			if y == 0 || x == 0 || y == b.height-1 || x == b.width-1 {
				ink = 1
			}
			if ink > 0 {
				tile.Set(b.top+y, b.left+x, draw.Mix(tile.At(b.top+y, b.left+x), colour, ink))
			}
		}
	}
}
