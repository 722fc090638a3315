// Package pack encodes values that hold many numbers, so that decoding need not copy them.
package pack

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"unsafe"
)

// Write encodes a value as a JSON header and blocks of bulk data. Each piece is its length and its bytes, padded to
// a multiple of 8, so that [Read] and [FromRaw] can hand out numbers without copying them.
func Write(w io.Writer, header any, blocks ...[]byte) error {
	head, err := json.Marshal(header)
	if err != nil {
		return err
	}
	var padding [8]byte
	for _, block := range append([][]byte{head}, blocks...) {
		length := binary.LittleEndian.AppendUint64(nil, uint64(len(block)))
		for _, piece := range [][]byte{length, block, padding[:padded(len(block))-len(block)]} {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
	}
	return nil
}

// padded rounds a size up to a multiple of 8.
func padded(size int) int { return (size + 7) &^ 7 }

// Read reverses [Write]: it fills in header, and returns count blocks that share data's memory.
func Read(data []byte, header any, count int) ([][]byte, error) {
	blocks := make([][]byte, count+1)
	for i := range blocks {
		if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)-8)&^7 {
			return nil, errors.New("an encoded value is cut short")
		}
		size := int(binary.LittleEndian.Uint64(data))
		blocks[i] = data[8 : 8+size : 8+size]
		data = data[8+padded(size):]
	}
	return blocks[1:], json.Unmarshal(blocks[0], header)
}

// Numeric lists the types whose slices can be moved as bytes.
type Numeric interface {
	~uint8 | ~int8 | ~uint16 | ~int16 | ~uint32 | ~int32 | ~uint64 | ~int64 | ~float32 | ~float64
}

// Raw returns the memory of numbers, which is little-endian on every platform that xp supports.
func Raw[T Numeric](numbers []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(T(0))))
}

// FromRaw reverses [Raw]. It shares data's memory if that is aligned.
func FromRaw[T Numeric](data []byte) []T {
	size := unsafe.Sizeof(T(0))
	start := unsafe.Pointer(unsafe.SliceData(data))
	count := len(data) / int(size)
	if count > 0 && uintptr(start)%size == 0 {
		return unsafe.Slice((*T)(start), count)
	}
	numbers := make([]T, count)
	copy(Raw(numbers), data)
	return numbers
}
