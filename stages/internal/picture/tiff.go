package picture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/image/tiff"
)

// The tags of TIFF 6.0 that matter here, and SGI's tag for the depth of a volume.
const (
	subfileTag      = 254
	bitsTag         = 258
	compressionTag  = 259
	photometricTag  = 262
	fillOrderTag    = 266
	orientationTag  = 274
	samplesTag      = 277
	planarTag       = 284
	faxOptionsTag   = 292
	sampleFormatTag = 339
	depthTag        = 32997
)

// tiffFile is a chain of directories, each of which describes a page.
type tiffFile struct {
	file  io.ReaderAt
	order binary.ByteOrder
	first int64
}

// tags holds a directory's whole numbers. Of a list, it has the first.
type tags map[uint16]uint32

func openTIFF(file io.ReaderAt) (tiffFile, error) {
	const classic, big = 42, 43
	header := bytesAt(file, 0, 8)
	if header == nil {
		return tiffFile{}, undecodable(io.ErrUnexpectedEOF)
	}
	t := tiffFile{file: file, order: byteOrderOf(header)}
	switch t.order.Uint16(header[2:]) {
	case classic:
		t.first = int64(t.order.Uint32(header[4:]))
		return t, nil
	case big:
		return t, refusedTIFF("a BigTIFF")
	}
	return t, undecodable(errors.New("its TIFF header is wrong"))
}

func byteOrderOf(header []byte) binary.ByteOrder {
	if header[0] == 'I' {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// directory returns the tags at an offset, and the offset of the next directory, which is 0 after the last.
func (t tiffFile) directory(offset int64) (found tags, next int64, err error) {
	const entrySize, short, long = 12, 3, 4
	count := bytesAt(t.file, offset, 2)
	if count == nil {
		return nil, 0, undecodable(io.ErrUnexpectedEOF)
	}
	entries := bytesAt(t.file, offset+2, entrySize*int(t.order.Uint16(count)))
	if entries == nil {
		return nil, 0, undecodable(io.ErrUnexpectedEOF)
	}
	found = tags{}
	for entry := range slices.Chunk(entries, entrySize) {
		tag := t.order.Uint16(entry)
		kind := t.order.Uint16(entry[2:])
		length := t.order.Uint32(entry[4:])
		value := entry[8:]
		if kind == short && length > 2 { // the list lies elsewhere
			value = bytesAt(t.file, int64(t.order.Uint32(value)), 2)
		}
		switch {
		case kind == short && value != nil:
			found[tag] = uint32(t.order.Uint16(value))
		case kind == long && length == 1:
			found[tag] = t.order.Uint32(value)
		}
	}
	if link := bytesAt(t.file, offset+2+int64(len(entries)), 4); link != nil {
		next = int64(t.order.Uint32(link))
	}
	return found, next, nil
}

func pagesOfTIFF(file io.ReaderAt) ([]Page, error) {
	const thumbnailOrMask = 1 | 4
	t, err := openTIFF(file)
	if err != nil {
		return nil, err
	}
	var pages []Page
	seen := map[int64]bool{}
	for offset := t.first; offset != 0; {
		if seen[offset] {
			return nil, undecodable(errors.New("its pages form a loop"))
		}
		seen[offset] = true
		tags, next, err := t.directory(offset)
		if err != nil {
			return nil, err
		}
		if tags[subfileTag]&thumbnailOrMask == 0 {
			page, err := t.page(offset, tags)
			if err != nil {
				return nil, err
			}
			pages = append(pages, page)
		}
		offset = next
	}
	return pages, nil
}

func (t tiffFile) page(offset int64, tags tags) (Page, error) {
	if kind := tags.unreadableKind(); kind != "" {
		return Page{}, refusedTIFF(kind)
	}
	config, err := tiff.DecodeConfig(startingAtPage(t.file, offset))
	if err != nil {
		return Page{}, undecodable(err)
	}
	page := newPage(config, "tiff", turns[tags[orientationTag]])
	page.offset = offset
	// The decoder takes the runs that a fax calls white for white, also where the file says that 0 is black.
	const blackIsZero = 1
	page.inverted = tags.isFax() && tags[photometricTag] == blackIsZero
	return page, nil
}

// The compressions of CCITT's groups 3 and 4.
const fax3, fax4 = 3, 4

func (t tags) isFax() bool { return t[compressionTag] == fax3 || t[compressionTag] == fax4 }

// unreadableKind names what the decoder would garble, or refuse only in its own terms.
func (t tags) unreadableKind() string {
	const rgb, palette, oldJPEG, jpeg = 2, 3, 6, 7
	compression := t[compressionTag]
	switch {
	case t[planarTag] == 2 && t[samplesTag] > 1:
		return "a planar TIFF, with each colour stored apart"
	case t[sampleFormatTag] > 1:
		return "a TIFF of floats or signed numbers"
	case !slices.Contains([]uint32{0, 1, 8, 16}, t[bitsTag]), t[photometricTag] == palette && t[bitsTag] > 8:
		return fmt.Sprintf("a TIFF of %d bits", t[bitsTag])
	case compression == oldJPEG || compression == jpeg:
		return "a TIFF compressed as JPEG"
	case t[photometricTag] > palette:
		return "a TIFF whose colours are neither grey nor RGB"
	case t[samplesTag] > 1 && t[photometricTag] != rgb:
		return "a grey TIFF with further channels"
	case t[depthTag] > 1:
		return "a TIFF with a volume in one page"
	case t[fillOrderTag] == 2 && !t.isFax():
		return "a TIFF with its bits in reverse order"
	case compression == fax3 && t[faxOptionsTag] != 0, t.isFax() && t[photometricTag] == palette:
		return "a TIFF in an extended fax coding"
	}
	return ""
}

func refusedTIFF(kind string) error {
	return fmt.Errorf("it is %s, which xp does not read; save it as PNG, or its numbers as NPY", kind)
}

// startingAtPage returns the file with a header that points at another directory.
// The decoder reads only the first.
func startingAtPage(file io.ReaderAt, offset int64) *io.SectionReader {
	header := bytesAt(file, 0, 8)
	if header != nil {
		byteOrderOf(header).PutUint32(header[4:], uint32(offset))
	}
	return from(overlay{header, file}, 0)
}
