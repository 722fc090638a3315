package publish

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"time"

	"codeberg.org/go-pdf/fpdf"

	"github.com/xp/xp/stages"
)

// pictureAs returns a picture in one form. Pixels go into an SVG or a PDF as they are, not to be smoothed.
func pictureAs(picture stages.Picture, f form) ([]byte, error) {
	switch {
	case f == svgForm && len(picture.SVG) > 0:
		return picture.SVG, nil
	case f == pdfForm && len(picture.PDF) > 0:
		return picture.PDF, nil
	case len(picture.PNG) == 0:
		return nil, errors.New("this figure is an SVG, which xp cannot convert; " +
			"publish it as .svg, or have the program write the form that you need")
	case f == svgForm:
		return pixelSVG(picture.PNG)
	case f == pdfForm:
		return pixelPDF(picture.PNG)
	}
	return picture.PNG, nil
}

const pixelSVGTemplate = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" ` +
	`width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">` + "\n" +
	`<image width="%[1]d" height="%[2]d" image-rendering="optimizeSpeed" style="image-rendering:pixelated" ` +
	`xlink:href="data:image/png;base64,%s"/>` + "\n</svg>\n"

func pixelSVG(file []byte) ([]byte, error) {
	size, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, pixelSVGTemplate, size.Width, size.Height, base64.StdEncoding.EncodeToString(file)), nil
}

// pixelPDF writes a page that is one image, at 96 pixels to the inch as in a browser.
func pixelPDF(file []byte) ([]byte, error) {
	// fpdf reads only some kinds of PNG, so it is given one that has been written afresh.
	picture, err := onWhitePaper(file)
	if err != nil {
		return nil, err
	}
	var plain bytes.Buffer
	if err := png.Encode(&plain, picture); err != nil {
		return nil, err
	}

	const pointsPerPixel = 0.75
	width := pointsPerPixel * float64(picture.Rect.Dx())
	height := pointsPerPixel * float64(picture.Rect.Dy())
	pdf := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width, Ht: height}})
	epoch := time.Unix(0, 0).UTC() // equal pictures must give equal files
	pdf.SetCreationDate(epoch)
	pdf.SetModificationDate(epoch)
	pdf.SetCatalogSort(true)
	pdf.AddPage()
	options := fpdf.ImageOptions{ImageType: "png"}
	pdf.RegisterImageOptionsReader("pixels", options, &plain)
	pdf.ImageOptions("pixels", 0, 0, width, height, false, options, 0, "")
	var out bytes.Buffer
	err = pdf.Output(&out)
	return out.Bytes(), err
}

// onWhitePaper decodes a PNG, and makes it opaque.
func onWhitePaper(file []byte) (*image.RGBA, error) {
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	page := image.NewRGBA(picture.Bounds())
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(page, page.Rect, picture, page.Rect.Min, draw.Over)
	return page, nil
}
