package imageset

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"io"
	"slices"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

func encoded(encode func(io.Writer, image.Image) error, picture image.Image) string {
	var buffer bytes.Buffer
	encode(&buffer, picture)
	return buffer.String()
}

func grey(width int, pixels ...uint8) *image.Gray {
	return &image.Gray{Pix: pixels, Stride: width, Rect: image.Rect(0, 0, width, len(pixels)/width)}
}

func TestKindsOfPicture(t *testing.T) {
	var palette color.Palette
	for v := range 6 {
		palette = append(palette, color.Gray{uint8(255 - 51*v)})
	}
	frame, examples := image.Rect(0, 0, 2, 2), map[string]example{}
	for kind, canvas := range map[string]draw.Image{
		"grey": image.NewGray(frame), "deep": image.NewGray16(frame), "colour": image.NewNRGBA(frame),
		"deep colour": image.NewNRGBA64(frame), "palette": image.NewPaletted(frame, palette),
	} {
		for extension, encode := range map[string]func(io.Writer, image.Image) error{
			".png": png.Encode, ".PNG": png.Encode, ".bmp": bmp.Encode,
			".tif": func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) },
			".gif": func(w io.Writer, m image.Image) error {
				return gif.Encode(w, m, &gif.Options{NumColors: 256, Quantizer: fixedPalette(palette)})
			},
		} {
			folder := files{}
			for i, name := range []string{"cat/1", "dog/1"} {
				draw.Draw(canvas, frame, grey(2, sample[4*i:4*i+4]...), image.Point{}, draw.Src)
				folder[name+extension] = encoded(encode, canvas)
			}
			examples[kind+extension] = example{folder, Source{}, worded}
		}
	}
	colours := files{"a.png": encoded(png.Encode, &image.NRGBA{Pix: []uint8{0, 255, 0, 255, 255, 255, 255, 51}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)})}
	examples["on white"] = example{colours, Source{}, "[150 255] [<nil>] [a.png has transparent"}
	examples["on black"] = example{colours, Source{Background: "black"}, "[150 51]"}
	examples["a mask"] = example{files{"a.png": encoded(png.Encode, grey(2, 0, 1))}, Source{Range: []float64{0, 1}}, "[0 255]"}
	check(t, examples)
}

type fixedPalette color.Palette

func (p fixedPalette) Quantize(color.Palette, image.Image) color.Palette { return color.Palette(p) }

func TestFolders(t *testing.T) {
	a, b, dot := encoded(png.Encode, grey(2, sample[:4]...)), encoded(png.Encode, grey(2, sample[4:]...)), encoded(png.Encode, grey(1, 9))
	huge := []byte(dot)
	copy(huge[16:], "\x00\x10\x00\x00\x00\x10\x00\x00")
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	parts := files{"train/7/1.png": dot, "test/cat/1.png": a, "test/dog/1.png": b}
	check(t, map[string]example{
		"natural order": {files{"2.png": a, "10.png": b}, Source{}, unlabelled},
		"numbers":       {files{"2/x.png": a, "10/x.png": b}, Source{}, "153 51] [2 10]"},
		"clutter":       {files{"cat/1.png": a, "dog/1.png": b, ".DS_Store": "", "cat/Thumbs.db": "", "cat/._1.png": "", "__MACOSX/1.png": "", "README": ""}, Source{}, worded},
		"wrapped":       {files{"pets/cat/1.png": a, "pets/dog/1.png": b}, Source{}, worded},
		"deeper":        {files{"cat/1.png": a, "dog/more/1.png": b}, Source{}, "may be dog or more; set `label_level` to 1 or 2"},
		"upper level":   {files{"cat/1.png": a, "dog/more/1.png": b}, Source{LabelLevel: 1}, worded},
		"lower level":   {files{"seg_test/cat/1.png": a, "seg_train/dog/1.png": b}, Source{LabelLevel: 2}, worded},
		"no such level": {files{"cat/1.png": a, "dog/1.png": b}, Source{LabelLevel: 2}, "no folder at level 2"},
		"odd part":      {files{"train/cat/1.png": a, "holdout/cat/1.png": b}, Source{}, "`label_level`"},
		"part chosen":   {files{"train/cat/1.png": a, "train/dog/1.png": b, "holdout/cat/1.png": b}, Source{Split: "train"}, worded},
		"parts":         {parts, Source{Split: "test"}, worded},
		"class train":   {files{"car/1.png": a, "train/1.png": b}, Source{}, "[car train]"},
		"by file name":  {files{"2.png": a, "10.png": b, "labels": "file,kind\n10.png,3\n2.png,7\n"}, Source{}, labelled},
		"by stem":       {files{"2.png": a, "10.png": b, "labels": "id,label\n10,3\n2,7\n"}, Source{}, labelled},
		"resized":       {files{"1.png": a, "2.png": dot}, Source{Height: 1, Width: 1, Fit: "stretch"}, "1×1 floats [102 9]"},
		"stack":         {files{"cat/a.pgm": "P5 1 1 255 a P5 1 1 255 b", "dog/b.pgm": "P5 1 1 255 c"}, Source{}, "[97 98 99] [cat cat dog]"},
		"16 bits":       {files{"1.pgm": "P2 2 1 65535 1 65535"}, Source{}, "floats [0.0038910505836575876 255]"},
		"12 bits":       {files{"1.pgm": "P2 2 1 65535 0 4095"}, Source{}, "`range: [0, 4095]`"},
		"channel":       {files{"1.ppm": "P3 1 1 255 1 2 3"}, Source{Channel: "blue"}, "1×1 [3]"},
		"other formats": {files{"1.png": a, "2.HEIC": ""}, Source{}, "does not read their format: 2.HEIC"},

		"loose":        {files{"1.png": a, "cat/1.png": a}, Source{}, "1.png has no label"},
		"cut short":    {files{"1.png": a, "2.png": a[:50]}, Source{}, "2.png: it is cut short"},
		"no picture":   {files{"1.png": a, "2.png": "text"}, Source{}, "2.png: it is not a PNG"},
		"terabytes":    {files{"1.png": a, "2.png": string(huge)}, Source{Height: 2, Width: 2}, "2.png, which is 1048576×1048576, would need"},
		"nothing":      {files{".DS_Store": "", "README": ""}, Source{}, "holds no PNG"},
		"missing name": {files{"2.png": a, "10.png": b, "labels": "2.png,3\n3.png,7\n"}, Source{}, "no row for 10.png"},
	})
}

func TestPicturesOfMixedSizesKeepThem(t *testing.T) {
	images, _, err := files{"a/1.pgm": "P2 2 1 255 1 2", "b/1.pgm": "P2 1 3 255 3 4 5"}.load(t, Source{})
	if err != nil || !images.Mixed() || images.Label(1) != "b" {
		t.Fatal(images, err)
	}
	if second := images.One(1); second.Height != 3 || !slices.Equal(second.ReadBytes(nil, 0, 1), []uint8{3, 4, 5}) {
		t.Errorf("the second is %+v", second)
	}
}

func TestNaturalOrder(t *testing.T) {
	want := []string{"01", "1", "2", "10", "99999999999999999999", "a/z", "a.png", "a-1.png", "a2", "A10", "b"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, compareNaturally); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
