package picture

import (
	"image"
	"image/color"
)

// Luma returns the grey of a colour. A grey stays exactly as it is.
func Luma(r, g, b float64) float64 { return g + (float64(299*(r-g))+float64(114*(b-g)))/1000 }

const opaque = 0xffff

// flatten writes a picture whose corner is at the origin as grey bytes, and reports whether any of it is transparent.
func flatten(dst []uint8, picture image.Image, format string, tones Tones) (transparent bool) {
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	black, white := 0.0, float64(opaque)
	if tones.Black != tones.White {
		black, white = tones.Black*257, tones.White*257
		if model := picture.ColorModel(); model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model {
			black, white = tones.Black, tones.White
		}
	}
	// toByte takes a 16-bit grey that is already multiplied by its alpha.
	toByte := func(grey float64, alpha uint16) uint8 {
		if alpha != opaque {
			if transparent = true; !tones.OnBlack {
				grey += float64(opaque - alpha)
			}
		}
		return uint8(min(max((grey-black)*255/(white-black), 0), 255) + 0.5)
	}
	// A lossy WebP keeps its luma from 16 to 235, as video does, and the decoder leaves it so.
	fromPlane := func(luma uint8) float64 {
		if format == "webp" {
			return min(max(float64(luma)-16, 0), 219) * opaque / 219
		}
		return float64(luma) * 257
	}
	copyPlane := func(plane []uint8, stride int) {
		var table [256]uint8
		for luma := range table {
			table[luma] = toByte(fromPlane(uint8(luma)), opaque)
		}
		for y := range height {
			for x, luma := range plane[y*stride:][:width] {
				dst[y*width+x] = table[luma]
			}
		}
	}
	switch picture := picture.(type) {
	case *image.Gray:
		copyPlane(picture.Pix, picture.Stride)
	case *image.YCbCr:
		copyPlane(picture.Y, picture.YStride)
	case *image.NYCbCrA:
		for i := range dst {
			x, y := i%width, i/width
			alpha := picture.A[picture.AOffset(x, y)]
			dst[i] = toByte(fromPlane(picture.Y[picture.YOffset(x, y)])*float64(alpha)/255, uint16(alpha)*257)
		}
	case image.RGBA64Image: // every other type that the decoders give
		for y := range height {
			for x := range width {
				c := picture.RGBA64At(x, y)
				dst[y*width+x] = toByte(Luma(float64(c.R), float64(c.G), float64(c.B)), c.A)
			}
		}
	}
	return transparent
}
