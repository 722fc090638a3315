// Package picture reads PNG, JPEG, BMP, GIF, TIFF and WebP files as grey bytes.
package picture

import (
	"image"
	"image/draw"
	_ "image/gif" // each of these registers its format
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

var extensions = []string{".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp"}

// HasExtension reports whether a file's name is a picture's, in any case.
func HasExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// Header is what is known of a picture before it is decoded.
type Header struct {
	Height, Width int // as viewers show it
	turn          turn
}

// ReadHeader reads no more of a file than it must.
func ReadHeader(file io.ReaderAt) (Header, error) {
	config, format, err := image.DecodeConfig(io.NewSectionReader(file, 0, math.MaxInt64))
	header := Header{Height: config.Height, Width: config.Width}
	if format == "jpeg" {
		header.turn = turnOfJPEG(file)
	}
	if header.turn.transposed {
		header.Height, header.Width = header.Width, header.Height
	}
	return header, err
}

// Tones says how colours become bytes.
type Tones struct {
	OnBlack bool // what shows through transparency; otherwise white
	// Black and White are values of the file's own depth, 8 or 16 bits. If they are equal, the whole range counts.
	Black, White float64
}

// Read fills dst, which has the header's size, with 0.299 R + 0.587 G + 0.114 B, rounded.
// It reports whether any of the picture is transparent.
func (h Header) Read(dst []uint8, file io.Reader, tones Tones) (transparent bool, err error) {
	decoded, format, err := image.Decode(file)
	if err != nil {
		return false, err
	}
	stored, frame := dst, image.Rect(0, 0, h.Width, h.Height)
	if h.turn != (turn{}) {
		stored = make([]uint8, len(dst))
	}
	if h.turn.transposed {
		frame = image.Rect(0, 0, h.Height, h.Width)
	}
	if decoded.Bounds() != frame { // a GIF's first frame may cover only a part
		canvas := image.NewNRGBA(frame)
		draw.Draw(canvas, decoded.Bounds(), decoded, decoded.Bounds().Min, draw.Src)
		decoded = canvas
	}
	transparent = flatten(stored, decoded, format, tones)
	if h.turn != (turn{}) {
		h.turn.apply(dst, stored, frame.Dy(), frame.Dx())
	}
	return transparent, nil
}
