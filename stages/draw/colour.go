package draw

import (
	"image/color"
	"math"
)

// The colours that figures name.
var (
	White = color.RGBA{255, 255, 255, 255}
	Black = color.RGBA{0, 0, 0, 255}
	Red   = color.RGBA{255, 0, 0, 255}
	Blue  = color.RGBA{0, 114, 178, 255}

	// Absent is for pixels outside a region's shape. No grey or signed pixel has it.
	Absent = color.RGBA{205, 226, 245, 255}
)

// safe is Okabe and Ito's palette for colour-blind readers, with its faint yellow last, and a wine and an indigo of
// Paul Tol's where it has black, which pictures need for other things.
var safe = [...]color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255},
	{86, 180, 233, 255}, {136, 34, 85, 255}, {51, 34, 136, 255}, {240, 228, 66, 255},
}

// Distinct returns colour i of a series whose neighbours are easy to tell apart. None is a grey, and the first nine
// suit colour-blind readers.
func Distinct(i int) color.RGBA {
	if i < len(safe) {
		return safe[i]
	}
	// Steps of the golden angle never return to a hue.
	hue := math.Mod(float64(i-len(safe))*0.381966+0.27, 1)
	channel := func(offset float64) uint8 {
		return Shade(math.Abs(math.Mod(hue+offset, 1)*6-3) - 1).R
	}
	pure := color.RGBA{channel(0), channel(2.0 / 3), channel(1.0 / 3), 255}
	if i%2 == 0 {
		return Mix(pure, Shade(0.8), 0.45)
	}
	return Mix(pure, Shade(0.15), 0.35)
}

// Shade returns the grey that lies a share of the way from black to white.
func Shade(share float64) color.RGBA {
	grey := between(0, 255, share)
	return color.RGBA{grey, grey, grey, 255}
}

// Mix returns the colour that lies a share of the way from one to another. The share is held to 0…1, and NaN is 0.
func Mix(from, to color.RGBA, share float64) color.RGBA {
	return color.RGBA{between(from.R, to.R, share), between(from.G, to.G, share), between(from.B, to.B, share), 255}
}

func between(from, to uint8, share float64) uint8 {
	switch {
	case share >= 1:
		return to
	case share > 0:
		// The conversion rounds the product, so that no processor fuses it with the sum.
		return uint8(float64(from) + 0.5 + float64(share*(float64(to)-float64(from))))
	}
	return from
}
