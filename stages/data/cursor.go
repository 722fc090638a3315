package data

import "github.com/xp/xp/stages"

// cursor finds images of one size in the pixels that are stored for them. A step to the next window of a view takes no
// division, which is most of what finding one costs.
type cursor struct {
	stages.Windows // of one window in each image, if the images are no view

	position     int
	image        int // of Base
	down, across int // in windows
	offset       int // of the first pixel, among all of Base's
}

func newCursor(images *stages.Images) *cursor {
	if view := images.Windows(); view != nil {
		return &cursor{Windows: *view}
	}
	return &cursor{Windows: stages.Windows{Base: images, Stride: 1, Down: 1, Across: 1}}
}

func (c *cursor) moveTo(position int) {
	steps := position - c.position
	if steps < 0 || c.across+steps >= c.Across {
		c.jumpTo(position)
		return
	}
	c.position = position
	c.across += steps
	c.offset += steps * c.Stride
}

func (c *cursor) jumpTo(position int) {
	row := position / c.Across
	c.position = position
	c.image = row / c.Down
	c.down, c.across = row%c.Down, position%c.Across
	c.offset = c.image*c.Base.Size() + (c.down*c.Base.Width+c.across)*c.Stride
}

// place is [stages.Images.Place].
func (c *cursor) place() stages.Place {
	return c.Base.Place(c.image).Moved(c.down*c.Stride, c.across*c.Stride)
}

// basePixels returns all the pixels that offsets refer to.
func basePixels[P stages.Pixel](c *cursor) []P { return stages.Read[P](c.Base, nil, 0, c.Base.Count) }
