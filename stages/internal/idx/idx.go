// Package idx reads the file format of MNIST.
package idx

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/xp/xp/stages/internal/ndarray"
)

// elements holds the type of element that each code in a file's third byte stands for.
var elements = map[byte]ndarray.Array{
	0x08: {Kind: ndarray.Unsigned, Size: 1},
	0x09: {Kind: ndarray.Signed, Size: 1},
	0x0B: {Kind: ndarray.Signed, Size: 2},
	0x0C: {Kind: ndarray.Signed, Size: 4},
	0x0D: {Kind: ndarray.Float, Size: 4},
	0x0E: {Kind: ndarray.Float, Size: 8},
}

// Begins reports whether a file that starts with these bytes is in this format.
func Begins(start []byte) bool {
	return len(start) >= 4 && start[0] == 0 && start[1] == 0 && elements[start[2]].Size > 0
}

// Read reads a whole file. Its errors call the file "it".
func Read(r io.Reader, reserve ndarray.Reserve) (*ndarray.Array, error) {
	var start [4]byte
	if _, err := io.ReadFull(r, start[:]); err != nil || !Begins(start[:]) {
		return nil, errors.New("it is not an IDX file")
	}
	lengths := make([]uint32, start[3])
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, errors.New("it is cut short within its header")
	}
	array := elements[start[2]]
	for _, length := range lengths {
		array.Shape = append(array.Shape, int(length))
	}
	return &array, array.ReadData(r, ndarray.Layout{BigEndian: true}, reserve)
}
