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
	longest := 1
	for i := range shown {
		height, width := sizeOf(s.in.Images, i)
		longest = max(longest, height, width)
	}
	pictures := make([]picture, len(shown))
	sketchers := make([]*sketcher, w.Threads())
	perSketcher := 2 * 4 * float64(s.Orientations) * float64(s.Height+2*s.Shift) * float64(s.Width+2*s.Shift+tileWidth)
	if err := w.Reserve(ctx, "sketching the finds", float64(len(sketchers))*perSketcher); err != nil {
		return nil, err
	}
	// A picture's backdrop and its sketches are separate jobs, so that a single picture keeps two threads busy.
	err := w.Each(ctx, 2*len(shown), 1, func(worker, job, _ int) (err error) {
		image, p := s.in.Images.One(job/2), &pictures[job/2]
		if job%2 == 0 {
			p.tile, p.shrunk = backdrop(image, s.in.Images.IsSigned())
			return nil
		}
		if sketchers[worker] == nil {
			sketchers[worker] = s.newSketcher(ctx)
		}
		finds := shown[job/2].finds
		p.sketches, err = sketchers[worker].sketch(image, finds[:min(len(finds), mostDrawn)])
		return err
	})
	if err != nil {
		return nil, err
	}
	tiles := make([]draw.Tile, len(shown))
	err = w.Each(ctx, len(shown), 1, func(_, i, _ int) error {
		p, finds := pictures[i], shown[i].finds
		for n, sketch := range slices.Backward(p.sketches) {
			s.paintFind(p.tile, finds[n].box.times(p.shrunk), sketch, findColours[n%len(findColours)])
		}
		tiles[i] = p.tile.Captioned(s.caption(i, finds))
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

// sketcher draws the deformed template of a find. It takes the box for an image of its own, and serves one thread.
type sketcher struct {
	*search
	unmoved  *detector // allows no moves, so its peaks are the features themselves
	features *features
}

func (s *search) newSketcher(ctx context.Context) *sketcher {
	unmoved := *s
	unmoved.Shift = 0
	unmoved.Turn = 0
	unmoved.inUse = slice.UpTo(s.Orientations)
	unmoved.in.Scales = []float64{1}
	f := newFeatures(s.model, 1)
	f.values = make([]float32, f.layout.size())
	f.fillMargins(f.values)
	return &sketcher{s, unmoved.newDetector(alone(ctx), 1), f}
}

func (s *sketcher) sketch(image *stages.Images, finds []find) (sketches [][]uint8, err error) {
	d, f := s.unmoved, s.features
	size := stages.Shape{Count: 1, Height: s.Height, Width: s.Width, Levels: image.Levels}
	if err := d.makeRoom(size); err != nil {
		return nil, err
	}
	for _, found := range finds {
		cut := stages.Shape{Count: 1, Height: found.height, Width: found.width, Levels: image.Levels}
		pixels := found.cut(image)
		if err := d.findPeaks(pixels, middleGrey(pixels), cut, size); err != nil {
			return nil, err
		}
		h := s.radius()
		for k := range s.Orientations {
			for y := range d.rows {
				copy(f.values[f.layout.index(h+y, h, k):], d.plane(k)[y*d.pitch:][:d.columns])
			}
		}
		bars := f.deformedBars(template{Elements: s.sought[found.sought].elements}, 0, match{})
		sketches = append(sketches, s.drawBars(s.gabors, bars))
	}
	return sketches, nil
}

// cut returns the pixels of a box.
func (b box) cut(image *stages.Images) []float64 {
	pixels := make([]float64, 0, b.height*b.width)
	for y := range b.height {
		for x := range b.width {
			pixels = append(pixels, image.At(0, b.top+y, b.left+x))
		}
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
	columns := make([]int, max(0, min(b.width, width-b.left))) // of the sketch
	for x := range columns {
		columns[x] = (2*x + 1) * s.Width / (2 * b.width)
	}
	for y := range min(b.height, height-b.top) {
		row := sketch[(2*y+1)*s.Height/(2*b.height)*s.Width:]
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
