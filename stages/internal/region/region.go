// Package region reads the shapes that regions can have.
package region

import (
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

// Shape is the setting `shape`: a name alone, or rows of text in which # marks the region's pixels.
type Shape []string

const (
	inside, outside = '#', '.'
	rectangle       = "rectangle"
)

var names = []string{rectangle, "disc", "ring", "cross", "diamond"}

// Drawn reports whether the shape is rows of text, which say its size too.
func (s Shape) Drawn() bool {
	return len(s) > 1 || len(s) == 1 && strings.ContainsAny(s[0], string([]rune{inside, outside}))
}

func (s Shape) name() string {
	if len(s) == 0 {
		return rectangle
	}
	return s[0]
}

// Check refuses a shape that is misspelt, or that is drawn at another size than the settings say. 0 is a size that is
// not given.
func (s Shape) Check(height, width int) error {
	if !s.Drawn() {
		if !slices.Contains(names, s.name()) {
			return stages.BadSetting("shape", "there is no shape %q; %s", s.name(), stages.Suggest(s.name(), names))
		}
		return nil
	}
	for i, row := range s {
		if strings.Trim(row, string([]rune{inside, outside})) != "" {
			return stages.BadSetting("shape", "row %d of the shape is %q; draw it with # for a pixel and . for a gap",
				i+1, row)
		}
		if len(row) != len(s[0]) {
			return stages.BadSetting("shape", "row %d of the shape has %d columns, and row 1 has %d", i+1, len(row),
				len(s[0]))
		}
	}
	switch {
	case !strings.ContainsRune(strings.Join(s, ""), inside):
		return stages.BadSetting("shape", "the shape has no pixels; mark them with #")
	case height != 0 && height != len(s):
		return stages.BadSetting("height", "height is %d, but the shape has %s", height, stages.Counted(len(s), "row"))
	case width != 0 && width != len(s[0]):
		return stages.BadSetting("width", "width is %d, but the shape has %s", width,
			stages.Counted(len(s[0]), "column"))
	}
	return nil
}

// Size returns the size of a drawn shape, and otherwise the one that it is given.
func (s Shape) Size(height, width int) (int, int) {
	if s.Drawn() {
		return len(s), len(s[0])
	}
	return height, width
}

// Mask returns the shape's pixels in a rectangle of its Size, or nil if it fills that.
func (s Shape) Mask(height, width int) stages.Mask {
	mask := make(stages.Mask, height*width)
	for pixel := range mask {
		mask[pixel] = s.has(pixel/width, pixel%width, height, width)
	}
	if !slices.Contains(mask, false) {
		return nil
	}
	return mask
}

func (s Shape) has(row, column, height, width int) bool {
	if s.Drawn() {
		return s[row][column] == inside
	}
	// Twice the distances of the pixel's centre from the middle. Whole numbers keep a pixel on the border exactly on
	// it.
	down := math.Abs(float64(2*row + 1 - height))
	across := math.Abs(float64(2*column + 1 - width))
	h, w := float64(height), float64(width)
	inDisc := func(down, across float64) bool { return down*down*w*w+across*across*h*h <= h*h*w*w }
	switch s.name() {
	case "disc":
		return inDisc(down, across)
	case "ring":
		return inDisc(down, across) && !(inDisc(down+2, across) && inDisc(down, across+2))
	case "cross":
		return down <= 1 || across <= 1
	case "diamond":
		return down*w+across*h <= h*w
	}
	return true
}

// NeedRectangles refuses shaped regions as the input of that name, for a stage that reads a pixel's neighbours.
func NeedRectangles(input string, images *stages.Images) error {
	if images.Mask() == nil {
		return nil
	}
	return stages.BadSetting(input, "%s holds regions of a shape, and this stage needs whole rectangles; "+
		"put it before the stage that gives the shape", input)
}
