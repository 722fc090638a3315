// Package npy reads and writes NumPy's array files.
package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

// Element is NumPy's name for a type of number.
type Element string

// The elements that xp writes.
const (
	Uint8   Element = "|u1"
	Float32 Element = "<f4"
	Float64 Element = "<f8"
)

// WriteHeader begins a version 1.0 file of the given shape in C order.
// The caller streams the body, which npyio cannot do.
func WriteHeader(w io.Writer, element Element, shape ...int) error {
	const magic, alignment = Magic + "\x01\x00", 64
	var sizes strings.Builder
	for _, size := range shape {
		fmt.Fprintf(&sizes, "%d, ", size)
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", element, sizes.String())
	const lengthSize = 2
	unpadded := len(magic) + lengthSize + len(header) + len("\n")
	padding := (alignment - unpadded%alignment) % alignment
	header += strings.Repeat(" ", padding) + "\n"
	start := binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header)))
	_, err := w.Write(append(start, header...))
	return err
}
