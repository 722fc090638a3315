package picture

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
)

// netpbm is the header of a PBM, PGM or PPM picture.
type netpbm struct {
	width, height int
	channels      int
	white         int
	bitmap        bool // 1 is black
	plain         bool // samples are written as text
}

func isNetpbm(magic string) bool {
	return len(magic) >= 2 && magic[0] == 'P' && magic[1] >= '1' && magic[1] <= '6'
}

func readNetpbmHeader(r *bufio.Reader) (netpbm, error) {
	magic := make([]byte, 2)
	if _, err := io.ReadFull(r, magic); err != nil || !isNetpbm(string(magic)) {
		return netpbm{}, errors.New("something follows its pixels")
	}
	h := netpbm{channels: 1, white: 1, plain: magic[1] <= '3'}
	numbers := []*int{&h.width, &h.height, &h.white}
	switch magic[1] {
	case '1', '4':
		h.bitmap = true
		numbers = numbers[:2]
	case '3', '6':
		h.channels = 3
	}
	for _, number := range numbers {
		var err error
		if *number, err = readDecimal(r, false); err != nil {
			return h, err
		}
	}
	if h.white < 1 || h.white > math.MaxUint16 {
		return h, fmt.Errorf("its white is %d", h.white)
	}
	return h, nil
}

// skipBlanks passes over spaces and comments.
func skipBlanks(r *bufio.Reader) error {
	inComment := false
	for {
		letter, err := r.ReadByte()
		switch {
		case err != nil:
			return err
		case letter == '\n' || letter == '\r':
			inComment = false
		case letter == '#':
			inComment = true
		case !inComment && letter != ' ' && letter != '\t':
			return r.UnreadByte()
		}
	}
}

// readDecimal reads a number and the one blank that ends it, or else a single digit.
func readDecimal(r *bufio.Reader, singleDigit bool) (int, error) {
	const limit = 1 << 28 // no picture's size can overflow
	if err := skipBlanks(r); err != nil {
		return 0, err
	}
	number := 0
	for {
		letter, err := r.ReadByte()
		switch {
		case err != nil || letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r':
			return number, nil
		case letter < '0' || letter > '9' || number > limit/10:
			return 0, errors.New("a number is wrong")
		}
		number = 10*number + int(letter-'0')
		if singleDigit {
			return number, nil
		}
	}
}

// rowBytes is the size of a row that is not plain.
func (h netpbm) rowBytes() int {
	switch {
	case h.bitmap:
		return (h.width + 7) / 8
	case h.white > math.MaxUint8:
		return 2 * h.width * h.channels
	}
	return h.width * h.channels
}

// pagesOfNetpbm finds the pictures that follow one another in a file. A plain file holds only one.
func pagesOfNetpbm(file io.ReaderAt) ([]Page, error) {
	var pages []Page
	for offset := int64(0); ; {
		rest := from(file, offset)
		r := bufio.NewReaderSize(rest, 256)
		if skipBlanks(r) == io.EOF {
			return pages, nil
		}
		h, err := readNetpbmHeader(r)
		if err != nil {
			return nil, undecodable(err)
		}
		pages = append(pages, Page{Height: h.height, Width: h.width, format: "netpbm", offset: offset, white: h.white})
		if h.plain {
			return pages, nil
		}
		consumed, _ := rest.Seek(0, io.SeekCurrent)
		offset += consumed - int64(r.Buffered()) + int64(h.height)*int64(h.rowBytes())
	}
}

// decodeNetpbm leaves the samples as they are in the file, whatever its white.
func decodeNetpbm(r *bufio.Reader) (image.Image, error) {
	if err := skipBlanks(r); err != nil {
		return nil, err
	}
	h, err := readNetpbmHeader(r)
	if err != nil {
		return nil, err
	}
	frame := image.Rect(0, 0, h.width, h.height)
	if h.channels == 1 && h.white == math.MaxUint8 && !h.plain {
		grey := image.NewGray(frame)
		_, err := io.ReadFull(r, grey.Pix)
		return grey, err
	}
	widen := 257
	if h.white > math.MaxUint8 {
		widen = 1
	}
	decoded := image.NewRGBA64(frame)
	samples := make([]int, h.width*h.channels)
	raw := make([]byte, h.rowBytes())
	for y := range h.height {
		if err := h.readRow(samples, raw, r); err != nil {
			return nil, err
		}
		for x := range h.width {
			sample := func(channel int) uint16 { return uint16(widen * samples[x*h.channels+channel%h.channels]) }
			decoded.SetRGBA64(x, y, color.RGBA64{R: sample(0), G: sample(1), B: sample(2), A: opaque})
		}
	}
	return decoded, nil
}

// readRow fills samples, with raw as room for the row's bytes.
func (h netpbm) readRow(samples []int, raw []byte, r *bufio.Reader) (err error) {
	if !h.plain {
		_, err = io.ReadFull(r, raw)
	}
	for i := 0; i < len(samples) && err == nil; i++ {
		switch {
		case h.plain:
			samples[i], err = readDecimal(r, h.bitmap)
		case h.bitmap:
			samples[i] = int(raw[i/8] >> (7 - i%8) & 1)
		case h.white > math.MaxUint8:
			samples[i] = int(raw[2*i])<<8 | int(raw[2*i+1])
		default:
			samples[i] = int(raw[i])
		}
		if samples[i] > h.white {
			return fmt.Errorf("a sample is above its white of %d", h.white)
		}
		if h.bitmap {
			samples[i] = 1 - samples[i]
		}
	}
	return err
}
