// Package ndarray holds an array of any shape and type of element, as NPY and IDX files store them.
package ndarray

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// Kind is NumPy's letter for a family of elements.
type Kind byte

// The kinds of element.
const (
	Bool     Kind = 'b'
	Unsigned Kind = 'u'
	Signed   Kind = 'i'
	Float    Kind = 'f'
	Bytes    Kind = 'S' // text, padded with zeros
	Unicode  Kind = 'U' // the same in UTF-32
)

// Array has its elements in little-endian order, with the last axis running fastest.
type Array struct {
	Shape []int
	Kind  Kind
	Size  int // of an element, in bytes
	Data  []byte
}

// Layout says how a file differs from an Array.
type Layout struct {
	BigEndian bool
	Fortran   bool // the first axis runs fastest
}

// Reserve is asked before memory is allocated, and may refuse.
type Reserve func(bytes float64) error

// ReadData reads the elements that the other fields describe, which must be all that is left of r.
func (a *Array) ReadData(r io.Reader, layout Layout, reserve Reserve) error {
	// Empty axes count as 1 here, so that no product of the others can overflow later.
	bytes := float64(a.Size)
	for _, length := range a.Shape {
		bytes *= float64(max(1, length))
	}
	if layout.Fortran {
		bytes *= 2
	}
	if err := reserve(bytes); err != nil {
		return fmt.Errorf("its header promises %s values: %w", FormatShape(a.Shape), err)
	}
	a.Data = make([]byte, a.Len()*a.Size)
	if n, err := io.ReadFull(r, a.Data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		const problem = "it is cut short: its header promises %s values, and there are %d"
		return fmt.Errorf(problem, FormatShape(a.Shape), n/a.Size)
	} else if err != nil {
		return err
	}
	// Reading to the end also makes gzip and zip compare their checksums.
	if n, err := io.ReadFull(r, make([]byte, 1)); n > 0 {
		return fmt.Errorf("it goes on after the %s values that its header promises", FormatShape(a.Shape))
	} else if err != io.EOF {
		return err
	}
	if layout.BigEndian {
		a.swapBytes()
	}
	if layout.Fortran && len(a.Shape) > 1 && len(a.Data) > 0 {
		a.reverseAxes()
	}
	return nil
}

func (a *Array) swapBytes() {
	word := a.Size
	if a.Kind == Unicode {
		word = 4
	}
	if word > 1 && a.Kind != Bytes {
		for element := range slices.Chunk(a.Data, word) {
			slices.Reverse(element)
		}
	}
}

// reverseAxes turns Fortran's order into C's, a band of the first axis at a time so that both sides stay in the cache.
func (a *Array) reverseAxes() {
	const band = 64
	rows, rowBytes := a.Shape[0], len(a.Data)/a.Shape[0]
	ordered := make([]byte, len(a.Data))
	steps := make([]int, len(a.Shape)) // in the file, from one index to the next on each axis
	step := a.Size
	for axis, length := range a.Shape {
		steps[axis] = step
		step *= length
	}
	for top := 0; top < rows; top += band {
		index := make([]int, len(a.Shape))
		from := top * a.Size
		for to := top * rowBytes; to < (top+1)*rowBytes; to += a.Size {
			for row := range min(band, rows-top) {
				if a.Size == 1 {
					ordered[to+row*rowBytes] = a.Data[from+row]
				} else {
					copy(ordered[to+row*rowBytes:][:a.Size], a.Data[from+row*a.Size:])
				}
			}
			for axis := len(index) - 1; axis > 0; axis-- {
				from += steps[axis]
				index[axis]++
				if index[axis] < a.Shape[axis] {
					break
				}
				index[axis] = 0
				from -= steps[axis] * a.Shape[axis]
			}
		}
	}
	a.Data = ordered
}

// Len returns the number of elements.
func (a *Array) Len() int {
	count := 1
	for _, length := range a.Shape {
		count *= length
	}
	return count
}

// IsText reports whether the elements are text, for [Array.Text], and not numbers, for [Array.Floats].
func (a *Array) IsText() bool { return a.Kind == Bytes || a.Kind == Unicode }

// Text returns element i of an array of text.
func (a *Array) Text(i int) string {
	element := a.Data[i*a.Size:][:a.Size]
	if a.Kind == Bytes {
		return strings.TrimRight(string(element), "\x00")
	}
	letters := make([]rune, a.Size/4)
	for k := range letters {
		letters[k] = rune(binary.LittleEndian.Uint32(element[4*k:]))
	}
	return strings.TrimRight(string(letters), "\x00")
}

// Floats fills dst with the numbers from element from onwards.
func (a *Array) Floats(dst []float64, from int) {
	data := a.Data[from*a.Size:][:len(dst)*a.Size]
	order := binary.LittleEndian
	switch {
	case a.Kind == Float && a.Size == 8:
		for i := range dst {
			dst[i] = math.Float64frombits(order.Uint64(data[8*i:]))
		}
	case a.Kind == Float && a.Size == 4:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(order.Uint32(data[4*i:])))
		}
	case a.Kind == Float:
		for i := range dst {
			dst[i] = fromHalf(order.Uint16(data[2*i:]))
		}
	default:
		unused := 64 - 8*a.Size
		for i := range dst {
			var bits uint64
			switch a.Size {
			case 1:
				bits = uint64(data[i])
			case 2:
				bits = uint64(order.Uint16(data[2*i:]))
			case 4:
				bits = uint64(order.Uint32(data[4*i:]))
			default:
				bits = order.Uint64(data[8*i:])
			}
			if a.Kind == Signed {
				dst[i] = float64(int64(bits) << unused >> unused)
			} else {
				dst[i] = float64(bits)
			}
		}
	}
}

// fromHalf decodes a 16-bit float.
func fromHalf(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent := int(bits >> 10 & 31)
	fraction := float64(bits & 1023)
	switch {
	case exponent == 0:
		return sign * fraction / (1 << 24)
	case exponent < 31:
		return sign * (1024 + fraction) * float64(int(1)<<exponent) / (1 << 25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// FormatShape writes a shape for people, such as 60000×28×28.
func FormatShape(shape []int) string {
	if len(shape) == 0 {
		return "1"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "×")
}
