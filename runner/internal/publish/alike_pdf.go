package publish

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/xp/xp/stages/driver"
)

var (
	pdfStream = driver.LazyRegexp(`(?s)\bstream\r?\n.*?endstream`)
	pdfToken  = driver.LazyRegexp(`\((?s:\\.|[^\\)])*\)|<[[:xdigit:]]+>|-?\d*\.?\d+`)

	// pdfIncidental matches what follows from the time and the compression: dates, lengths, the index of offsets, and
	// the name that fpdf makes of a picture's hash.
	pdfIncidental = driver.LazyRegexp(`(?s)/(?:Creation|Mod)Date ?\([^)]*\)|/ID ?\[[^\]]*\]|/Length \d+` +
		`|obj\s+\d+\s+endobj|\bxref\b.*?\btrailer\b|startxref\s+\d+|/I[[:xdigit:]]{40}\b`)

	// pdfPNGHeader matches the dictionary of a picture whose stream is that of a grey or coloured PNG.
	pdfPNGHeader = driver.LazyRegexp(
		`(?s)/Height (\d+).*/Predictor 15 /Colors ([13]) /BitsPerComponent 8 /Columns (\d+)`)
)

func alikePDF(a, b []byte) bool {
	piecesA, piecesB := cut(string(a), pdfStream()), cut(string(b), pdfStream())
	if !slices.EqualFunc(piecesA.gaps, piecesB.gaps, alikePDFText) {
		return false
	}
	for i := range piecesA.matches {
		before := piecesA.gaps[i]
		dictionary := before[strings.LastIndex(before, " obj")+1:]
		if !alikeStreams(dictionary, streamData(piecesA.matches[i]), streamData(piecesB.matches[i])) {
			return false
		}
	}
	return true
}

func alikePDFText(a, b string) bool {
	return alikeDrawings(pdfIncidental().ReplaceAllString(a, ""), pdfIncidental().ReplaceAllString(b, ""), pdfToken())
}

func alikeStreams(dictionary string, a, b []byte) bool {
	plainA, plainB := decompressed(a), decompressed(b)
	if bytes.Equal(plainA, plainB) {
		return true
	}
	if !strings.Contains(dictionary, "/Subtype /Image") {
		return alikePDFText(string(plainA), string(plainB))
	}
	header := pdfPNGHeader().FindStringSubmatch(dictionary)
	if header == nil {
		return alikeSamples(plainA, plainB)
	}
	// Each row is stored as differences, in a way that one changed pixel can alter, so the rows must be decoded.
	height, _ := strconv.Atoi(header[1])
	width, _ := strconv.Atoi(header[3])
	coloured := header[2] == "3"
	return alikePNG(asPNG(a, width, height, coloured), asPNG(b, width, height, coloured))
}

func streamData(stream string) []byte {
	_, data, _ := strings.Cut(strings.TrimSuffix(stream, "endstream"), "\n")
	return []byte(data)
}

// decompressed returns data as it is if it is not compressed.
func decompressed(data []byte) []byte {
	reader, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return data
	}
	plain, err := io.ReadAll(reader)
	if err != nil {
		return data
	}
	return plain
}

// asPNG puts a PNG's compressed rows back into a file.
func asPNG(rows []byte, width, height int, coloured bool) []byte {
	const bitsPerSample = 8
	var colourType byte // grey
	if coloured {
		colourType = 2
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	header = append(header, bitsPerSample, colourType, 0, 0, 0)
	rows = bytes.TrimSuffix(rows, []byte("\n")) // it stands before endstream
	signature := []byte("\x89PNG\r\n\x1a\n")
	return slices.Concat(signature, pngChunk("IHDR", header), pngChunk("IDAT", rows), pngChunk("IEND", nil))
}

func pngChunk(kind string, data []byte) []byte {
	body := append([]byte(kind), data...)
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(data)))
	chunk = append(chunk, body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))
}
