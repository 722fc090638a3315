package publish

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"

	"github.com/klauspost/compress/zlib"

	"github.com/xp/xp/stages"
)

// pictureAs returns a picture in one form. Pixels go into an SVG or a PDF as they are, marked not to be smoothed.
func pictureAs(picture stages.Picture, form string) ([]byte, error) {
	if own := map[string][]byte{".png": picture.PNG, ".svg": picture.SVG, ".pdf": picture.PDF}[form]; len(own) > 0 {
		return own, nil
	}
	if len(picture.PNG) == 0 {
		return nil, errors.New("this figure is an SVG, which xp cannot convert; publish it as .svg, or have the program write the form that you need")
	}
	size, samples, err := decodePNG(picture.PNG)
	if err != nil {
		return nil, err
	}
	if form == ".pdf" {
		return pixelPDF(size, samples), nil
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">
<image width="%[1]d" height="%[2]d" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,%s"/>
</svg>
`, size.X, size.Y, base64.StdEncoding.EncodeToString(picture.PNG)), nil
}

// decodePNG returns the red, green and blue of each pixel, on white paper.
func decodePNG(file []byte) (size image.Point, samples []byte, err error) {
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return size, nil, err
	}
	page := image.NewRGBA(picture.Bounds())
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(page, page.Rect, picture, page.Rect.Min, draw.Over)
	samples = page.Pix[:0]
	for i := 0; i < len(page.Pix); i += 4 {
		samples = append(samples, page.Pix[i:i+3]...)
	}
	return page.Rect.Size(), samples, nil
}

// pixelPDF writes a page that is one image, at 96 pixels to the inch as in a browser.
func pixelPDF(size image.Point, samples []byte) []byte {
	const pointsPerPixel = 0.75
	width, height := pointsPerPixel*float64(size.X), pointsPerPixel*float64(size.Y)
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	packer.Write(samples) // writing to memory cannot fail
	packer.Close()
	stream := func(entries, data string) string {
		return fmt.Sprintf("<< %s/Length %d >>\nstream\n%s\nendstream", entries, len(data), data)
	}
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %g %g] /Contents 4 0 R /Resources << /XObject << /Pixels 5 0 R >> >> >>", width, height),
		stream("", fmt.Sprintf("%g 0 0 %g 0 0 cm /Pixels Do", width, height)),
		stream(fmt.Sprintf("/Type /XObject /Subtype /Image /Width %d /Height %d /ColorSpace /DeviceRGB /BitsPerComponent 8 /Interpolate false /Filter /FlateDecode ", size.X, size.Y), packed.String()),
	}
	file := []byte("%PDF-1.4\n%\xff\xff\xff\xff\x00\n") // the comment tells git that this is not text
	index := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, len(file))
}
