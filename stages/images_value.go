package stages

import (
	"io"

	"github.com/xp/xp/stages/internal/npy"
	"github.com/xp/xp/stages/internal/pack"
)

// ImagesType is the type of *Images.
var ImagesType = &Type{Name: "images", Decode: decodeImages, Example: new(Images).view()}

func (*Images) Type() *Type { return ImagesType }

func (im *Images) View() (any, error) { return im.view(), nil }

func (im *Images) view() map[string]any {
	return map[string]any{
		"count":  im.Count,
		"height": im.Height,
		"width":  im.Width,
		"levels": im.Levels,
		"pixel":  im.Pixel,
	}
}

// imagesHeader describes stored pixels and, for a view, the windows over them.
type imagesHeader struct {
	Shape
	Float  bool
	Signed bool         `json:",omitempty"`
	Mask   Mask         `json:",omitempty"` // of the windows, if there are any
	Words  []string     `json:",omitempty"`
	Names  []string     `json:",omitempty"`
	Window *windowShape `json:",omitempty"`
	Sizes  []Extent     `json:",omitempty"`
}

type windowShape struct{ Height, Width, Stride, Down, Across int }

// Encode stores a view with its base, so that it refers to nothing else.
func (im *Images) Encode(w io.Writer) error {
	base := im
	var window *windowShape
	if v := im.windows; v != nil {
		base = v.Base
		window = &windowShape{Height: im.Height, Width: im.Width, Stride: v.Stride, Down: v.Down, Across: v.Across}
	}
	header := imagesHeader{
		Shape:  base.Shape,
		Float:  base.isFloat,
		Signed: im.signed,
		Mask:   im.mask,
		Words:  base.labels.Words,
		Names:  base.names,
		Window: window,
		Sizes:  base.sizes,
	}
	return pack.Write(w, header, base.bytes, pack.Raw(base.floats), pack.Raw(base.labels.Codes), pack.Raw(base.places))
}

func decodeImages(data []byte) (Value, error) {
	var header imagesHeader
	blocks, err := pack.Read(data, &header, 4)
	if err != nil {
		return nil, err
	}
	images := &Images{
		Shape:   header.Shape,
		bytes:   blocks[0],
		floats:  pack.FromRaw[float64](blocks[1]),
		isFloat: header.Float,
		signed:  header.Signed,
		labels:  Labels{Codes: pack.FromRaw[int32](blocks[2]), Words: header.Words},
		names:   header.Names,
		places:  pack.FromRaw[int32](blocks[3]),
		sizes:   header.Sizes,
	}
	if v := header.Window; v != nil {
		images = NewView(Windows{images, v.Stride, v.Down, v.Across}, v.Height, v.Width)
	}
	return images.WithMask(header.Mask), nil
}

func (im *Images) Export() []Part {
	if im.Mixed() {
		return im.mixedParts()
	}
	pixels := Part{Suffix: ".npy", Write: func(w io.Writer) error {
		if im.isFloat {
			return writePixels[float64](w, im, npy.Float64)
		}
		return writePixels[uint8](w, im, npy.Uint8)
	}}
	if !im.IsCut() {
		return append([]Part{pixels}, labelsPart(im.labels, im.names)...)
	}
	return []Part{pixels, {Suffix: ".csv", Write: im.writePlaces}}
}

// writePlaces writes a row for each region: its label and name, and where it was cut, as users count.
func (im *Images) writePlaces(w io.Writer) error {
	var image, top, left Cells
	for i := range im.Count {
		place := im.Place(i)
		image.AppendInt(place.Image)
		top.AppendInt(place.Top + 1)
		left.AppendInt(place.Left + 1)
	}
	table := labelsTable(im.Count, im.Labels(), im.Names())
	return table.WithColumn("image", &image).WithColumn("top", &top).WithColumn("left", &left).WriteSpreadsheet(w)
}

func writePixels[P Pixel](w io.Writer, im *Images, element npy.Element) error {
	err := npy.WriteHeader(w, element, im.Count, im.Height, im.Width)
	var buffer []P
	const pixelsInBatch = 1 << 20
	batch := 1 + pixelsInBatch/max(1, im.Size())
	for from := 0; from < im.Count && err == nil; from += batch {
		pixels := Read(im, &buffer, from, min(from+batch, im.Count))
		_, err = w.Write(pack.Raw(pixels))
	}
	return err
}
