package imageset

import (
	"errors"
	"fmt"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/ndarray"
)

// layout says where an array keeps its images' pixels.
type layout struct {
	stages.Shape
	channels int  // grey, grey and alpha, RGB or RGBA
	planar   bool // each channel of an image comes whole, as in PyTorch
}

// fromArray turns an array of any usual shape and type into images.
func (l *loader) fromArray(array *ndarray.Array) (*stages.Images, error) {
	if array.IsText() {
		return nil, errors.New("it holds text, not pixels")
	}
	layout, err := l.layoutOf(array.Shape)
	if err != nil {
		return nil, err
	}
	if layout.Size() == 0 {
		return nil, fmt.Errorf("its images of %d×%d have no pixels", layout.Height, layout.Width)
	}
	layout.Levels = 256
	return l.toPixels(array, layout)
}

func (l *loader) layoutOf(shape []int) (layout, error) {
	of := func(count, height, width, channels int, planar bool) (layout, error) {
		return layout{stages.Shape{Count: count, Height: height, Width: width}, channels, planar}, nil
	}
	described := ndarray.FormatShape(shape)
	either := func(readings string) (layout, error) {
		return layout{}, fmt.Errorf("its shape, %s, may %s; give the images' `height` and `width`", described, readings)
	}
	ownSize := len(shape) >= 2 && shape[0] == l.Height && shape[1] == l.Width
	switch len(shape) {
	case 1:
		if l.Height > 0 && l.fitsRow(shape[0]) {
			return of(1, l.Height, l.Width, 1, false)
		}
	case 2:
		switch {
		case l.Height == 0 && shape[0] == shape[1] && shape[0] > 1:
			return either("be one image or a row for each")
		case l.fitsRow(shape[1]):
			height, width := l.shapeOfRow(shape[1])
			return of(shape[0], height, width, 1, false)
		case ownSize:
			return of(1, shape[0], shape[1], 1, false)
		}
		return layout{}, l.badRow(shape[1], "values")
	case 3:
		switch colour := shape[2] == 3 || shape[2] == 4; {
		case colour && ownSize && shape[1] != shape[2]:
			return of(1, shape[0], shape[1], shape[2], false)
		case colour && l.Height == 0 && min(shape[0], shape[1]) > 2*shape[2]:
			return either("be one image in colour or many narrow ones")
		}
		return of(shape[0], shape[1], shape[2], 1, false)
	case 4:
		isChannels := func(n int) bool { return n >= 1 && n <= 4 }
		last, first := isChannels(shape[3]), isChannels(shape[1])
		if last && first && shape[1]*shape[3] > 1 { // tiny images: their size must tell
			isImage := func(height, width int) bool {
				return height == l.Height && width == l.Width || l.Height == 0 && height == width
			}
			last = isImage(shape[1], shape[2])
			first = isImage(shape[2], shape[3])
			if !last && !first {
				return either("have the channels first or last")
			}
		}
		if last {
			return of(shape[0], shape[1], shape[2], shape[3], false)
		} else if first {
			return of(shape[0], shape[2], shape[3], shape[1], true)
		}
	}
	if len(shape) == 1 {
		const fix = "if they are labels, give the file as `labels`"
		return layout{}, fmt.Errorf("it is a list of %s values, not images; %s", described, fix)
	}
	const shapes = "count×height×width, with up to 4 channels first or last, or a flat row each"
	return layout{}, fmt.Errorf("its shape is %s, and images are %s", described, shapes)
}

// fitsRow reports whether a flat row of that many pixels is an image: of the given size, or else square.
func (l *loader) fitsRow(pixels int) bool {
	if l.Height > 0 {
		return float64(pixels) == float64(l.Height)*float64(l.Width) // which cannot overflow
	}
	side := math.Sqrt(float64(pixels))
	return pixels > 0 && side == math.Floor(side)
}

func (l *loader) shapeOfRow(pixels int) (height, width int) {
	if l.Height > 0 {
		return l.Height, l.Width
	}
	side := int(math.Sqrt(float64(pixels)))
	return side, side
}

func (l *loader) badRow(length int, units string) error {
	for spare := range 2 { // for a column of labels
		if length > 4 && (length-spare)%3 == 0 && l.fitsRow((length-spare)/3) {
			height, width := l.shapeOfRow((length - spare) / 3)
			return fmt.Errorf("its rows have %d %s, like flat images of %d×%d in colour, "+
				"whose channels may lie in any order; save them as an array of count×%[3]d×%[4]d×3, "+
				"or give `height` and `width` if they are grey",
				length, units, height, width)
		}
	}
	if l.Height > 0 {
		return stages.BadSetting("height", "its rows have %d %s, and images of %d×%d have %.0f pixels",
			length, units, l.Height, l.Width, float64(l.Height)*float64(l.Width))
	}
	return fmt.Errorf("its rows have %d %s, which make no square image; give `height` and `width`", length, units)
}
