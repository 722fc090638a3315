package picture

import (
	"bytes"
	"encoding/binary"
	"io"
)

// turn is how stored pixels must be moved to stand upright: mirrored first, and then transposed.
type turn struct{ mirrorColumns, mirrorRows, transposed bool }

// turns holds what each value of Exif's orientation asks for.
var turns = map[uint16]turn{
	2: {true, false, false}, 3: {true, true, false}, 4: {false, true, false},
	5: {false, false, true}, 6: {false, true, true}, 7: {true, true, true}, 8: {true, false, true},
}

// apply turns stored, which has the given size, into dst.
func (t turn) apply(dst, stored []uint8, height, width int) {
	for i, pixel := range stored {
		y, x := i/width, i%width
		if t.mirrorColumns {
			x = width - 1 - x
		}
		if t.mirrorRows {
			y = height - 1 - y
		}
		if t.transposed {
			dst[x*height+y] = pixel
		} else {
			dst[y*width+x] = pixel
		}
	}
}

// turnOfJPEG finds the orientation that a camera noted instead of turning the pixels. Damaged notes count as none.
func turnOfJPEG(file io.ReaderAt) turn {
	const firstApplication, exif, lastApplication = 0xffe0, 0xffe1, 0xffef
	var head [4]byte
	for offset := int64(2); ; {
		if _, err := file.ReadAt(head[:], offset); err != nil {
			return turn{}
		}
		marker, length := binary.BigEndian.Uint16(head[:]), binary.BigEndian.Uint16(head[2:])
		if marker < firstApplication || marker > lastApplication {
			return turn{}
		}
		if marker == exif {
			segment := make([]byte, length)
			n, _ := file.ReadAt(segment, offset+4)
			if tiff, ok := bytes.CutPrefix(segment[:n], []byte("Exif\x00\x00")); ok {
				return turns[orientation(tiff)]
			}
		}
		offset += 2 + int64(length)
	}
}

// orientation reads that tag from the first directory of a TIFF structure.
func orientation(tiff []byte) uint16 {
	const tag, entrySize = 0x0112, 12
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int(order.Uint32(tiff[4:]))
	if start+2 > len(tiff) {
		return 0
	}
	for count, entries := order.Uint16(tiff[start:]), tiff[start+2:]; count > 0 && len(entries) >= entrySize; count, entries = count-1, entries[entrySize:] {
		if order.Uint16(entries) == tag {
			return order.Uint16(entries[8:])
		}
	}
	return 0
}
