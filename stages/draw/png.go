package draw

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// PNG's colour types and row filters.
const (
	trueColour, paletted  = 2, 3
	unfiltered, likeAbove = 0, 2
)

var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, 4) // the level is valid
	return compressor
}}

// EncodePNG encodes an opaque picture, with a palette if it has at most 256 colours. It is several times as quick as
// image/png on enlarged pixels, where most rows repeat the one above and need no look.
func EncodePNG(page *image.RGBA) []byte {
	width, height := page.Rect.Dx(), page.Rect.Dy()
	row := func(y int) []uint8 { return page.Pix[y*page.Stride:][:4*width] }
	repeats := make([]bool, height)
	var colours palette
	line := make([]uint8, 1+3*width)
	kind := byte(paletted)
	for y := range height {
		repeats[y] = y > 0 && bytes.Equal(row(y), row(y-1))
		if kind == paletted && !repeats[y] && !colours.index(line[1:], row(y)) {
			kind = trueColour
		}
	}
	if kind == paletted {
		line = line[:1+width]
	}
	repeated := make([]uint8, len(line))
	line[0], repeated[0] = unfiltered, likeAbove

	// Writing to memory cannot fail.
	var body bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&body)
	for y := range height {
		switch {
		case repeats[y]:
			compressor.Write(repeated)
			continue
		case kind == paletted:
			colours.index(line[1:], row(y))
		default:
			for x, pixels := 0, row(y); x < width; x++ {
				*(*[3]uint8)(line[1+3*x:]) = [3]uint8(pixels[4*x:])
			}
		}
		compressor.Write(line)
	}
	compressor.Close()

	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(height))
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(header, 8, kind, 0, 0, 0))
	if kind == paletted {
		file = appendChunk(file, "PLTE", colours.entries)
	}
	return appendChunk(appendChunk(file, "IDAT", body.Bytes()), "IEND", nil)
}

func appendChunk(file []byte, name string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, name...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// palette numbers up to 256 colours as it meets them, in a hash table with open addressing.
type palette struct {
	entries []uint8      // red, green and blue
	colours [1024]uint32 // an opaque colour is never 0
	numbers [1024]uint8
}

// index writes the number of each pixel's colour to dst, and reports whether the palette had room for them all.
func (p *palette) index(dst, pixels []uint8) bool {
	for x := range len(pixels) / 4 {
		colour := binary.LittleEndian.Uint32(pixels[4*x:])
		slot := colour * 2654435761 >> 22
		for p.colours[slot] != colour {
			if p.colours[slot] != 0 {
				slot = (slot + 1) % uint32(len(p.colours))
				continue
			}
			if len(p.entries) == 3*256 {
				return false
			}
			p.colours[slot], p.numbers[slot] = colour, uint8(len(p.entries)/3)
			p.entries = append(p.entries, pixels[4*x:4*x+3]...)
		}
		dst[x] = p.numbers[slot]
	}
	return true
}
