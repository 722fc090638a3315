package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/xp/xp/stages/draw"
)

// raster paints marks as pixels, in time that a million of them can afford: each is runs of pixels within columns,
// which lie together in memory, and nothing is smoothed.
type raster struct {
	area          vg.Rectangle
	width, height int
	pixels        []color.RGBA // column by column, from the bottom
	low, high     []float64    // scratch: what a line covers of each column
}

func newRaster(area vg.Rectangle) *raster {
	r := &raster{area: area, width: max(1, pixels(area.Size().X)), height: max(1, pixels(area.Size().Y))}
	r.pixels = make([]color.RGBA, r.width*r.height)
	for i := range r.pixels {
		r.pixels[i] = draw.White
	}
	r.low, r.high = make([]float64, r.width), make([]float64, r.width)
	return r
}

func (r *raster) locate(at vg.Point) (x, y float64) {
	return float64((at.X - r.area.Min.X) * (1 / pixel)), float64((at.Y - r.area.Min.Y) * (1 / pixel))
}

// between returns the pixels, of count, that lie between two places: at least one, if either place is among them.
func between(low, high float64, count int) (from, to int) {
	if high < 0 || low > float64(count) {
		return 0, 0
	}
	from = min(max(int(low+0.5), 0), count-1)
	return from, max(from+1, min(int(high+0.5), count))
}

func (r *raster) fill(column int, low, high float64, colour color.NRGBA) {
	from, to := between(low, high, r.height)
	run, ink := r.pixels[column*r.height:][from:to], color.RGBA{colour.R, colour.G, colour.B, 255}
	if colour.A == 255 {
		for i := range run {
			run[i] = ink
		}
		return
	}
	mix := func(under, over uint8) uint8 {
		return uint8((uint32(under)*uint32(255-colour.A) + uint32(over)*uint32(colour.A)) / 255)
	}
	for i, under := range run {
		run[i] = color.RGBA{mix(under.R, ink.R), mix(under.G, ink.G), mix(under.B, ink.B), 255}
	}
}

// cover finds, for each column, the lowest and highest place of some lines that are twice reach wide.
func (r *raster) cover(reach float64, lines ...[]vg.Point) (from, to int) {
	left, _ := r.locate(lines[0][0])
	right, _ := r.locate(lines[0][len(lines[0])-1])
	from, to = between(left-reach, right+reach, r.width)
	for column := from; column < to; column++ {
		r.low[column], r.high[column] = math.Inf(1), math.Inf(-1)
	}
	for _, points := range lines {
		for i := 1; i < len(points); i++ {
			x0, y0 := r.locate(points[i-1])
			x1, y1 := r.locate(points[i])
			slope := (y1 - y0) / max(x1-x0, 1e-9)
			first, end := between(x0-reach, x1+reach, r.width)
			for column := first; column < end; column++ {
				a, b := y0, y1
				if left := float64(column) + 0.5 - reach; left > x0 && left < x1 {
					a = y0 + (left-x0)*slope
				}
				if right := float64(column) + 0.5 + reach; right > x0 && right < x1 {
					b = y0 + (right-x0)*slope
				}
				if a > b {
					a, b = b, a
				}
				if a < r.low[column] {
					r.low[column] = a
				}
				if b > r.high[column] {
					r.high[column] = b
				}
			}
		}
	}
	return from, to
}

func (r *raster) line(points []vg.Point, width vg.Length, colour color.NRGBA) {
	if len(points) < 2 {
		return
	}
	reach := float64(width / pixel / 2)
	for column, to := r.cover(reach, points); column < to; column++ {
		r.fill(column, r.low[column]-reach, r.high[column]+reach, colour)
	}
}

func (r *raster) band(low, high []vg.Point, colour color.NRGBA) {
	for column, to := r.cover(0.5, low, high); column < to; column++ {
		r.fill(column, r.low[column], r.high[column], colour)
	}
}

// dot draws a disc whatever the shape, which could not be seen in such a crowd.
func (r *raster) dot(at vg.Point, radius vg.Length, _ int, colour color.NRGBA) {
	x, y := r.locate(at)
	reach := float64(radius / pixel)
	for column, to := between(x-reach, x+reach, r.width); column < to; column++ {
		offset := float64(column) + 0.5 - x
		half := math.Sqrt(math.Abs(reach*reach - offset*offset))
		r.fill(column, y-half, y+half, colour)
	}
}

func (r *raster) box(box vg.Rectangle, colour color.NRGBA) {
	left, bottom := r.locate(box.Min)
	right, top := r.locate(box.Max)
	for column, to := between(left, right, r.width); column < to; column++ {
		r.fill(column, bottom, top, colour)
	}
}

func (r *raster) picture() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, r.width, r.height))
	for column := range r.width {
		for y, colour := range r.pixels[column*r.height:][:r.height] {
			picture.SetRGBA(column, r.height-1-y, colour)
		}
	}
	return picture
}
