package compare

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path"
	"strconv"
	"unicode/utf8"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

func (d *differ) alike(a, b any) bool { return alike(a, b, d.tolerance) }

// alike reports whether two values are equal, or are floats within a relative tolerance. Counts must be equal.
func alike(a, b any, tolerance float64) bool {
	_, wholeA := a.(int)
	_, wholeB := b.(int)
	x, isNumberA := stages.Number(a)
	y, isNumberB := stages.Number(b)
	if wholeA && wholeB || !isNumberA || !isNumberB {
		return identical(a, b)
	}
	return near(x, y, tolerance)
}

func near(x, y, tolerance float64) bool {
	if math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(x) || math.IsNaN(y) {
		return x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	return math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y))
}

// maxCompared bounds the files whose numbers are compared, since both are held in memory.
const maxCompared = 256 << 20

// sameNumbers reports whether two files are the same but for numbers that are within a tolerance.
// That can be told of text, and of NumPy's arrays of floats.
func sameNumbers(pathA, pathB string, tolerance float64) (same, canTell bool) {
	a, errA := readBounded(pathA)
	b, errB := readBounded(pathB)
	switch {
	case errA != nil || errB != nil:
		return false, false
	case path.Ext(pathA) == ".npy":
		return sameArrays(a, b, tolerance), true
	case utf8.Valid(a) && utf8.Valid(b):
		return sameText(a, b, tolerance), true
	}
	return false, false
}

func readBounded(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxCompared {
		return nil, errors.ErrUnsupported
	}
	return os.ReadFile(path)
}

var number = driver.LazyRegexp(`-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)

func sameText(a, b []byte, tolerance float64) bool {
	for {
		inA, inB := number().FindIndex(a), number().FindIndex(b)
		if inA == nil || inB == nil {
			return bytes.Equal(a, b)
		}
		if !bytes.Equal(a[:inA[0]], b[:inB[0]]) || !alike(numberIn(a, inA), numberIn(b, inB), tolerance) {
			return false
		}
		a, b = a[inA[1]:], b[inB[1]:]
	}
}

func numberIn(text []byte, place []int) any {
	spelling := string(text[place[0]:place[1]])
	if whole, err := strconv.Atoi(spelling); err == nil {
		return whole
	}
	x, err := strconv.ParseFloat(spelling, 64)
	if err != nil { // it is out of range, and may be part of a hash
		return spelling
	}
	return x
}

// sameArrays compares two .npy files. Their headers end with a line break, and say what the bytes after it are.
func sameArrays(a, b []byte, tolerance float64) bool {
	const start = 10 // of the header's text, after the magic bytes and its length
	end := bytes.IndexByte(a[min(start, len(a)):], '\n') + start + 1
	if len(a) != len(b) || end > len(a) || !bytes.Equal(a[:end], b[:end]) {
		return false
	}
	header := a[:end]
	order := binary.LittleEndian
	var size int
	var float func([]byte) float64
	switch {
	case bytes.Contains(header, []byte("'descr': '<f8'")):
		size = 8
		float = func(data []byte) float64 { return math.Float64frombits(order.Uint64(data)) }
	case bytes.Contains(header, []byte("'descr': '<f4'")):
		size = 4
		float = func(data []byte) float64 { return float64(math.Float32frombits(order.Uint32(data))) }
	default:
		return bytes.Equal(a, b)
	}
	for i := end; i+size <= len(a); i += size {
		if !near(float(a[i:]), float(b[i:]), tolerance) {
			return false
		}
	}
	return true
}
