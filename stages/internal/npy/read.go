package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strconv"
	"strings"

	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/ndarray"
)

// Magic begins every file.
const Magic = "\x93NUMPY"

// Read reads a file of numbers or text, in either order of axes and of bytes. Its errors call the file "it".
//
// The header is parsed here because npyio's reader panics on damaged ones, and allocates whatever length they claim.
func Read(r io.Reader, reserve ndarray.Reserve) (*ndarray.Array, error) {
	header, err := readHeader(r)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("it is cut short within its header")
	} else if err != nil {
		return nil, err
	}
	array, layout, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	return array, array.ReadData(r, layout, reserve)
}

// ReadShape reads no more than a file's header.
func ReadShape(r io.Reader) ([]int, error) {
	header, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	array, _, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	return array.Shape, nil
}

// ReadFloats reads a file of numbers as floats, with the last axis running fastest.
func ReadFloats(r io.Reader, reserve ndarray.Reserve) (shape []int, values []float64, err error) {
	array, err := Read(r, reserve)
	if err != nil {
		return nil, nil, err
	}
	if array.IsText() {
		return nil, nil, errors.New("it holds text, not numbers")
	}
	if err := reserve(8 * float64(array.Len())); err != nil {
		return nil, nil, err
	}
	values = make([]float64, array.Len())
	array.Floats(values, 0)
	return array.Shape, values, nil
}

var errHeader = errors.New("its NPY header is damaged")

func readHeader(r io.Reader) (string, error) {
	var start [len(Magic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", err
	}
	if string(start[:len(Magic)]) != Magic {
		return "", errors.New("it is not an NPY file; write it with numpy.save")
	}
	var length [4]byte
	lengthSize := 4
	if major := start[len(Magic)]; major == 1 {
		lengthSize = 2
	}
	if _, err := io.ReadFull(r, length[:lengthSize]); err != nil {
		return "", err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > 1<<20 {
		return "", errHeader
	}
	header := make([]byte, size)
	_, err := io.ReadFull(r, header)
	return string(header), err
}

var (
	elementEntry = driver.LazyRegexp(`["']descr["']\s*:\s*(?:\[|["']([<>|=]?)([a-zA-Z])(\d*)[^"']*["'])`)
	orderEntry   = driver.LazyRegexp(`["']fortran_order["']\s*:\s*(True|False)`)
	shapeEntry   = driver.LazyRegexp(`["']shape["']\s*:\s*\(([^)]*)\)`)
)

func parseHeader(header string) (*ndarray.Array, ndarray.Layout, error) {
	element := elementEntry().FindStringSubmatch(header)
	order := orderEntry().FindStringSubmatch(header)
	shape := shapeEntry().FindStringSubmatch(header)
	if element == nil || order == nil || shape == nil {
		return nil, ndarray.Layout{}, errHeader
	}
	layout := ndarray.Layout{BigEndian: element[1] == ">", Fortran: order[1] == "True"}
	array, err := parseElement(element[2], element[3])
	if err != nil {
		return nil, layout, err
	}
	for _, word := range strings.Fields(strings.ReplaceAll(shape[1], ",", " ")) {
		length, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // Python 2 wrote 60000L
		if err != nil || length < 0 || len(array.Shape) == 64 {
			return nil, layout, errHeader
		}
		array.Shape = append(array.Shape, length)
	}
	return array, layout, nil
}

func parseElement(letter, digits string) (*ndarray.Array, error) {
	const fix = "save plain numbers, such as array.astype(float)"
	switch letter {
	case "":
		return nil, errors.New("it holds records with named fields; " + fix)
	case "O":
		return nil, errors.New("it holds pickled Python objects; " + fix)
	}
	size, _ := strconv.ParseUint(digits, 10, 16)
	array := &ndarray.Array{Kind: ndarray.Kind(letter[0]), Size: int(size)}
	machineWord := size <= 8 && bits.OnesCount64(size) == 1
	var known bool
	switch array.Kind {
	case ndarray.Bool, ndarray.Unsigned, ndarray.Signed:
		known = machineWord
	case ndarray.Float:
		known = machineWord && size > 1
	case ndarray.Bytes:
		known = size > 0
	case ndarray.Unicode:
		known = size > 0
		array.Size *= 4 // the header counts letters
	}
	if !known {
		return nil, fmt.Errorf("it holds values of NumPy's type %s%s; %s", letter, digits, fix)
	}
	return array, nil
}
