package stages

// Mask is the shape of a region within its rectangle: for each pixel, row by row, whether it belongs to the region.
// A nil Mask is the whole rectangle.
type Mask []bool

// Has reports whether a pixel belongs to the region.
func (m Mask) Has(pixel int) bool { return m == nil || m[pixel] }

// Pixels lists those that belong to the region, in a rectangle of size pixels.
func (m Mask) Pixels(size int) []int {
	pixels := make([]int, 0, size)
	for pixel := range size {
		if m.Has(pixel) {
			pixels = append(pixels, pixel)
		}
	}
	return pixels
}

// ClearOutside sets to 0 the pixels that a mask leaves out, in any number of images.
func ClearOutside[P Pixel](pixels []P, mask Mask) {
	for pixel, inside := range mask {
		if inside {
			continue
		}
		for at := pixel; at < len(pixels); at += len(mask) {
			pixels[at] = 0
		}
	}
}

// Mask returns the images' shape, or nil if they are whole rectangles. Pixels outside it read as 0.
func (im *Images) Mask() Mask { return im.mask }

// WithMask returns the same pixels with this shape. Unless the images are a view, those outside it must be 0 already.
func (im *Images) WithMask(mask Mask) *Images {
	if mask != nil && len(mask) != im.Size() {
		panic("stages: a mask needs one entry for each pixel")
	}
	shaped := *im
	shaped.mask = mask
	return &shaped
}

// Place says where a region was cut: the index of its image, and its first row and column there. All count from 0.
type Place struct{ Image, Top, Left int }

// Places holds a [Place] for each image, compactly.
type Places []int32

// PlaceSize is the number of entries of [Places] that each image takes.
const PlaceSize = 3

// At returns the place of image i.
func (p Places) At(i int) Place {
	own := p[i*PlaceSize:]
	return Place{int(own[0]), int(own[1]), int(own[2])}
}

// Set stores the place of image i.
func (p Places) Set(i int, place Place) {
	own := p[i*PlaceSize:]
	own[0] = int32(place.Image)
	own[1] = int32(place.Top)
	own[2] = int32(place.Left)
}

// Moved returns the place of a part that begins so many rows and columns into the region.
func (p Place) Moved(down, across int) Place { return Place{p.Image, p.Top + down, p.Left + across} }

// IsCut reports whether the images were cut out of others, and so have places.
func (im *Images) IsCut() bool { return im.windows != nil || len(im.places) > 0 }

// Place returns where image i lies in the images that were first cut. A whole image lies at its own corner.
func (im *Images) Place(i int) Place {
	if w := im.windows; w != nil {
		image, top, left := w.corner(i)
		return w.Base.Place(image).Moved(top, left)
	}
	if len(im.places) == 0 {
		return Place{Image: i}
	}
	return im.places.At(i)
}

// WithPlaces returns the same pixels with these places, which may be nil. A view works its own out.
func (im *Images) WithPlaces(places Places) *Images {
	if im.windows != nil || len(places) > 0 && len(places) != im.Count*PlaceSize {
		panic("stages: places need one entry for each image, and images that are not a view")
	}
	placed := *im
	placed.places = places
	return &placed
}
