package stages

import (
	"io"

	"github.com/xp/xp/stages/internal/npy"
)

// ImagesType is the type of *Images.
var ImagesType = &Type{Name: "images", Decode: decodeImages, Example: new(Images).view()}

func (*Images) Type() *Type { return ImagesType }

func (im *Images) View() (any, error) { return im.view(), nil }

func (im *Images) view() map[string]any {
	return map[string]any{"count": im.Count, "height": im.Height, "width": im.Width, "levels": im.Levels, "pixel": im.Pixel}
}

// imagesHeader describes stored pixels and, for a view, the windows over them.
type imagesHeader struct {
	Shape
	Float  bool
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
		base, window = v.Base, &windowShape{im.Height, im.Width, v.Stride, v.Down, v.Across}
	}
	header := imagesHeader{base.Shape, base.isFloat, base.labels.Words, base.names, window, base.sizes}
	return Pack(w, header, base.bytes, Raw(base.floats), Raw(base.labels.Codes))
}

func decodeImages(data []byte) (Value, error) {
	var header imagesHeader
	blocks, err := Unpack(data, &header, 3)
	if err != nil {
		return nil, err
	}
	images := &Images{
		Shape: header.Shape, bytes: blocks[0], floats: FromRaw[float64](blocks[1]), isFloat: header.Float,
		labels: Labels{FromRaw[int32](blocks[2]), header.Words}, names: header.Names, sizes: header.Sizes,
	}
	if v := header.Window; v != nil {
		return NewView(Windows{images, v.Stride, v.Down, v.Across}, v.Height, v.Width), nil
	}
	return images, nil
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
	base, repeat := im, 1
	if im.windows != nil {
		base, repeat = im.windows.Base, im.windows.Down*im.windows.Across
	}
	return append([]Part{pixels}, labelsPart(base.labels, base.names, repeat)...)
}

func writePixels[P Pixel](w io.Writer, im *Images, element npy.Element) error {
	err := npy.WriteHeader(w, element, im.Count, im.Height, im.Width)
	var buffer []P
	batch := 1 + 1<<20/max(1, im.Size())
	for from := 0; from < im.Count && err == nil; from += batch {
		_, err = w.Write(Raw(Read(im, &buffer, from, min(from+batch, im.Count))))
	}
	return err
}
