package report

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"html/template"
	"image/png"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

const (
	maxPictures  = 200 // of one set
	legibleWidth = 200 // up to which a tiny picture is enlarged
	drawingWidth = 480 // of an SVG that has no width of its own
)

// picture is one picture of a figure.
type picture struct {
	Name, Caption string
	Data          template.HTMLAttr // the src attribute of one that is embedded
	Address       string            // of one that is not
	Pixels        bool              // it must not be smoothed
	Width         int               // where it is not the picture's own
}

func embeddedPictures(figure *stages.Figure) capped[picture] {
	all := first(figure.Pictures, maxPictures)
	pictures := capped[picture]{More: all.More}
	for _, p := range all.Items {
		pictures.Items = append(pictures.Items, embeddedPicture(p))
	}
	return pictures
}

// embeddedPicture prefers SVG, which is sharp at any size, unless it is far larger. Inside <img> it can run no script.
func embeddedPicture(p stages.Picture) picture {
	embedded := picture{Name: p.Name, Caption: p.Caption}
	if len(p.SVG) > 0 && (len(p.PNG) == 0 || len(p.SVG) <= 4*len(p.PNG)) {
		drawing, hasWidth := displayableSVG(p.SVG)
		embedded.Data = sourceAttribute("image/svg+xml", drawing)
		if !hasWidth {
			embedded.Width = drawingWidth
		}
		return embedded
	}
	embedded.Data = sourceAttribute("image/png", p.PNG)
	embedded.Pixels = len(p.SVG) == 0
	size, err := png.DecodeConfig(bytes.NewReader(p.PNG))
	if side := max(size.Width, size.Height); err == nil && side <= legibleWidth/2 {
		embedded.Width = size.Width * (legibleWidth / side)
	}
	return embedded
}

func sourceAttribute(mediaType string, file []byte) template.HTMLAttr {
	return template.HTMLAttr(`src="data:` + mediaType + `;base64,` + base64.StdEncoding.EncodeToString(file) + `"`)
}

// displayableSVG returns a drawing with the namespace that <img> insists on, and whether it says how wide it is.
// One that has only a viewBox, or a width in percent, would shrink to nothing.
func displayableSVG(drawing []byte) (displayable []byte, hasWidth bool) {
	decoder := xml.NewDecoder(bytes.NewReader(drawing))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // only ASCII matters here
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return drawing, false
		}
		root, isElement := token.(xml.StartElement)
		if !isElement {
			continue
		}
		hasWidth = slices.ContainsFunc(root.Attr, func(a xml.Attr) bool {
			return a.Name.Local == "width" && a.Value != "auto" && !strings.HasSuffix(a.Value, "%")
		})
		if root.Name == (xml.Name{Local: "svg"}) {
			afterName := start + len("<svg")
			namespace := []byte(` xmlns="http://www.w3.org/2000/svg"`)
			drawing = slices.Concat(drawing[:afterName], namespace, drawing[afterName:])
		}
		return drawing, hasWidth
	}
}

// linkedPictures shows a figure from its files. Of a picture's several forms, the first is its PNG.
func linkedPictures(files []results.File, folder string) capped[picture] {
	var pictures []picture
	for i, file := range files {
		if i > 0 && file.Member == files[i-1].Member {
			continue
		}
		linked := picture{Name: file.Member, Caption: file.Caption, Address: address(file.Path, folder)}
		if path.Ext(file.Path) == ".svg" {
			linked.Width = drawingWidth
		} else {
			linked.Pixels = i+1 == len(files) || files[i+1].Member != file.Member
		}
		pictures = append(pictures, linked)
	}
	return first(pictures, maxPictures)
}
