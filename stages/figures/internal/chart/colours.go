package chart

import (
	"image/color"

	"github.com/xp/xp/stages/draw"
)

// viridis samples van der Walt and Smith's colour map, which grows evenly lighter, also for colour-blind readers.
var viridis = [...]color.RGBA{
	{68, 1, 84, 255}, {71, 45, 123, 255}, {59, 82, 139, 255}, {44, 114, 142, 255}, {33, 145, 140, 255},
	{40, 174, 128, 255}, {94, 201, 98, 255}, {173, 220, 48, 255}, {253, 231, 37, 255},
}

// gradient returns the colour a share of the way along the map.
func gradient(share float64) color.RGBA {
	place := min(max(share, 0), 1) * float64(len(viridis)-1)
	stop := min(int(place), len(viridis)-2)
	return draw.Mix(viridis[stop], viridis[stop+1], place-float64(stop))
}

// graded reports whether the series are coloured by a gradient: they have an order, and are too many for a safe
// colour each.
func (c *Chart) graded() bool { return c.Graded && len(c.Labels) > 8 }

func (c *Chart) colour(series int) color.RGBA {
	if c.graded() {
		const visible = 0.9 // the last yellows are faint on white
		return gradient(visible * float64(series) / float64(len(c.Labels)-1))
	}
	return draw.Distinct(series)
}

func translucent(c color.RGBA, opacity float64) color.NRGBA {
	return color.NRGBA{c.R, c.G, c.B, uint8(255 * opacity)}
}

func opaque(c color.RGBA) color.NRGBA { return translucent(c, 1) }
