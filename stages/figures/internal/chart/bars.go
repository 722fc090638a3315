package chart

import (
	"gonum.org/v1/plot/vg"

	"github.com/xp/xp/stages/draw"
)

// filled is the share of a category's place that its bars or boxes take together.
const filled = 0.8

// slots returns how many bars or boxes stand side by side: one for each series, unless no two share a category.
func (c *Chart) slots() int {
	for _, panel := range c.Panels {
		owners := map[float64]int{}
		for _, series := range panel.Series {
			for x := range series.xs() {
				if owner, taken := owners[x]; taken && owner != series.Index {
					return len(c.Labels)
				}
				owners[x] = series.Index
			}
		}
	}
	return 1
}

// slot returns the middle and the width, in the x axis's numbers, of a series's part of a category's place.
func (l look) slot(series int, category float64) (middle, width float64) {
	width = filled / float64(l.slots)
	return category + ((float64(series%l.slots)+0.5)*width - filled/2), width
}

func (p *panel) paintBars(to painter, series Series) {
	for _, point := range series.Points {
		middle, width := p.page.look.slot(series.Index, point.X)
		foot := p.place(middle-0.47*width, 0)
		head := p.place(middle+0.47*width, point.Y)
		to.box(rectangle(foot.X, foot.Y, head.X, head.Y), opaque(p.page.colour(series.Index)))
		p.paintErrorBar(to, p.placeX(middle), point, min(3, (head.X-foot.X)/4), inkColour)
	}
}

// paintBoxes draws a series's boxes, and its dots over them.
func (p *panel) paintBoxes(to painter, series Series) {
	const widest = vg.Length(20) // from the middle
	colour := p.page.colour(series.Index)
	for _, box := range series.Boxes {
		middle, width := p.page.look.slot(series.Index, box.X)
		x := p.placeX(middle)
		reach := min(widest, p.placeX(middle+0.42*width)-x)
		edge := min(0.4, reach/4)
		lower := p.placeY(box.Lower)
		upper := p.placeY(box.Upper)
		median := p.placeY(box.Median)

		p.paintErrorBar(to, x, Point{Low: box.Low, High: box.High}, reach/2, colour)
		to.box(rectangle(x-reach, lower-edge, x+reach, upper+edge), opaque(colour))
		if upper-lower > 2*edge {
			inside := rectangle(x-reach+2*edge, lower+edge, x+reach-2*edge, upper-edge)
			to.box(inside, opaque(draw.Mix(draw.White, colour, 0.3)))
		}
		to.box(rectangle(x-reach, median-0.7, x+reach, median+0.7), opaque(inkColour))
	}

	var last vg.Point
	for _, point := range series.Points {
		middle, _ := p.page.look.slot(series.Index, point.X)
		at := p.place(middle, point.Y)
		if at.X == last.X && at.Y-last.Y < pixel { // they ascend, and this one would not show
			continue
		}
		last = at
		to.dot(at, 1.5, 0, translucent(draw.Mix(colour, inkColour, 0.3), 0.8))
	}
}
