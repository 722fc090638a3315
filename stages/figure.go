package stages

import (
	"fmt"
	"io"
	"strings"

	"github.com/xp/xp/stages/internal/pack"
)

// Figure is one picture, which has no name, or a set of named ones.
type Figure struct {
	Pictures []Picture
}

// Picture is an encoded picture. Pixel art has PNG alone, and a plot has all three forms.
type Picture struct {
	Name          string // safe as a file's name; a slash makes a folder
	Caption       string
	PNG, SVG, PDF []byte `json:"-"`
}

// FigureType is the type of *Figure. Expressions see the names of its pictures.
var FigureType = &Type{Name: "figure", Decode: decodeFigure, Example: []any{""}, Saved: true, Gather: gatherFigures}

// NewFigure returns a figure of the given pictures.
func NewFigure(pictures ...Picture) *Figure { return &Figure{pictures} }

// Member returns one picture of a set as a figure of its own.
func (f *Figure) Member(name string) (*Figure, error) {
	var names []string
	for _, picture := range f.Pictures {
		if picture.Name == name {
			picture.Name = ""
			return NewFigure(picture), nil
		}
		names = append(names, picture.Name)
	}
	return nil, fmt.Errorf("the figure has no member %q; %s", name, Suggest(name, names))
}

func (*Figure) Type() *Type { return FigureType }

func (f *Figure) View() (any, error) {
	names := make([]any, len(f.Pictures))
	for i, picture := range f.Pictures {
		names[i] = picture.Name
	}
	return names, nil
}

func (f *Figure) Encode(w io.Writer) error {
	var blocks [][]byte
	for _, picture := range f.Pictures {
		blocks = append(blocks, picture.PNG, picture.SVG, picture.PDF)
	}
	return pack.Write(w, append([]Picture{}, f.Pictures...), blocks...)
}

func decodeFigure(data []byte) (Value, error) {
	figure := new(Figure)
	if _, err := pack.Read(data, &figure.Pictures, 0); err != nil {
		return nil, err
	}
	blocks, err := pack.Read(data, &figure.Pictures, 3*len(figure.Pictures))
	if err != nil {
		return nil, err
	}
	for i := range figure.Pictures {
		picture := &figure.Pictures[i]
		picture.PNG, picture.SVG, picture.PDF = blocks[3*i], blocks[3*i+1], blocks[3*i+2]
	}
	return figure, nil
}

func (f *Figure) Export() []Part {
	var parts []Part
	for _, picture := range f.Pictures {
		stem := strings.TrimSuffix("/"+picture.Name, "/")
		forms := Labelled[[]byte]{{".png", picture.PNG}, {".svg", picture.SVG}, {".pdf", picture.PDF}}
		for _, form := range forms {
			if len(form.Value) > 0 {
				parts = append(parts, bytesPart(stem+form.Label, form.Value))
			}
		}
	}
	return parts
}

// gatherFigures makes one set, whose pictures are named by their points.
func gatherFigures(points []AtPoint) (Value, error) {
	set := new(Figure)
	for _, point := range points {
		for _, picture := range point.Value.(*Figure).Pictures {
			picture.Name = strings.TrimSuffix(point.Label+"/"+picture.Name, "/")
			set.Pictures = append(set.Pictures, picture)
		}
	}
	return set, nil
}
