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
	run := r.pixels[column*r.height:][from:to]
	ink := color.RGBA{colour.R, colour.G, colour.B, 255}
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
			r.coverSegment(points[i-1], points[i], reach)
		}
	}
	return from, to
}

func (r *raster) coverSegment(start, end vg.Point, reach float64) {
	x0, y0 := r.locate(start)
	x1, y1 := r.locate(end)
	slope := (y1 - y0) / max(x1-x0, 1e-9)
	from, to := between(x0-reach, x1+reach, r.width)
	for column := from; column < to; column++ {
		// The heights at which the segment comes within reach of the column, and leaves it.
		enters, leaves := y0, y1
		if left := float64(column) + 0.5 - reach; left > x0 && left < x1 {
			enters = y0 + (left-x0)*slope
		}
		if right := float64(column) + 0.5 + reach; right > x0 && right < x1 {
			leaves = y0 + (right-x0)*slope
		}
		r.low[column] = min(r.low[column], enters, leaves)
		r.high[column] = max(r.high[column], enters, leaves)
	}
}

func (r *raster) line(points []vg.Point, width vg.Length, colour color.NRGBA) {
	if len(points) < 2 {
		return
	}
	reach := float64(width / pixel / 2)
	from, to := r.cover(reach, points)
	for column := from; column < to; column++ {
		r.fill(column, r.low[column]-reach, r.high[column]+reach, colour)
	}
}

func (r *raster) band(low, high []vg.Point, colour color.NRGBA) {
	from, to := r.cover(0.5, low, high)
	for column := from; column < to; column++ {
		r.fill(column, r.low[column], r.high[column], colour)
	}
}

// dot draws a disc whatever the shape, which could not be seen in such a crowd.
func (r *raster) dot(at vg.Point, radius vg.Length, _ int, colour color.NRGBA) {
	x, y := r.locate(at)
	reach := float64(radius / pixel)
	from, to := between(x-reach, x+reach, r.width)
	for column := from; column < to; column++ {
		offset := float64(column) + 0.5 - x
		half := math.Sqrt(math.Abs(reach*reach - offset*offset))
		r.fill(column, y-half, y+half, colour)
	}
}

func (r *raster) box(box vg.Rectangle, colour color.NRGBA) {
	left, bottom := r.locate(box.Min)
	right, top := r.locate(box.Max)
	from, to := between(left, right, r.width)
	for column := from; column < to; column++ {
		r.fill(column, bottom, top, colour)
	}
}

// copyTo puts the pixels into a picture, with their top left at corner.
func (r *raster) copyTo(picture *image.RGBA, corner image.Point) {
	for column := range r.width {
		for y, colour := range r.pixels[column*r.height:][:r.height] {
			picture.SetRGBA(corner.X+column, corner.Y+r.height-1-y, colour)
		}
	}
}
