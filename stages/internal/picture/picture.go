// Package picture reads PNG, JPEG, BMP, GIF, TIFF, WebP, PGM and PPM files as upright grey images.
// Its errors call the file "it".
package picture

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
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
	"golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/xp/xp/stages"
)

// Formats lists what this package reads, for messages.
const Formats = "PNG, JPEG, BMP, GIF, TIFF, WebP, PGM or PPM"

var extensions = []string{
	".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pbm", ".pgm", ".ppm", ".pnm",
}

// HasExtension reports whether a file's name is a picture's, in any case.
func HasExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// Page is what is known of one picture in a file before it is decoded.
type Page struct {
	Height, Width int // as viewers show it

	format   string
	offset   int64 // of a page of a stack
	white    int   // the highest value that a sample can have
	turn     turn
	inverted bool // the decoder gives its negative
}

// Deep reports whether the page has more than 8 bits to a sample.
func (p Page) Deep() bool { return p.white > math.MaxUint8 }

// ReadPages reads no more of a file than it must. TIFF, PGM and PPM files may be stacks of pages.
// Of an animated GIF or PNG, only the first frame counts.
func ReadPages(file io.ReaderAt) ([]Page, error) {
	file = withStartInMemory(file)
	var pages []Page
	var err error
	switch magic := string(bytesAt(file, 0, 4)); {
	case strings.HasPrefix(magic, "II"), strings.HasPrefix(magic, "MM"):
		pages, err = pagesOfTIFF(file)
	case isNetpbm(magic):
		pages, err = pagesOfNetpbm(file)
	default:
		pages, err = singlePage(file)
	}
	if err != nil {
		return nil, err
	}
	if len(pages) == 0 || slices.ContainsFunc(pages, func(p Page) bool { return min(p.Height, p.Width) < 1 }) {
		return nil, errors.New("it has no pixels")
	}
	return pages, nil
}

func singlePage(file io.ReaderAt) ([]Page, error) {
	config, format, err := image.DecodeConfig(bufio.NewReaderSize(from(file, 0), 512))
	if err != nil {
		return nil, undecodable(err)
	}
	if format == "webp" && isAnimatedWebP(file) {
		return nil, errors.New("it is an animated WebP, which xp does not read; save a frame as PNG")
	}
	return []Page{newPage(config, format, turnOf(file, format))}, nil
}

// isAnimatedWebP reads the flags of the extended header, which follows the RIFF header where there is one.
func isAnimatedWebP(file io.ReaderAt) bool {
	const riffSize, flagsAt, animation = 12, 8, 1 << 1
	chunk := bytesAt(file, riffSize, flagsAt+1)
	return strings.HasPrefix(string(chunk), "VP8X") && chunk[flagsAt]&animation != 0
}

func newPage(stored image.Config, format string, turn turn) Page {
	page := Page{Height: stored.Height, Width: stored.Width, format: format, white: math.MaxUint8, turn: turn}
	if turn.transposed {
		page.Height, page.Width = stored.Width, stored.Height
	}
	switch stored.ColorModel {
	case color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		page.white = math.MaxUint16
	}
	return page
}

// frame returns the bounds of the pixels as they are stored.
func (p Page) frame() image.Rectangle {
	if p.turn.transposed {
		return image.Rect(0, 0, p.Height, p.Width)
	}
	return image.Rect(0, 0, p.Width, p.Height)
}

// decode returns the pixels as they are stored. It reads through the buffer, which many calls may share in turn.
func (p Page) decode(file io.ReaderAt, buffer *bufio.Reader) (image.Image, error) {
	buffer.Reset(from(file, p.offset))
	var decoded image.Image
	err := stages.Guard(func() (err error) {
		switch p.format {
		case "tiff":
			decoded, err = tiff.Decode(startingAtPage(file, p.offset))
		case "netpbm":
			decoded, err = decodeNetpbm(buffer)
		default:
			decoded, _, err = image.Decode(buffer)
		}
		return err
	})
	if err != nil {
		return nil, undecodable(err)
	}
	if grey, isGrey := decoded.(*image.Gray); isGrey && p.inverted {
		for i, value := range grey.Pix {
			grey.Pix[i] = math.MaxUint8 - value
		}
	}
	if decoded.Bounds() == p.frame() {
		return decoded, nil
	}
	// A GIF's first frame may cover only a part.
	canvas := image.NewNRGBA(p.frame())
	draw.Draw(canvas, decoded.Bounds(), decoded, decoded.Bounds().Min, draw.Src)
	return canvas, nil
}

func undecodable(err error) error {
	if errors.Is(err, image.ErrFormat) {
		return errors.New("it is not a " + Formats + " picture, whatever its name")
	}
	return fmt.Errorf("it is cut short, damaged, or a rare kind of its format (%v); save it again", err)
}

// Read fills dst, which has the page's size, with greys from 0 to 255. They are rounded, unless the page is deep and
// dst holds floats. It reports whether any of the page is transparent.
func Read[P stages.Pixel](dst []P, page Page, file io.ReaderAt, buffer *bufio.Reader, tones Tones) (bool, error) {
	decoded, err := page.decode(file, buffer)
	if err != nil {
		return false, err
	}
	if page.turn == (turn{}) {
		return flatten(dst, decoded, page, tones), nil
	}
	stored := make([]P, len(dst))
	transparent := flatten(stored, decoded, page, tones)
	frame := page.frame()
	for i, grey := range stored {
		x, y := page.turn.place(i%frame.Dx(), i/frame.Dx(), frame)
		dst[y*page.Width+x] = grey
	}
	return transparent, nil
}

// InColour returns the page as viewers show it.
func (p Page) InColour(file io.ReaderAt) (image.Image, error) {
	decoded, err := p.decode(file, new(bufio.Reader))
	if err != nil {
		return nil, err
	}
	if p.turn == (turn{}) && p.format != "webp" && p.format != "netpbm" {
		return decoded, nil
	}
	colourAt, frame := coloursOf(decoded, p.format), p.frame()
	brighten := func(sample uint16) uint16 { return uint16(min(float64(sample)*opaque/p.fullScale(), opaque)) }
	upright := image.NewRGBA(image.Rect(0, 0, p.Width, p.Height))
	for i := range p.Height * p.Width {
		c := colourAt(i%frame.Dx(), i/frame.Dx())
		x, y := p.turn.place(i%frame.Dx(), i/frame.Dx(), frame)
		upright.SetRGBA64(x, y, color.RGBA64{R: brighten(c.R), G: brighten(c.G), B: brighten(c.B), A: c.A})
	}
	return upright, nil
}
