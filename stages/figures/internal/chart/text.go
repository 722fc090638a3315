package chart

import (
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"github.com/xp/xp/stages/draw"
	"github.com/xp/xp/stages/internal/vector"
)

// Sizes of type, in points.
const (
	titleSize  vg.Length = 12
	axisSize   vg.Length = 10.5
	tickSize   vg.Length = 9.5
	remarkSize vg.Length = 8.5
)

// plainText sets text as it is, with no markup.
func plainText() text.Handler { return text.Plain{Fonts: vector.Fonts()} }

func style(size vg.Length) text.Style {
	return text.Style{Color: inkColour, Font: font.From(vector.Sans, size), Handler: plainText()}
}

// shorten returns a user's text as one printable line that is at most room wide.
func shorten(line string, size, room vg.Length) string {
	line = vector.Printable(line)
	face := plainText().Cache().Lookup(vector.Sans, size)
	return draw.Shorten(line, room, func(r rune) vg.Length { return face.Width(string(r)) })
}

// wrap is like shorten, but breaks the text at spaces into at most two lines.
func wrap(line string, size, room vg.Length) string {
	line = shorten(line, size, 1.8*room)
	if shorten(line, size, room) == line {
		return line
	}
	split := -1
	for i, r := range line {
		if r == ' ' && style(size).Width(line[:i]) <= room {
			split = i
		}
	}
	if split < 0 {
		return shorten(line, size, room)
	}
	return line[:split] + "\n" + shorten(line[split+1:], size, room)
}

// writeCentred writes a line whose digits and capitals have their middle at a height.
func writeCentred(c vgdraw.Canvas, look text.Style, at vg.Point, line string) {
	face := plainText().Cache().Lookup(vector.Sans, look.Font.Size)
	c.SetColor(look.Color)
	offset := vg.Point{X: vg.Length(look.XAlign) * face.Width(line), Y: -0.35 * look.Font.Size}
	c.FillString(face, at.Add(offset), line)
}
