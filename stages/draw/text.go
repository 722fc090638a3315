package draw

import (
	"image"
	imagedraw "image/draw"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Typeface returns Liberation Sans, which is built in so that text is the same on every machine.
var Typeface = sync.OnceValue(func() *opentype.Font {
	typeface, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err)
	}
	return typeface
})

var (
	captionFont      = &lettering{size: 13}
	largeCaptionFont = &lettering{size: 26}
	labelFont        = &lettering{size: 16}
	titleFont        = &lettering{size: 18}
)

// lettering is the typeface at one size. It draws each character once, and copies it afterwards.
type lettering struct {
	size   int
	glyphs sync.Map // rune to *glyph
}

type glyph struct {
	mask    *image.Alpha // placed about the glyph's origin
	advance int
}

type alignment int

const (
	alignLeft alignment = iota
	alignCentre
	alignRight
)

func (l *lettering) glyph(r rune) *glyph {
	if known, ok := l.glyphs.Load(r); ok {
		return known.(*glyph)
	}
	face, _ := opentype.NewFace(Typeface(),
		&opentype.FaceOptions{Size: float64(l.size), DPI: 72, Hinting: font.HintingFull}) // it has no failure
	// A character that the typeface lacks comes back as a box.
	bounds, mask, at, advance, _ := face.Glyph(fixed.Point26_6{}, r)
	g := &glyph{image.NewAlpha(bounds), advance.Round()}
	if mask != nil {
		imagedraw.Draw(g.mask, bounds, mask, at, imagedraw.Src)
	}
	l.glyphs.Store(r, g)
	return g
}

func (l *lettering) lineHeight() int { return l.size * 5 / 4 }

func (l *lettering) height(text string) (height int) {
	for range strings.Lines(text) {
		height += l.lineHeight()
	}
	return height
}

func (l *lettering) width(text string) (widest int) {
	for line := range strings.SplitSeq(text, "\n") {
		width := 0
		for _, r := range line {
			width += l.glyph(r).advance
		}
		widest = max(widest, width)
	}
	return widest
}

// Shorten cuts the middle out of a line that is wider than room, since names often differ only at their ends.
func Shorten[L ~int | ~float64](line string, room L, width func(rune) L) string {
	runes := []rune(line)
	head, tail := 0, len(runes)
	keptHead, keptTail := head, tail
	for ellipsis := width('…'); head < tail; {
		if room >= ellipsis {
			keptHead, keptTail = head, tail
		}
		if head <= len(runes)-tail {
			room -= width(runes[head])
			head++
		} else {
			tail--
			room -= width(runes[tail])
		}
		if room < 0 {
			return string(runes[:keptHead]) + "…" + string(runes[keptTail:])
		}
	}
	return line
}

// CanWrite reports whether the typeface has a character. It has Latin, Greek, Cyrillic, Hebrew and the common signs.
func CanWrite(r rune) bool {
	index, err := Typeface().GlyphIndex(nil, r)
	return err == nil && index != 0
}

// write adds text in a box of the given width, whose top left corner is at left, top.
func (p *Page) write(l *lettering, text string, left, top, width int, align alignment) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		line = Shorten(line, width, func(r rune) int { return l.glyph(r).advance })
		origin := image.Pt(left+(width-l.width(line))*int(align)/2, top+l.size)
		p.Lines = append(p.Lines, Line{line, origin, l.size, l})
		top += l.lineHeight()
	}
}

func (l Line) drawOn(page *image.RGBA) {
	origin := l.Origin
	for _, r := range l.Text {
		g := l.font.glyph(r)
		darken(page, g.mask, origin)
		origin.X += g.advance
	}
}

// darken inks a glyph on white in 16 greys, which leaves room in a palette for the tiles' colours.
func darken(page *image.RGBA, mask *image.Alpha, origin image.Point) {
	for y := mask.Rect.Min.Y; y < mask.Rect.Max.Y; y++ {
		for x := mask.Rect.Min.X; x < mask.Rect.Max.X; x++ {
			ink := Shade(1 - float64(mask.AlphaAt(x, y).A/16)/15)
			if ink.R < page.RGBAAt(origin.X+x, origin.Y+y).R {
				page.SetRGBA(origin.X+x, origin.Y+y, ink)
			}
		}
	}
}
