package data

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
)

// Crop is the stage `crop`.
var Crop = stages.Define("crop", "Cuts the same region out of each image.", crop)

type cropIn struct {
	Images *stages.Images `xp:"images" doc:"what to cut from"`
	Top    int            `xp:"top" default:"1" min:"1" doc:"the first row, counted from 1"`
	Left   int            `xp:"left" default:"1" min:"1" doc:"the first column, counted from 1"`
	Height *int           `xp:"height" min:"1" doc:"how many rows; by default down to the last"`
	Width  *int           `xp:"width" min:"1" doc:"how many columns; by default across to the last"`
	Shape  region.Shape   `xp:"shape" default:"rectangle" doc:"rectangle, disc, ring, cross or diamond; or rows of text, such as [\".#.\", \"###\", \".#.\"], which give the size too"`
}

func (in cropIn) Check() error { return in.Shape.Check(orZero(in.Height), orZero(in.Width)) }

func orZero(setting *int) int {
	if setting == nil {
		return 0
	}
	return *setting
}

// rectangle is a part of an image. Its corner counts from 0.
type rectangle struct{ top, left, height, width int }

func crop(ctx context.Context, w *stages.Work, in cropIn) (imagesOut, error) {
	if in.Shape.Drawn() {
		height, width := in.Shape.Size(0, 0)
		in.Height, in.Width = &height, &width
	}
	height, err := extent("top", in.Top, "height", in.Height, in.Images.Height, "rows")
	if err != nil {
		return imagesOut{}, err
	}
	width, err := extent("left", in.Left, "width", in.Width, in.Images.Width, "columns")
	if err != nil {
		return imagesOut{}, err
	}
	part := rectangle{in.Top - 1, in.Left - 1, height, width}
	mask, err := in.mask(part)
	if err != nil {
		return imagesOut{}, err
	}
	if in.Images.Windows() == nil {
		return result(copyRectangle(ctx, w, in.Images, part, mask))
	}
	// The same part of every window is a smaller window over a part of the base.
	windows := *in.Images.Windows()
	part.height += (windows.Down - 1) * windows.Stride
	part.width += (windows.Across - 1) * windows.Stride
	windows.Base, err = copyRectangle(ctx, w, windows.Base, part, nil)
	if err != nil {
		return imagesOut{}, err
	}
	return imagesOut{stages.NewView(windows, height, width).WithMask(mask)}, nil
}

// mask returns the pixels of the part that lie both in the crop's shape and in the images' own.
func (in cropIn) mask(part rectangle) (stages.Mask, error) {
	own := in.Shape.Mask(part.height, part.width)
	both := make(stages.Mask, part.height*part.width)
	for pixel := range both {
		row := part.top + pixel/part.width
		column := part.left + pixel%part.width
		both[pixel] = own.Has(pixel) && in.Images.Mask().Has(row*in.Images.Width+column)
	}
	switch {
	case !slices.Contains(both, true):
		return nil, stages.BadSetting("images", "the crop lies wholly outside the shape of these regions")
	case !slices.Contains(both, false):
		return nil, nil
	}
	return both, nil
}

// extent returns the length of a crop along one axis, on which the images have size units.
func extent(startSetting string, start int, lengthSetting string, length *int, size int, units string) (int, error) {
	room := size - start + 1
	switch {
	case room < 1:
		return 0, stages.BadSetting(startSetting, "%s is %d, but the images' %s run from 1 to %d", startSetting, start,
			units, size)
	case length == nil:
		return room, nil
	case *length > room:
		return 0, stages.BadSetting(lengthSetting,
			"%s is %d, but the images' %s end at %d, so from %s %d it can be at most %d", lengthSetting, *length, units,
			size, startSetting, start, room)
	}
	return *length, nil
}

// copyRectangle returns that part of each image, in the shape of mask, and never a view.
func copyRectangle(
	ctx context.Context, w *stages.Work, images *stages.Images, part rectangle, mask stages.Mask,
) (*stages.Images, error) {
	copyPart := copyRectangleOf[uint8]
	if images.IsFloat() {
		copyPart = copyRectangleOf[float64]
	}
	parts, err := copyPart(ctx, w, images, part, mask)
	if err != nil {
		return nil, err
	}
	return withPlaces(ctx, w, parts.WithMask(mask), func(i int) stages.Place {
		return images.Place(i).Moved(part.top, part.left)
	})
}

func copyRectangleOf[P stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, part rectangle, mask stages.Mask,
) (*stages.Images, error) {
	shape := stages.Shape{Count: images.Count, Height: part.height, Width: part.width, Levels: images.Levels}
	corner := part.top*images.Width + part.left
	return transform(ctx, w, images, shape, func() func(dst, src []P) {
		return func(dst, src []P) {
			for i := range len(dst) / shape.Size() {
				copyWindow(dst[i*shape.Size():][:shape.Size()], src[i*images.Size()+corner:], part.width, images.Width)
			}
			stages.ClearOutside(dst, mask)
		}
	})
}
