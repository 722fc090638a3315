package picture

import (
	"image"
	"image/color"
	"math"

	"github.com/xp/xp/stages"
)

// Channel is the part of a colour that becomes a grey.
type Channel uint8

// The channels. Grey is 0.299 R + 0.587 G + 0.114 B.
const (
	Grey Channel = iota
	Red
	Green
	Blue
)

// Of returns the channel of a colour. A grey stays exactly as it is.
func (c Channel) Of(r, g, b float64) float64 {
	switch c {
	case Red:
		return r
	case Green:
		return g
	case Blue:
		return b
	}
	return g + (float64(299*(r-g))+float64(114*(b-g)))/1000
}

// Tones says how colours become greys.
type Tones struct {
	Channel Channel
	OnBlack bool // what shows through transparency; otherwise white
	// Black and White are values as the file has them. If they are equal, the file's whole range counts.
	Black, White float64
}

const opaque = 0xffff

// widening is the factor by which package image turns the page's samples into 16 bits.
func (p Page) widening() float64 {
	if p.Deep() {
		return 1
	}
	return 257
}

// fullScale is the page's white, once widened.
func (p Page) fullScale() float64 { return float64(p.white) * p.widening() }

// flatten writes a picture whose corner is at the origin as greys, and reports whether any of it is transparent.
func flatten[P stages.Pixel](dst []P, picture image.Image, page Page, tones Tones) (transparent bool) {
	bytes, toBytes := any(dst).([]uint8)
	isPlain := tones.Channel == Grey && tones.Black == tones.White && page.white == math.MaxUint8
	if toBytes && isPlain && page.format != "webp" && flattenPlain(bytes, picture) {
		return false
	}
	return flattenAny(dst, picture, page, tones)
}

// flattenPlain is the fast way for the commonest pictures, whose bytes need no scaling. It reports false for others.
func flattenPlain(dst []uint8, picture image.Image) bool {
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	if plane, stride := planeOfGreys(picture, Grey); plane != nil {
		for y := range height {
			copy(dst[y*width:][:width], plane[y*stride:])
		}
		return true
	}
	colours, isRGB := picture.(*image.RGBA)
	if !isRGB || !colours.Opaque() {
		return false
	}
	for y := range height {
		row := colours.Pix[y*colours.Stride:]
		for x := range width {
			rgb := row[4*x:][:3]
			thousandths := 299*uint32(rgb[0]) + 587*uint32(rgb[1]) + 114*uint32(rgb[2])
			dst[y*width+x] = uint8((thousandths + 500) / 1000)
		}
	}
	return true
}

func flattenAny[P stages.Pixel](dst []P, picture image.Image, page Page, tones Tones) (transparent bool) {
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	black, white := 0.0, page.fullScale()
	if tones.Black != tones.White {
		black = tones.Black * page.widening()
		white = tones.White * page.widening()
	}
	_, toFloats := any(dst).([]float64)
	exact := toFloats && page.Deep()
	// toPixel takes a 16-bit grey that is already multiplied by its alpha.
	toPixel := func(grey float64, alpha uint16) P {
		if alpha != opaque {
			transparent = true
			if !tones.OnBlack {
				grey += float64(opaque - alpha)
			}
		}
		grey = min(max((grey-black)*255/(white-black), 0), 255)
		if exact {
			return P(grey)
		}
		return P(uint8(grey + 0.5))
	}

	plane, stride := planeOfGreys(picture, tones.Channel)
	if plane != nil {
		var table [256]P
		for luma := range table {
			table[luma] = toPixel(widenLuma(uint8(luma), page.format), opaque)
		}
		for y := range height {
			for x, luma := range plane[y*stride:][:width] {
				dst[y*width+x] = table[luma]
			}
		}
		return false
	}
	colourAt := coloursOf(picture, page.format)
	for y := range height {
		for x := range width {
			c := colourAt(x, y)
			dst[y*width+x] = toPixel(tones.Channel.Of(float64(c.R), float64(c.G), float64(c.B)), c.A)
		}
	}
	return transparent
}

// planeOfGreys returns the bytes of a picture that has the channel ready, or nil.
func planeOfGreys(picture image.Image, channel Channel) (plane []uint8, stride int) {
	switch picture := picture.(type) {
	case *image.Gray:
		return picture.Pix, picture.Stride
	case *image.YCbCr:
		if channel == Grey {
			return picture.Y, picture.YStride
		}
	}
	return nil, 0
}

// widenLuma returns 16 bits. A lossy WebP keeps its luma from 16 to 235, as video does, and the decoder leaves it so.
func widenLuma(luma uint8, format string) float64 {
	if format == "webp" {
		return min(max(float64(luma)-16, 0), 219) * opaque / 219
	}
	return float64(luma) * 257
}

// coloursOf returns a function that gives each pixel's colour, multiplied by its alpha.
func coloursOf(picture image.Image, format string) func(x, y int) color.RGBA64 {
	switch picture := picture.(type) {
	case *image.RGBA: // common, so it is spared a call through an interface
		return picture.RGBA64At
	case *image.NYCbCrA: // only WebP gives these
		return func(x, y int) color.RGBA64 {
			return fromVideo(picture.YCbCrAt(x, y), picture.A[picture.AOffset(x, y)])
		}
	case *image.YCbCr:
		if format == "webp" {
			return func(x, y int) color.RGBA64 { return fromVideo(picture.YCbCrAt(x, y), math.MaxUint8) }
		}
	}
	return picture.(image.RGBA64Image).RGBA64At // as every type is that the decoders give
}

// fromVideo converts a colour in the ranges of ITU-R BT.601, where the chroma runs from 16 to 240.
func fromVideo(c color.YCbCr, alpha uint8) color.RGBA64 {
	luma := widenLuma(c.Y, "webp")
	blueness := (float64(c.Cb) - 128) * opaque / 224
	redness := (float64(c.Cr) - 128) * opaque / 224
	sample := func(offset float64) uint16 {
		return uint16(math.Round(min(max(luma+offset, 0), opaque) * float64(alpha) / math.MaxUint8))
	}
	// The conversions forbid fused multiply-adds, so that all processors round alike.
	return color.RGBA64{
		R: sample(float64(1.402 * redness)),
		G: sample(float64(-0.344136*blueness) - float64(0.714136*redness)),
		B: sample(float64(1.772 * blueness)),
		A: uint16(alpha) * 257,
	}
}
