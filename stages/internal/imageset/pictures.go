package imageset

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/picture"
	"github.com/xp/xp/stages/internal/resample"
)

// decodingBytes is the most that decoding takes for each pixel: 16 bits of four channels, twice where they are interlaced.
const decodingBytes = 16

// readPictures reads all the headers first, so that mixed sizes and sets too large for memory are refused at once.
func (l *loader) readPictures(names []string, locate func(name string) string) (*stages.Images, error) {
	if err := l.Allow("pictures", "range", "background"); err != nil {
		return nil, err
	}
	eachFile := func(block int, use func(worker, i int, file *os.File) error) error {
		l.work.Expect(len(names))
		return l.work.Each(l.ctx, len(names), block, func(worker, from, to int) error {
			for i := from; i < to; i++ {
				if err := withPicture(locate(names[i]), func(file *os.File) error { return use(worker, i, file) }); err != nil {
					return within(names[i], err)
				}
			}
			l.work.Advance(to - from)
			return nil
		})
	}
	headers := make([]picture.Header, len(names))
	err := eachFile(64, func(_, i int, file *os.File) (err error) {
		if headers[i], err = picture.ReadHeader(file); err == nil && min(headers[i].Height, headers[i].Width) < 1 {
			return errors.New("it has no pixels")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	shape, resized, err := l.shapeOfPictures(names, headers)
	if err != nil {
		return nil, err
	}
	largest, err := l.reserveForDecoding(names, headers)
	if err != nil {
		return nil, err
	}

	var bytes []uint8
	var floats []float64
	what := fmt.Sprintf("%s of %d×%d", stages.Counted(shape.Count, "image"), shape.Height, shape.Width)
	if resized {
		floats, err = stages.Make[float64](l.ctx, l.work, what, shape.Count, shape.Height, shape.Width)
	} else {
		bytes, err = stages.Make[uint8](l.ctx, l.work, what, shape.Count, shape.Height, shape.Width)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; a smaller `height` and `width` resize them as they are read", err)
	}
	tones := picture.Tones{OnBlack: l.Background == "black"}
	if l.Range != nil {
		tones.Black, tones.White = l.Range[0], l.Range[1]
	}
	transparent, readers := make([]bool, len(names)), make([]bufio.Reader, l.work.Threads())
	err = eachFile(valuesPerBlock/largest, func(worker, i int, file *os.File) (err error) {
		header, reader := headers[i], &readers[worker]
		if reader.Reset(file); !resized {
			transparent[i], err = header.Read(bytes[i*shape.Size():][:shape.Size()], reader, tones)
			return err
		}
		greys := make([]uint8, header.Height*header.Width)
		transparent[i], err = header.Read(greys, reader, tones)
		resample.NewScaler[uint8](header.Height, header.Width, shape.Height, shape.Width, l.Fit).Scale(floats[i*shape.Size():], greys)
		return err
	})
	if i := slices.Index(transparent, true); i >= 0 && l.Background == "" {
		l.work.Note("%s has transparent pixels, which count as white; `background` chooses", names[i])
	}
	if resized {
		return stages.NewImages(shape, floats), err
	}
	return stages.NewImages(shape, bytes), err
}

func withPicture(path string, use func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	switch err := stages.Guard(func() error { return use(file) }); {
	case errors.Is(err, image.ErrFormat):
		return errors.New("it is not a PNG, JPEG, BMP, GIF, TIFF or WebP picture, whatever its name")
	case err != nil:
		return fmt.Errorf("it is cut short, damaged, or a rare kind of its format (%v); save it again", err)
	}
	return nil
}

// shapeOfPictures returns the shape of the result, and whether any picture has another size.
func (l *loader) shapeOfPictures(names []string, headers []picture.Header) (shape stages.Shape, resized bool, err error) {
	shape = stages.Shape{Count: len(names), Height: l.Height, Width: l.Width, Levels: 256}
	if l.Height == 0 {
		shape.Height, shape.Width = headers[0].Height, headers[0].Width
	}
	other := slices.IndexFunc(headers, func(h picture.Header) bool { return h.Height != shape.Height || h.Width != shape.Width })
	if other >= 0 && l.Height == 0 {
		return shape, false, fmt.Errorf("%s is %d×%d and %s is %d×%d; give `height` and `width` to resize them all",
			names[other], headers[other].Height, headers[other].Width, names[0], shape.Height, shape.Width)
	}
	return shape, other >= 0, nil
}

// reserveForDecoding claims what the threads need for the largest picture, and returns its number of pixels.
func (l *loader) reserveForDecoding(names []string, headers []picture.Header) (int, error) {
	var largest, total float64
	var what string
	for i, header := range headers {
		pixels := float64(header.Height) * float64(header.Width)
		if total += pixels; pixels > largest {
			largest, what = pixels, fmt.Sprintf("%s, which is %d×%d,", names[i], header.Height, header.Width)
		}
	}
	return int(largest), l.work.Reserve(l.ctx, what, decodingBytes*min(total, largest*float64(l.work.Threads())))
}
