package publish

import (
	"bytes"
	"encoding/base64"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"
)

func alikePNG(a, b []byte) bool {
	sizeA, samplesA, errA := decodePNG(a)
	sizeB, samplesB, errB := decodePNG(b)
	return errA == nil && errB == nil && sizeA == sizeB && alikeSamples(samplesA, samplesB)
}

// alikeSamples allows for the few colours, and the few smoothed edges, that round the other way.
func alikeSamples(a, b []byte) bool {
	const most, share = 4, 0.02
	if len(a) != len(b) {
		return false
	}
	differing := 0
	for i := range a {
		if max(a[i], b[i])-min(a[i], b[i]) > most {
			return false
		}
		if a[i] != b[i] {
			differing++
		}
	}
	return float64(differing) <= share*float64(len(a))
}

// In a drawing these find the coordinates. They also take in text and colours whole, which then have to be equal.
var (
	svgToken = pattern(`>[^<]+|#\w+|-?\d*\.?\d+(?:[eE][-+]?\d+)?`)
	pdfToken = pattern(`\((?s:\\.|[^\\)])*\)|<[[:xdigit:]]+>|-?\d*\.?\d+`)
)

// alikeDrawings lets coordinates differ by the last of their two decimals, or of their five digits.
func alikeDrawings(a, b string, token *regexp.Regexp) bool {
	tokensA, tokensB := tokenize(a, token), tokenize(b, token)
	return slices.Equal(tokensA.words, tokensB.words) && slices.EqualFunc(tokensA.numbers, tokensB.numbers, func(a, b string) bool {
		x, y := valueOf(a), valueOf(b)
		return a == b || math.Abs(x-y) <= 1.1*max(0.01, 1e-4*math.Abs(y)) && strings.Contains(a+b, ".")
	})
}

var (
	svgPicture = pattern(`data:image/png;base64,[^"']*`)
	svgDate    = pattern(`<dc:date>[^<]*`)
)

func alikeSVG(a, b []byte) bool {
	split := func(file []byte) tokens {
		return tokenize(svgDate().ReplaceAllString(string(unixText(file)), ""), svgPicture())
	}
	picture := func(address string) []byte {
		_, encoded, _ := strings.Cut(address, ",")
		file, _ := base64.StdEncoding.DecodeString(encoded) // what is left of a broken one is not a PNG
		return file
	}
	partsA, partsB := split(a), split(b)
	return slices.EqualFunc(partsA.words, partsB.words, func(a, b string) bool { return alikeDrawings(a, b, svgToken()) }) &&
		slices.EqualFunc(partsA.numbers, partsB.numbers, func(a, b string) bool { return a == b || alikePNG(picture(a), picture(b)) })
}

var (
	pdfStream = pattern(`(?s)\bstream\r?\n.*?endstream`)
	// pdfIncidental matches what follows from the time and the compression: dates, lengths, and the index of offsets.
	pdfIncidental = pattern(`(?s)/(?:Creation|Mod)Date ?\([^)]*\)|/ID ?\[[^\]]*\]|/Length \d+|obj\s+\d+\s+endobj|\bxref\b.*?\btrailer\b|startxref\s+\d+`)
)

func alikePDF(a, b []byte) bool {
	partsA, partsB := tokenize(string(a), pdfStream()), tokenize(string(b), pdfStream())
	if !slices.EqualFunc(partsA.words, partsB.words, func(a, b string) bool {
		return alikeDrawings(pdfIncidental().ReplaceAllString(a, ""), pdfIncidental().ReplaceAllString(b, ""), pdfToken())
	}) {
		return false
	}
	for i, before := range partsA.words[:len(partsA.numbers)] {
		dataA, dataB := unpack(partsA.numbers[i]), unpack(partsB.numbers[i])
		isImage := strings.Contains(before[strings.LastIndex(before, " obj")+1:], "/Subtype /Image")
		if !bytes.Equal(dataA, dataB) && !(isImage && alikeSamples(dataA, dataB)) && !(!isImage && alikeDrawings(string(dataA), string(dataB), pdfToken())) {
			return false
		}
	}
	return true
}

// unpack returns a stream's data, inflated if it can be.
func unpack(stream string) []byte {
	_, data, _ := strings.Cut(strings.TrimSuffix(stream, "endstream"), "\n")
	if inflater, err := zlib.NewReader(strings.NewReader(data)); err == nil {
		if inflated, err := io.ReadAll(inflater); err == nil {
			return inflated
		}
	}
	return []byte(data)
}
