package imageset

import (
	"bufio"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/picture"
	"github.com/xp/xp/stages/internal/resample"
)

// decodingBytes is the most that decoding takes for each pixel: 16 bits of four channels, twice where they are
// interlaced, and a float.
const decodingBytes = 24

// page is one image of a set of pictures.
type page struct {
	picture.Page
	file   int    // its place among the files
	path   string // of the file
	name   string // the file's, followed by #1, #2, … in a stack
	offset int    // of its first pixel in the set
}

func (p page) size() int { return p.Height * p.Width }

// fileOfPage returns a page's name without its number in a stack.
func fileOfPage(name string) string {
	if mark := strings.LastIndexByte(name, '#'); mark >= 0 && picture.HasExtension(name[:mark]) {
		return name[:mark]
	}
	return name
}

// readPictures reads all the headers first, so that a set too large for memory is refused at once.
// labels has one for each file, or none.
func (l *loader) readPictures(
	files []string, locate func(string) string, labels stages.Labels,
) (*stages.Images, error) {
	l.picturesIn = l.Path.Name
	if !l.Path.Folder {
		l.picturesIn = path.Dir(l.Path.Name)
	}
	if err := l.Allow("pictures", "range", "background", "channel", "label_level"); err != nil {
		return nil, err
	}
	pages, err := l.readHeaders(files, locate)
	if err != nil {
		return nil, err
	}
	images, err := l.decodePages(pages)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(pages))
	owners := make([]int, len(pages))
	for i, page := range pages {
		names[i] = page.name
		owners[i] = page.file
	}
	return images.WithLabels(labels.Pick(owners), names), nil
}

func (l *loader) readHeaders(files []string, locate func(string) string) ([]page, error) {
	stacks := make([][]picture.Page, len(files))
	err := l.eachCounted(len(files), 64, func(_, i int) error {
		return within(files[i], withFile(locate(files[i]), func(file *os.File) (err error) {
			stacks[i], err = picture.ReadPages(file)
			return err
		}))
	})
	var pages []page
	for i, stack := range stacks {
		for number, header := range stack {
			page := page{Page: header, file: i, path: locate(files[i]), name: files[i]}
			if len(stack) > 1 {
				page.name += "#" + strconv.Itoa(number+1)
			}
			pages = append(pages, page)
		}
	}
	return pages, err
}

// eachCounted calls use for each of count items, on threads, and shows the progress.
func (l *loader) eachCounted(count, block int, use func(worker, i int) error) error {
	l.work.Expect(count)
	return l.work.Each(l.ctx, count, block, func(worker, from, to int) error {
		for i := from; i < to; i++ {
			if err := use(worker, i); err != nil {
				return err
			}
		}
		l.work.Advance(to - from)
		return nil
	})
}

func withFile(path string, use func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return stages.Guard(func() error { return use(file) })
}

// decodePages gives bytes, unless resizing or 16 bits need floats.
func (l *loader) decodePages(pages []page) (*stages.Images, error) {
	total, err := l.placePages(pages)
	if err != nil {
		return nil, err
	}
	resized := slices.ContainsFunc(pages, l.resizes)
	if !resized && !slices.ContainsFunc(pages, page.Deep) {
		bytes, err := decodeAs[uint8](l, pages, total)
		return imagesOfPages(l, pages, bytes), err
	}
	floats, err := decodeAs[float64](l, pages, total)
	if err != nil {
		return nil, err
	}
	if brightest := slices.Max(floats); l.Range == nil && pages[0].Deep() && brightest < dark {
		percent := brightest / 2.55
		l.work.Note("the brightest pixel is %.3g%% of white; `range: [0, 4095]` suits a camera of 12 bits", percent)
	}
	if resized || slices.ContainsFunc(floats, func(grey float64) bool { return grey != float64(uint8(grey)) }) {
		return imagesOfPages(l, pages, floats), nil
	}
	bytes, err := stages.Make[uint8](l.ctx, l.work, "its images", len(floats))
	for i := range bytes {
		bytes[i] = uint8(floats[i])
	}
	return imagesOfPages(l, pages, bytes), err
}

func (l *loader) resizes(p page) bool {
	return l.Height > 0 && (p.Height != l.Height || p.Width != l.Width)
}

// placePages gives each page its offset, claims what the threads need for the largest, and returns the set's pixels.
func (l *loader) placePages(pages []page) (total float64, err error) {
	var largest page
	var most, stored float64 // floats, since a header may claim any size
	for i, page := range pages {
		pixels := float64(page.Height) * float64(page.Width)
		if pixels > most {
			largest = page
			most = pixels
		}
		stored += pixels
		pages[i].offset = int(total)
		if l.Height > 0 {
			pixels = float64(l.Height) * float64(l.Width)
		}
		total += pixels
	}
	what := fmt.Sprintf("%s, which is %d×%d,", largest.name, largest.Height, largest.Width)
	return total, l.work.Reserve(l.ctx, what, decodingBytes*min(stored, most*float64(l.work.Threads())))
}

func decodeAs[P stages.Pixel](l *loader, pages []page, total float64) ([]P, error) {
	const beyondAnyMemory = 1 << 60
	pixels, err := stages.Make[P](l.ctx, l.work, stages.Counted(len(pages), "image"), int(min(total, beyondAnyMemory)))
	if err != nil {
		return nil, fmt.Errorf("%w; a smaller `height` and `width` resize them as they are read", err)
	}
	transparent := make([]bool, len(pages))
	buffers := make([]bufio.Reader, l.work.Threads())
	shallow := make([]resizer[uint8], l.work.Threads())
	deep := make([]resizer[float64], l.work.Threads())
	err = l.eachCounted(len(pages), valuesPerBlock/pages[0].size(), func(worker, i int) error {
		page := pages[i]
		dst := pixels[page.offset:]
		buffer := &buffers[worker]
		return within(page.name, withFile(page.path, func(file *os.File) (err error) {
			switch {
			case !l.resizes(page):
				transparent[i], err = picture.Read(dst[:page.size()], page.Page, file, buffer, l.pictureTones())
			case page.Deep():
				transparent[i], err = deep[worker].read(l, any(dst).([]float64), page, file, buffer)
			default:
				transparent[i], err = shallow[worker].read(l, any(dst).([]float64), page, file, buffer)
			}
			return err
		}))
	})
	if err != nil {
		return nil, err
	}
	if i := slices.Index(transparent, true); i >= 0 && l.Background == "" {
		l.work.Note("%s has transparent pixels, which count as white; `background` chooses", pages[i].name)
	}
	return pixels, nil
}

// resizer keeps what one thread needs to resize pictures, for as long as they have one size.
type resizer[P stages.Pixel] struct {
	height, width int
	greys         []P
	scaler        *resample.Scaler[P]
}

func (r *resizer[P]) read(l *loader, dst []float64, p page, file *os.File, buffer *bufio.Reader) (bool, error) {
	if p.Height != r.height || p.Width != r.width {
		scaler := resample.NewScaler[P](p.Height, p.Width, l.Height, l.Width, l.Fit)
		*r = resizer[P]{p.Height, p.Width, make([]P, p.size()), scaler}
	}
	transparent, err := picture.Read(r.greys, p.Page, file, buffer, l.pictureTones())
	r.scaler.Scale(dst, r.greys)
	return transparent, err
}

func (l *loader) pictureTones() picture.Tones {
	tones := picture.Tones{Channel: channels[l.Channel], OnBlack: l.Background == "black"}
	if l.Range != nil {
		tones.Black = l.Range[0]
		tones.White = l.Range[1]
	}
	return tones
}

// imagesOfPages returns nil without pixels.
func imagesOfPages[P stages.Pixel](l *loader, pages []page, pixels []P) *stages.Images {
	shape := stages.Shape{Count: len(pages), Height: pages[0].Height, Width: pages[0].Width, Levels: 256}
	differs := func(p page) bool { return p.Height != shape.Height || p.Width != shape.Width }
	switch {
	case pixels == nil:
		return nil
	case l.Height > 0:
		shape.Height = l.Height
		shape.Width = l.Width
	case slices.ContainsFunc(pages, differs):
		sizes := make([]stages.Extent, len(pages))
		for i, page := range pages {
			sizes[i] = stages.Extent{Height: page.Height, Width: page.Width, Offset: page.offset}
		}
		return stages.NewMixedImages(shape.Levels, sizes, pixels)
	}
	return stages.NewImages(shape, pixels)
}
