package data

import (
	"context"

	"github.com/xp/xp/stages"
)

// Crop is the stage `crop`.
var Crop = stages.Define("crop", "Cuts the same rectangle out of each image.", crop)

type cropIn struct {
	Images *stages.Images `xp:"images" doc:"what to cut from"`
	Top    int            `xp:"top" default:"1" min:"1" doc:"the first row, counted from 1"`
	Left   int            `xp:"left" default:"1" min:"1" doc:"the first column, counted from 1"`
	Height *int           `xp:"height" min:"1" doc:"how many rows; by default down to the last"`
	Width  *int           `xp:"width" min:"1" doc:"how many columns; by default across to the last"`
}

// rectangle is a part of an image. Its corner counts from 0.
type rectangle struct{ top, left, height, width int }

func crop(ctx context.Context, w *stages.Work, in cropIn) (imagesOut, error) {
	height, err := extent("top", in.Top, "height", in.Height, in.Images.Height, "rows")
	if err != nil {
		return imagesOut{}, err
	}
	width, err := extent("left", in.Left, "width", in.Width, in.Images.Width, "columns")
	if err != nil {
		return imagesOut{}, err
	}
	part := rectangle{in.Top - 1, in.Left - 1, height, width}
	if in.Images.Windows() == nil {
		return result(copyRectangle(ctx, w, in.Images, part))
	}
	// The same part of every window is a smaller window over a part of the base.
	windows := *in.Images.Windows()
	part.height += (windows.Down - 1) * windows.Stride
	part.width += (windows.Across - 1) * windows.Stride
	if windows.Base, err = copyRectangle(ctx, w, windows.Base, part); err != nil {
		return imagesOut{}, err
	}
	return imagesOut{stages.NewView(windows, height, width)}, nil
}

// extent returns the length of a crop along one axis, on which the images have size units.
func extent(startSetting string, start int, lengthSetting string, length *int, size int, units string) (int, error) {
	room := size - start + 1
	switch {
	case room < 1:
		return 0, stages.BadSetting(startSetting, "%s is %d, but the images' %s run from 1 to %d", startSetting, start, units, size)
	case length == nil:
		return room, nil
	case *length > room:
		return 0, stages.BadSetting(lengthSetting, "%s is %d, but the images' %s end at %d, so from %s %d it can be at most %d",
			lengthSetting, *length, units, size, startSetting, start, room)
	}
	return *length, nil
}

// copyRectangle returns that part of each image, and never a view.
func copyRectangle(ctx context.Context, w *stages.Work, images *stages.Images, part rectangle) (*stages.Images, error) {
	if images.IsFloat() {
		return copyRectangleOf[float64](ctx, w, images, part)
	}
	return copyRectangleOf[uint8](ctx, w, images, part)
}

func copyRectangleOf[P stages.Pixel](ctx context.Context, w *stages.Work, images *stages.Images, part rectangle) (*stages.Images, error) {
	shape := stages.Shape{Count: images.Count, Height: part.height, Width: part.width, Levels: images.Levels}
	return transform(ctx, w, images, shape, func() func(dst, src []P) {
		return func(dst, src []P) {
			for ; len(dst) > 0; dst, src = dst[shape.Size():], src[images.Size():] {
				copyWindow(dst[:shape.Size()], src[part.top*images.Width+part.left:], part.width, images.Width)
			}
		}
	})
}
