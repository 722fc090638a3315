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
)

const (
	longestSide  = 600 // of a picture in the figure
	smallestSide = 300 // smaller pictures are enlarged up to this
	mostDrawn    = 50  // of the finds in one image
	dimmed       = 0.6 // white becomes this grey, so that the sketches stand out
)

// findColours are bright enough for a dimmed picture. The best find has the first.
var findColours = []color.RGBA{{255, 221, 0, 255}, {86, 205, 255, 255}, {255, 130, 200, 255}, {90, 240, 150, 255}}

// picture is the makings of one image's part of the figure.
type picture struct {
	tile     draw.Tile
	shrunk   float64   // what the image was scaled by
	sketches [][]uint8 // one for each find, at the template's size
}

// draw returns the first images with what was found in them.
func (s *search) draw(ctx context.Context, w *stages.Work, shown []findings) (*stages.Figure, error) {
	if len(shown) == 0 {
		return nil, nil
	}
	pictures, err := s.preparePictures(ctx, w, shown)
	if err != nil {
		return nil, err
	}
	tiles := make([]draw.Tile, len(shown))
	err = w.Each(ctx, len(shown), 1, func(_, i, _ int) error {
		p := pictures[i]
		finds := shown[i].finds
		for n, sketch := range slices.Backward(p.sketches) { // the best goes on top
			s.paintFind(p.tile, finds[n].box.times(p.shrunk), sketch, findColours[n%len(findColours)])
		}
		tiles[i] = p.tile.Captioned(s.caption(i, finds))
		return nil
	})
	if err != nil {
		return nil, err
	}
	longest := 1
	for i := range shown {
		height, width := sizeOf(s.in.Images, i)
		longest = max(longest, height, width)
	}
	sheet := draw.Grid(tiles...)
	sheet.Columns = 4
	sheet.Scale = max(1, smallestSide/longest)
	return sheet.Figure()
}

// preparePictures makes the backdrop and the sketches of each image. These are two jobs, so that a single image keeps
// two threads busy.
func (s *search) preparePictures(ctx context.Context, w *stages.Work, shown []findings) ([]picture, error) {
	sketchers := make([]*sketcher, w.Threads())
	if err := w.Reserve(ctx, "sketching the finds", float64(len(sketchers))*s.sketcherBytes()); err != nil {
		return nil, err
	}
	pictures := make([]picture, len(shown))
	err := w.Each(ctx, 2*len(shown), 1, func(worker, job, _ int) (err error) {
		i := job / 2
		image := s.in.Images.One(i)
		p := &pictures[i]
		if job%2 == 0 {
			p.tile, p.shrunk = backdrop(image, s.in.Images.IsSigned())
			return nil
		}
		if sketchers[worker] == nil {
			sketchers[worker] = s.newSketcher(ctx)
		}
		finds := shown[i].finds
		p.sketches, err = sketchers[worker].sketch(image, finds[:min(len(finds), mostDrawn)])
		return err
	})
	return pictures, err
}

// caption names an image, and gives the scores of as many finds as there are colours.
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
	// Each pixel of the box takes that of the sketch which lies under its centre.
	columns := make([]int, max(0, min(b.width, width-b.left)))
	for x := range columns {
		columns[x] = (2*x + 1) * s.Width / (2 * b.width)
	}
	for y := range min(b.height, height-b.top) {
		sketchY := (2*y + 1) * s.Height / (2 * b.height)
		row := sketch[sketchY*s.Width:]
		for x, column := range columns {
			ink := 1 - float64(row[column])/255
			if y == 0 || x == 0 || y == b.height-1 || x == b.width-1 {
				ink = 1
			}
			if ink > 0 {
				tile.Set(b.top+y, b.left+x, draw.Mix(tile.At(b.top+y, b.left+x), colour, ink))
			}
		}
	}
}
