package stages

import (
	"fmt"

	"github.com/xp/xp/stages/internal/slice"
)

// Shape is the size of a set of images.
type Shape struct {
	Count, Height, Width int
	// Levels is from 2 to 256. Pixels, whether bytes or floats, run from 0 (black) to Levels − 1 (white),
	// unless they are signed: see [Images.IsSigned].
	Levels int
}

// Size returns the number of pixels in one image.
func (s Shape) Size() int { return s.Height * s.Width }

// Images is a set of equal-sized grey images or patches, in bytes or floats. It may be a view: the windows of other
// images, which take no memory of their own. So read pixels in batches, with [Images.ReadBytes] or [Images.ReadFloats].
type Images struct {
	Shape

	bytes   []uint8
	floats  []float64
	isFloat bool
	signed  bool
	labels  Labels
	names   []string
	mask    Mask
	places  Places
	windows *Windows
	sizes   []Extent // where each image has its own
}

// Windows is the geometry of a view. Its images run through Base image by image, and within each row by row.
type Windows struct {
	Base         *Images // never a view itself, and without a mask
	Stride       int
	Down, Across int // the numbers of positions in one image of Base
}

func (w *Windows) perImage() int { return w.Down * w.Across }

// corner returns the image of Base that window i lies in, and its first row and column there.
func (w *Windows) corner(i int) (image, top, left int) {
	position := i % w.perImage()
	return i / w.perImage(), position / w.Across * w.Stride, position % w.Across * w.Stride
}

// Pixel is the type of an image's pixels.
type Pixel interface{ uint8 | float64 }

// NewImages returns images that keep pixels, which run image by image and row by row.
func NewImages[P Pixel](shape Shape, pixels []P) *Images {
	if len(pixels) != shape.Count*shape.Size() {
		const message = "stages: %d pixels do not make %d images of %d×%d"
		panic(fmt.Sprintf(message, len(pixels), shape.Count, shape.Height, shape.Width))
	}
	images := &Images{Shape: shape}
	switch pixels := any(pixels).(type) {
	case []uint8:
		images.bytes = pixels
	case []float64:
		images.floats = pixels
		images.isFloat = true
	}
	return images
}

// NewView returns the windows of the given size. They must lie within the images of windows.Base.
func NewView(windows Windows, height, width int) *Images {
	base := windows.Base
	shape := Shape{Count: base.Count * windows.perImage(), Height: height, Width: width, Levels: base.Levels}
	return &Images{Shape: shape, isFloat: base.isFloat, signed: base.signed, windows: &windows}
}

// WithLabels returns the same pixels with these labels and names, either of which may be empty.
// A view takes its base's, and cannot have its own.
func (im *Images) WithLabels(labels Labels, names []string) *Images {
	labelsFit := !labels.Given() || len(labels.Codes) == im.Count
	namesFit := len(names) == 0 || len(names) == im.Count
	if im.windows != nil || !labelsFit || !namesFit {
		panic("stages: labels and names need one entry for each image, and images that are not a view")
	}
	labelled := *im
	labelled.labels = labels
	labelled.names = names
	return &labelled
}

// IsFloat reports whether the pixels are floats.
func (im *Images) IsFloat() bool { return im.isFloat }

// IsSigned reports whether the pixels are floats of either sign and any size, with no black or white, as normalised
// pixels and features are. Levels − 1 is then only their unit.
func (im *Images) IsSigned() bool { return im.signed }

// WithSigned returns the same pixels, marked as signed or not. Signed images hold floats.
func (im *Images) WithSigned(signed bool) *Images {
	marked := *im
	marked.signed = signed
	return &marked
}

// Windows returns the geometry of a view, or nil.
func (im *Images) Windows() *Windows { return im.windows }

// Labels returns a label for each image, if they have any. For a view this builds the list; Label does not.
func (im *Images) Labels() Labels {
	if im.windows == nil {
		return im.labels
	}
	base := im.windows.Base.labels
	return Labels{repeatEach(base.Codes, im.windows.perImage()), base.Words}
}

// Names returns a name for each image, such as its file's, or nil.
func (im *Images) Names() []string {
	if im.windows == nil {
		return im.names
	}
	return repeatEach(im.windows.Base.names, im.windows.perImage())
}

func repeatEach[T any](items []T, times int) []T {
	if len(items) == 0 {
		return nil
	}
	repeated := make([]T, len(items)*times)
	slice.Stretch(repeated, items)
	return repeated
}

// Label returns image i's label as an int or a string, or nil.
func (im *Images) Label(i int) any {
	base, n, _ := im.locate(i)
	return base.labels.Cell(n)
}

// Name returns image i's name, or "".
func (im *Images) Name(i int) string {
	if base, n, _ := im.locate(i); len(base.names) > 0 {
		return base.names[n]
	}
	return ""
}

// PickLabels returns the labels and names of the images at the given positions, ready for WithLabels.
func (im *Images) PickLabels(positions []int) (Labels, []string) {
	if im.windows == nil {
		return im.labels.Pick(positions), slice.Pick(im.names, positions)
	}
	owners := make([]int, len(positions))
	for i, position := range positions {
		_, owners[i], _ = im.locate(position)
	}
	return im.windows.Base.PickLabels(owners)
}

// locate returns the images that hold image i's pixels, which of them it lies in, and the offset of its first pixel.
func (im *Images) locate(i int) (base *Images, n, offset int) {
	w := im.windows
	if w == nil {
		return im, i, i * im.Size()
	}
	n, top, left := w.corner(i)
	return w.Base, n, n*w.Base.Size() + top*w.Base.Width + left
}

// At returns one pixel. Everything counts from 0.
func (im *Images) At(i, row, column int) float64 {
	if !im.mask.Has(row*im.Width + column) {
		return 0
	}
	base, _, offset := im.locate(i)
	offset += row*base.Width + column
	if im.isFloat {
		return base.floats[offset]
	}
	return float64(base.bytes[offset])
}

// Pixel returns one pixel as users count: the image from 0, and the row and column from 1.
// It is an int, or a float64 where the images hold floats.
func (im *Images) Pixel(index, row, column int) (any, error) {
	if index < 0 || index >= im.Count {
		return nil, fmt.Errorf("there is no image %d among %d, which count from 0", index, im.Count)
	}
	if im.Mixed() {
		return im.One(index).Pixel(0, row, column)
	}
	if row < 1 || row > im.Height || column < 1 || column > im.Width {
		return nil, fmt.Errorf("pixel <%d,%d> is outside images of %d×%d; rows and columns count from 1", row, column,
			im.Height, im.Width)
	}
	value := im.At(index, row-1, column-1)
	if im.isFloat {
		return value, nil
	}
	return int(value), nil
}

// ReadBytes returns the pixels of the images from ≤ i < to, which must not be floats. The result is read-only: it is
// the images' own memory where possible, and otherwise *buffer, which grows as needed. buffer may be nil.
func (im *Images) ReadBytes(buffer *[]uint8, from, to int) []uint8 {
	switch {
	case im.isFloat:
		panic("stages: ReadBytes of images that hold floats")
	case im.windows == nil:
		return im.bytes[from*im.Size() : to*im.Size()]
	}
	return copyPixels(im, buffer, from, to, im.windows.Base.bytes, func(dst, src []uint8) { copy(dst, src) })
}

// ReadFloats is like ReadBytes, for images of either kind.
func (im *Images) ReadFloats(buffer *[]float64, from, to int) []float64 {
	base := im
	if im.windows != nil {
		base = im.windows.Base
	} else if im.isFloat {
		return im.floats[from*im.Size() : to*im.Size()]
	}
	if im.isFloat {
		return copyPixels(im, buffer, from, to, base.floats, func(dst, src []float64) { copy(dst, src) })
	}
	return copyPixels(im, buffer, from, to, base.bytes, func(dst []float64, src []uint8) {
		for i, pixel := range src {
			dst[i] = float64(pixel)
		}
	})
}

// Read is ReadBytes or ReadFloats, for code that is generic over pixels.
func Read[P Pixel](im *Images, buffer *[]P, from, to int) []P {
	if bytes, ok := any(buffer).(*[]uint8); ok {
		return any(im.ReadBytes(bytes, from, to)).([]P)
	}
	return any(im.ReadFloats(any(buffer).(*[]float64), from, to)).([]P)
}

// copyPixels moves images out of source, a row at a time, into the buffer.
func copyPixels[D, S Pixel](im *Images, buffer *[]D, from, to int, source []S, move func(dst []D, src []S)) []D {
	if buffer == nil {
		buffer = new([]D)
	}
	size := (to - from) * im.Size()
	if cap(*buffer) < size {
		*buffer = make([]D, size)
	}
	pixels := (*buffer)[:size]
	if im.windows == nil {
		move(pixels, source[from*im.Size():to*im.Size()])
		return pixels
	}
	rest := pixels
	for i := from; i < to; i++ {
		base, _, offset := im.locate(i)
		for range im.Height {
			move(rest[:im.Width], source[offset:offset+im.Width])
			rest = rest[im.Width:]
			offset += base.Width
		}
	}
	ClearOutside(pixels, im.mask)
	return pixels
}

// ImageRow is what an expression sees of one image.
type ImageRow struct {
	Index int                                `expr:"index"`
	Label any                                `expr:"label"`
	Name  string                             `expr:"name"`
	Pixel func(row, column int) (any, error) `expr:"pixel"`

	// Where a region was cut: its image from 0, and its row and column from 1. A parameter of the same name hides
	// these.
	Image int `expr:"image" yields:"true"`
	Top   int `expr:"top" yields:"true"`
	Left  int `expr:"left" yields:"true"`
}
