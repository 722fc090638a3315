package data

import (
	"context"
	"unsafe"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// bands holds images so that one pixel of them all is quick to read and write. A band is a few images. It has their
// first pixels side by side, then their second ones, and so on. Each band lies where its images will, so turning the
// bands into images needs a copy of only one at a time.
type bands[P stages.Pixel] struct {
	pixels      []P
	count, size int // of the images
	perBand     int // images; the last band may have fewer
	buffers     [][]P
}

func newBands[P stages.Pixel](ctx context.Context, w *stages.Work, shape stages.Shape) (*bands[P], error) {
	pixels, err := newPixels[P](ctx, w, shape)
	if err != nil {
		return nil, err
	}
	b := &bands[P]{pixels: pixels, count: shape.Count, size: shape.Size(), buffers: make([][]P, w.Threads())}
	b.perBand = max(imagesInBand(b.count), batchOf(b.size))

	// Each thread holds one pixel of all images, and later one band. Neither adds up to more than all pixels.
	inBuffers := min(w.Threads()*max(b.count, b.perBand*b.size), len(pixels))
	return b, w.Reserve(ctx, "shuffling", float64(inBuffers)*float64(unsafe.Sizeof(P(0))))
}

// imagesInBand lets one pixel's values fill some cache lines, if that leaves several bands for the threads to share.
func imagesInBand(count int) int { return min(max(count/8, 8), 4*tile) }

// scratch returns a worker's own buffer, with that length and any content.
func (b *bands[P]) scratch(worker, length int) []P {
	if len(b.buffers[worker]) < length {
		b.buffers[worker] = slice.MakeLarge[P](length)
	}
	return b.buffers[worker][:length]
}

// fill copies the images in.
func (b *bands[P]) fill(ctx context.Context, w *stages.Work, images *stages.Images) error {
	return w.Each(ctx, b.count, b.perBand, func(worker, from, to int) error {
		source := stages.Read(images, &b.buffers[worker], from, to)
		transpose(b.pixels[from*b.size:], to-from, source, b.size, to-from, b.size)
		return nil
	})
}

// readPixel gives one pixel's value in each image.
func (b *bands[P]) readPixel(values []P, pixel int) {
	for first := 0; first < b.count; first += b.perBand {
		copy(values[first:], b.inBand(first, pixel))
	}
}

// writePixel sets one pixel's value in each image.
func (b *bands[P]) writePixel(values []P, pixel int) {
	for first := 0; first < b.count; first += b.perBand {
		copy(b.inBand(first, pixel), values[first:])
	}
}

// inBand returns one pixel's values in the band that begins with the given image.
func (b *bands[P]) inBand(first, pixel int) []P {
	images := min(b.perBand, b.count-first)
	return b.pixels[first*b.size+pixel*images:][:images]
}

// intoImages rearranges the pixels to lie image by image, and returns them. That is the end of the bands.
func (b *bands[P]) intoImages(ctx context.Context, w *stages.Work) ([]P, error) {
	return b.pixels, w.Each(ctx, b.count, b.perBand, func(worker, from, to int) error {
		images := b.pixels[from*b.size : to*b.size]
		band := b.scratch(worker, len(images))
		copy(band, images)
		transpose(images, b.size, band, to-from, b.size, to-from)
		return nil
	})
}
