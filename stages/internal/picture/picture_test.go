package picture

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"slices"
	"testing"
)

// photograph returns a JPEG of 2×3 flat squares, numbered 1 to 6 by their brightness, with an Exif orientation.
func photograph(orientation byte) []byte {
	stored := image.NewGray(image.Rect(0, 0, 24, 16))
	for i := range stored.Pix {
		stored.Pix[i] = uint8(40 * (1 + i/24/8*3 + i%24/8))
	}
	var plain bytes.Buffer
	jpeg.Encode(&plain, stored, nil)
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return slices.Insert(plain.Bytes(), 2, []byte(exif)...)
}

func TestPhotographsStandUpright(t *testing.T) {
	for orientation, want := range []string{"123 456 ", "123 456 ", "321 654 ", "654 321 ", "456 123 ", "14 25 36 ", "41 52 63 ", "63 52 41 ", "36 25 14 "} {
		file := bytes.NewReader(photograph(byte(orientation)))
		header, err := ReadHeader(file)
		if err != nil {
			t.Fatal(err)
		}
		pixels := make([]uint8, header.Height*header.Width)
		if _, err := header.Read(pixels, file, Tones{}); err != nil {
			t.Fatal(err)
		}
		var got []byte
		for y := 4; y < header.Height; y += 8 {
			for x := 4; x < header.Width; x += 8 {
				got = append(got, '0'+byte(math.Round(float64(pixels[y*header.Width+x])/40)))
			}
			got = append(got, ' ')
		}
		if string(got) != want {
			t.Errorf("orientation %d gives %q, want %q", orientation, got, want)
		}
	}
}

func TestLossyWebPReachesBlackAndWhite(t *testing.T) {
	decoded := image.NewYCbCr(image.Rect(0, 0, 3, 1), image.YCbCrSubsampleRatio444)
	copy(decoded.Y, []uint8{16, 126, 235})
	got := make([]uint8, 3)
	if flatten(got, decoded, "webp", Tones{}); !slices.Equal(got, []uint8{0, 128, 255}) {
		t.Errorf("got %v", got)
	}
}

func FuzzOrientation(f *testing.F) {
	f.Add(photograph(6)[:60])
	f.Fuzz(func(t *testing.T, data []byte) {
		turned := make([]uint8, 6)
		turnOfJPEG(bytes.NewReader(data)).apply(turned, []uint8{1, 2, 3, 4, 5, 6}, 2, 3)
		if slices.Contains(turned, 0) {
			t.Errorf("a pixel was lost: %v", turned)
		}
	})
}
