package stages

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// Extent is the size of one image in a set of mixed sizes, and the place of its first pixel.
type Extent struct{ Height, Width, Offset int }

// NewMixedImages returns images that each have a size of their own. The set's Height and Width are 0.
// Only inputs with the option `mixed` are given such a set, and they read it with [Images.One].
func NewMixedImages[P Pixel](levels int, sizes []Extent, pixels []P) *Images {
	images := NewImages(Shape{Count: 1, Height: 1, Width: len(pixels), Levels: levels}, pixels)
	images.Shape = Shape{Count: len(sizes), Levels: levels}
	images.sizes = sizes
	return images
}

// Mixed reports whether the images differ in size.
func (im *Images) Mixed() bool { return len(im.sizes) > 0 }

// One returns image i as a set of its own, without its label and name. It shares the pixels, unless they are a view's.
func (im *Images) One(i int) *Images {
	shape := Shape{Count: 1, Height: im.Height, Width: im.Width, Levels: im.Levels}
	switch {
	case !im.Mixed() && im.isFloat:
		return NewImages(shape, im.ReadFloats(nil, i, i+1))
	case !im.Mixed():
		return NewImages(shape, im.ReadBytes(nil, i, i+1))
	}
	size := im.sizes[i]
	shape.Height, shape.Width = size.Height, size.Width
	if im.isFloat {
		return NewImages(shape, im.floats[size.Offset:][:shape.Size()])
	}
	return NewImages(shape, im.bytes[size.Offset:][:shape.Size()])
}

// refuseMixed returns an error if an argument is, or holds, images of mixed sizes.
func refuseMixed(argument any) error {
	var items []any
	switch argument := argument.(type) {
	case *Images:
		if argument != nil && argument.Mixed() {
			return argument.mixedError()
		}
	case []any:
		items = argument
	case Labelled[any]:
		for _, entry := range argument {
			items = append(items, entry.Value)
		}
	}
	for _, item := range items {
		if err := refuseMixed(item); err != nil {
			return err
		}
	}
	return nil
}

func (im *Images) mixedError() error {
	const fix = "give the dataset a `height` and `width` to resize them all, or cut `regions` from them"
	first := im.sizes[0]
	other := slices.IndexFunc(im.sizes, func(size Extent) bool {
		return size.Height != first.Height || size.Width != first.Width
	})
	if other < 0 {
		return errors.New("the images have sizes of their own; " + fix)
	}
	return fmt.Errorf("this stage needs images of one size, but %s is %d×%d and %s is %d×%d; %s",
		im.Name(other), im.sizes[other].Height, im.sizes[other].Width, im.Name(0), first.Height, first.Width, fix)
}

// mixedParts exports a folder with an NPY file for each image, named by its index.
func (im *Images) mixedParts() []Part {
	parts := make([]Part, im.Count)
	for i := range parts {
		parts[i] = Part{
			Suffix: fmt.Sprintf("/%d.npy", i),
			Write:  func(w io.Writer) error { return im.One(i).Export()[0].Write(w) },
		}
	}
	for _, part := range labelsPart(im.labels, im.names) {
		part.Suffix = "/labels" + part.Suffix
		parts = append(parts, part)
	}
	return parts
}
