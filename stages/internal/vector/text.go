// Package vector writes drawings as SVG and PDF, with the same bytes every time.
package vector

import (
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot/font"

	"github.com/xp/xp/stages/draw"
)

// Sans is the one font that drawings use.
var Sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

// Fonts returns a cache that holds [Sans].
var Fonts = sync.OnceValue(func() *font.Cache {
	return font.NewCache(font.Collection{{Font: Sans, Face: draw.Typeface()}})
})

// Printable returns a user's text as one line, without the characters that XML forbids.
func Printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, line)
}

// Boxed shows the characters that the typeface lacks as boxes. Only SVG can leave them to its viewer's other fonts.
func Boxed(line string) string {
	return strings.Map(func(r rune) rune {
		if !draw.CanWrite(r) {
			return '□'
		}
		return r
	}, line)
}
