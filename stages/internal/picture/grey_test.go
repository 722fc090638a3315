package picture

import (
	"image"
	"math"
	"slices"
	"testing"
)

func TestPlainPicturesGiveTheSameGreysEitherWay(t *testing.T) {
	frame := image.Rect(0, 0, 1021, 1024)
	colours := image.NewRGBA(frame)
	for i := range len(colours.Pix) / 4 { // so many that some lie half way between two greys
		copy(colours.Pix[4*i:], []uint8{uint8(i), uint8(i >> 8), uint8(i>>16) * 17, math.MaxUint8})
	}
	photo := image.NewYCbCr(image.Rect(0, 0, 1024, 1024), image.YCbCrSubsampleRatio420)
	copy(photo.Y, colours.Pix)
	grey := &image.Gray{Pix: colours.Pix, Stride: colours.Stride, Rect: frame}

	for _, picture := range []image.Image{colours, photo.SubImage(frame), grey} {
		got := make([]uint8, frame.Dx()*frame.Dy())
		want := make([]uint8, len(got))
		flattenAny(want, picture, Page{white: math.MaxUint8}, Tones{})
		if !flattenPlain(got, picture) || !slices.Equal(got, want) {
			t.Errorf("%T differs", picture)
		}
	}
}
