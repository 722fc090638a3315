package publish

import (
	"encoding/base64"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/xp/xp/stages/driver"
)

func alikePNG(a, b []byte) bool {
	pictureA, errA := onWhitePaper(a)
	pictureB, errB := onWhitePaper(b)
	if errA != nil || errB != nil || pictureA.Rect != pictureB.Rect {
		return false
	}
	return alikeSamples(withoutAlpha(pictureA.Pix), withoutAlpha(pictureB.Pix))
}

func withoutAlpha(rgba []byte) []byte {
	rgb := make([]byte, 0, len(rgba))
	for pixel := range slices.Chunk(rgba, 4) {
		rgb = append(rgb, pixel[:3]...)
	}
	return rgb
}

// alikeSamples allows for the few colours, and the few smoothed edges, that round the other way.
func alikeSamples(a, b []byte) bool {
	const (
		largestDifference = 4
		largestShare      = 0.02
	)
	if len(a) != len(b) {
		return false
	}
	differing := 0
	for i := range a {
		if max(a[i], b[i])-min(a[i], b[i]) > largestDifference {
			return false
		}
		if a[i] != b[i] {
			differing++
		}
	}
	return float64(differing) <= largestShare*float64(len(a))
}

// alikeDrawings compares two drawings, whose coordinates are what token matches. It may also match text and colours,
// which then have to be equal.
func alikeDrawings(a, b string, token *regexp.Regexp) bool {
	piecesA, piecesB := cut(a, token), cut(b, token)
	return slices.Equal(piecesA.gaps, piecesB.gaps) && slices.EqualFunc(piecesA.matches, piecesB.matches, alikeTokens)
}

// alikeTokens lets coordinates differ by the last of their two decimals, or of their five digits.
func alikeTokens(a, b string) bool {
	if a == b {
		return true
	}
	x, y := valueOf(a), valueOf(b)
	lastDigit := max(0.01, 1e-4*math.Abs(y))
	return strings.Contains(a+b, ".") && math.Abs(x-y) <= 1.1*lastDigit
}

var (
	svgToken   = driver.LazyRegexp(`>[^<]+|#\w+|-?\d*\.?\d+(?:[eE][-+]?\d+)?`)
	svgPicture = driver.LazyRegexp(`data:image/png;base64,[^"']*`)
	svgDate    = driver.LazyRegexp(`<dc:date>[^<]*`)
)

func alikeSVG(a, b []byte) bool {
	piecesA, piecesB := cutSVG(a), cutSVG(b)
	alikeMarkup := func(a, b string) bool { return alikeDrawings(a, b, svgToken()) }
	alikeEmbedded := func(a, b string) bool { return a == b || alikePNG(embeddedPNG(a), embeddedPNG(b)) }
	return slices.EqualFunc(piecesA.gaps, piecesB.gaps, alikeMarkup) &&
		slices.EqualFunc(piecesA.matches, piecesB.matches, alikeEmbedded)
}

// cutSVG parts the embedded pictures from the markup around them.
func cutSVG(file []byte) pieces {
	undated := svgDate().ReplaceAllString(string(unixText(file)), "")
	return cut(undated, svgPicture())
}

func embeddedPNG(address string) []byte {
	_, encoded, _ := strings.Cut(address, ",")
	file, _ := base64.StdEncoding.DecodeString(encoded) // what is left of a broken one is not a PNG
	return file
}
