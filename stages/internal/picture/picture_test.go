package picture

import (
	"bufio"
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xp/xp/stages/internal/peers"
)

// readAll returns each page's size and greys.
func readAll(content []byte, tones Tones) (pages []Page, greys [][]float64, err error) {
	file := bytes.NewReader(content)
	if pages, err = ReadPages(file); err != nil {
		return nil, nil, err
	}
	for _, page := range pages {
		pixels := make([]float64, page.Height*page.Width)
		if _, err := Read(pixels, page, file, new(bufio.Reader), tones); err != nil {
			return nil, nil, err
		}
		greys = append(greys, pixels)
	}
	return pages, greys, nil
}

func describe(content []byte, tones Tones) string {
	pages, greys, err := readAll(content, tones)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%d×%d %.5g", pages[0].Height, pages[0].Width, greys)
}

// savedByPillow runs a program, and returns a function that gives the files that it wrote.
func savedByPillow(t *testing.T, program string) func(name string) []byte {
	folder := t.TempDir()
	peers.Python(t, folder, "import numpy as np\nfrom PIL import Image\n"+program, "numpy", "PIL")
	return func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
}

func TestEveryFormatStandsUpright(t *testing.T) {
	saved := savedByPillow(t, `
squares = Image.fromarray(np.kron(40 * np.arange(1, 7).reshape(2, 3), np.ones((8, 8))).astype('uint8'))
for orientation in range(1, 9):
    exif = Image.Exif()
    exif[274] = orientation
    for format in 'jpg', 'png', 'tif', 'webp':
        squares.save(f'{orientation}.{format}', exif=exif)
`)
	wants := []string{"123 456 ", "321 654 ", "654 321 ", "456 123 ", "14 25 36 ", "41 52 63 ", "63 52 41 ", "36 25 14 "}
	for i, want := range wants {
		for _, format := range []string{"jpg", "png", "tif", "webp"} {
			name := fmt.Sprintf("%d.%s", i+1, format)
			pages, greys, err := readAll(saved(name), Tones{})
			if err != nil {
				t.Fatal(name, err)
			}
			shown, err := pages[0].InColour(bytes.NewReader(saved(name)))
			if err != nil {
				t.Fatal(name, err)
			}
			var asGrey, inColour string
			for y := 4; y < pages[0].Height; y += 8 {
				for x := 4; x < pages[0].Width; x += 8 {
					red, _, _, _ := shown.At(x, y).RGBA()
					asGrey += fmt.Sprint(math.Round(greys[0][y*pages[0].Width+x] / 40))
					inColour += fmt.Sprint(math.Round(float64(red) / 257 / 40))
				}
				asGrey += " "
				inColour += " "
			}
			if asGrey != want || inColour != want {
				t.Errorf("%s gives %q and %q, want %q", name, asGrey, inColour, want)
			}
		}
	}
}

func TestChannelsOfEveryFormat(t *testing.T) {
	saved := savedByPillow(t, `
colour = Image.new('RGB', (16, 16), (200, 100, 30))
for format in 'png', 'bmp', 'tif', 'ppm':
    colour.save('a.' + format)
for format in 'jpg', 'webp':
    colour.save('a.' + format, quality=100)
`)
	for format, loss := range map[string]float64{"png": 0, "bmp": 0, "tif": 0, "ppm": 0, "jpg": 2, "webp": 2} {
		for channel, want := range map[Channel]float64{Grey: 122, Red: 200, Green: 100, Blue: 30} {
			_, greys, err := readAll(saved("a."+format), Tones{Channel: channel})
			if err != nil || math.Abs(greys[0][0]-want) > loss {
				t.Errorf("channel %d of %s is %.1v, %v; want %v", channel, format, greys, err, want)
			}
		}
	}
}

func TestStacksDepthsAndKindsOfTIFF(t *testing.T) {
	saved := savedByPillow(t, `
def grey(*values, type='uint8'): return Image.fromarray(np.array([values], type))
grey(1, 2).save('stack.tif', save_all=True, append_images=[grey(3, 4), grey(5, 6)], compression='tiff_lzw')
for format in 'png', 'tif':
    grey(1, 4095, 65535, type='uint16').save('deep.' + format)
grey(1, 2, type='float32').save('floats.tif')
colour = Image.new('RGB', (8, 8))
colour.save('planar.tif', tiffinfo={284: 2})
colour.convert('CMYK').save('cmyk.tif')
colour.convert('LA').save('alpha.tif')
`)
	for name, want := range map[string]string{
		"stack.tif":  "1×2 [[1 2] [3 4] [5 6]]",
		"deep.png":   "1×3 [[0.0038911 15.934 255]]",
		"deep.tif":   "1×3 [[0.0038911 15.934 255]]",
		"floats.tif": "a TIFF of floats",
		"planar.tif": "a planar TIFF",
		"cmyk.tif":   "neither grey nor RGB",
		"alpha.tif":  "further channels",
	} {
		if got := describe(saved(name), Tones{}); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
	if got, want := describe(saved("deep.png"), Tones{White: 4095}), "1×3 [[0.062271 255 255]]"; got != want {
		t.Errorf("12 bits give %s, want %s", got, want)
	}
}

var smallFiles = map[string]string{
	"P5 2 1 255\n\x0a\x20":                      "1×2 [[10 32]]",
	"P5\n# by hand\n1 1\n255\n\x01P5 1 1 255 #": "1×1 [[1] [35]]",
	"P5 2 1 1023\n\x00\x01\x03\xff":             "1×2 [[0.24927 255]]",
	"P2 3 1 15\n0 5\n15":                        "1×3 [[0 85 255]]",
	"P3 1 1 255 255 0 0\n":                      "1×1 [[76]]",
	"P6 1 1 255\n\x00\xff\x00\n":                "1×1 [[150]]",
	"P1 3 1 10 1":                               "1×3 [[0 255 0]]",
	"P4 2 2 \x80\x40":                           "2×2 [[0 255 255 0]]",

	"P5 2 2 255\n\x01":                 "cut short",
	"P5 1 1 255\r\n\x01":               "something follows its pixels",
	"P2 1 1 15 16":                     "above its white of 15",
	"P5 0 1 255\n":                     "no pixels",
	"II+\x00\x08\x00\x00\x00":          "a BigTIFF",
	"II*\x00\x08\x00\x00\x00\x01\x00a": "cut short",
	"some words":                       "it is not a PNG",
}

func TestSmallFiles(t *testing.T) {
	for content, want := range smallFiles {
		if got := describe([]byte(content), Tones{}); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", content, got, want)
		}
	}
}

func FuzzReadPages(f *testing.F) {
	for content := range smallFiles {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		pages, err := ReadPages(bytes.NewReader(content))
		if err == nil && min(pages[0].Height, pages[0].Width) < 1 {
			t.Errorf("a page has no pixels: %+v", pages[0])
		}
	})
}

func TestBlackIsBlackInEveryCodingOfOneBit(t *testing.T) {
	saved := savedByPillow(t, `
bits = Image.fromarray(np.array([[0, 255, 255]], 'uint8')).convert('1')
for compression in 'raw', 'group3', 'group4':
    for photometric in 0, 1:
        bits.save(f'{compression}-{photometric}.tif', compression=compression, tiffinfo={262: photometric})
`)
	for _, compression := range []string{"raw", "group3", "group4"} {
		for photometric := range 2 {
			name := fmt.Sprintf("%s-%d.tif", compression, photometric)
			_, greys, err := readAll(saved(name), Tones{})
			if err != nil || !strings.Contains(fmt.Sprint(greys), "[0 255 255]") {
				t.Errorf("%s gives %v, %v", name, greys, err)
			}
		}
	}
}

func TestAnAnimatedWebPIsRefusedByName(t *testing.T) {
	saved := savedByPillow(t, `
Image.new('RGB', (8, 8), 'red').save('a.webp', save_all=True, append_images=[Image.new('RGB', (8, 8))])
`)
	if _, _, err := readAll(saved("a.webp"), Tones{}); err == nil || !strings.Contains(err.Error(), "animated WebP") {
		t.Errorf("got %v", err)
	}
}
