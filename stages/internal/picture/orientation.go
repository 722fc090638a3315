package picture

import (
	"encoding/binary"
	"image"
	"io"
)

// turn is how stored pixels must be moved to stand upright: mirrored first, and then transposed.
type turn struct{ mirrorColumns, mirrorRows, transposed bool }

// turns holds what each value of the orientation tag asks for.
var turns = map[uint32]turn{
	2: {true, false, false},
	3: {true, true, false},
	4: {false, true, false},
	5: {false, false, true},
	6: {false, true, true},
	7: {true, true, true},
	8: {true, false, true},
}

// place returns where a stored pixel belongs.
func (t turn) place(x, y int, stored image.Rectangle) (int, int) {
	if t.mirrorColumns {
		x = stored.Dx() - 1 - x
	}
	if t.mirrorRows {
		y = stored.Dy() - 1 - y
	}
	if t.transposed {
		return y, x
	}
	return x, y
}

// exifPrefix stands before the Exif notes in a JPEG. Some programs write it in other formats too.
const exifPrefix = "Exif\x00\x00"

// turnOf finds the orientation that a camera noted instead of turning the pixels. Damaged notes count as none.
func turnOf(file io.ReaderAt, format string) turn {
	var offset int64
	switch format {
	case "jpeg":
		offset = exifOfJPEG(file)
	case "png":
		offset = exifOfPNG(file)
	case "webp":
		offset = exifOfWebP(file)
	}
	if offset == 0 {
		return turn{}
	}
	if string(bytesAt(file, offset, len(exifPrefix))) == exifPrefix {
		offset += int64(len(exifPrefix))
	}
	notes, err := openTIFF(from(file, offset)) // Exif has the structure of a TIFF
	if err != nil {
		return turn{}
	}
	tags, _, err := notes.directory(notes.first)
	if err != nil {
		return turn{}
	}
	return turns[tags[orientationTag]]
}

// exifOfJPEG returns where the notes begin, or 0. So do the two functions below.
func exifOfJPEG(file io.ReaderAt) int64 {
	const padding, exifMarker, startOfScan = 0xff, 0xe1, 0xda
	for offset := int64(2); ; {
		head := bytesAt(file, offset, 4+len(exifPrefix))
		switch {
		case head == nil || head[0] != 0xff || head[1] == startOfScan:
			return 0
		case head[1] == padding:
			offset++
		case head[1] == exifMarker && string(head[4:]) == exifPrefix:
			return offset + 4
		default:
			offset += 2 + int64(binary.BigEndian.Uint16(head[2:]))
		}
	}
}

func exifOfPNG(file io.ReaderAt) int64 {
	const signature, checksum = 8, 4
	for offset := int64(signature); ; {
		head := bytesAt(file, offset, 8)
		switch {
		case head == nil || string(head[4:]) == "IEND":
			return 0
		case string(head[4:]) == "eXIf":
			return offset + 8
		}
		offset += 8 + int64(binary.BigEndian.Uint32(head)) + checksum
	}
}

func exifOfWebP(file io.ReaderAt) int64 {
	const signature = 12
	for offset := int64(signature); ; {
		head := bytesAt(file, offset, 8)
		switch {
		case head == nil:
			return 0
		case string(head[:4]) == "EXIF":
			return offset + 8
		}
		size := int64(binary.LittleEndian.Uint32(head[4:]))
		offset += 8 + size + size%2
	}
}
