// Package wire is the compact encoding of what xp writes for itself alone: cache entries, trees, and a run's records.
// JSON would take as long as all the rest of a run that finds everything cached.
//
// One function describes a type for both directions, by handing a Coder a pointer to each field in turn.
// The input must be what a Coder wrote, so check it against a hash first.
package wire

import (
	"encoding/binary"
	"math"

	"github.com/xp/xp/runner/internal/digest"
)

// Coder either appends the fields that it is handed to its data, or fills them from it.
type Coder struct {
	data     []byte
	decoding bool
}

// Encoder returns a Coder that appends to buffer.
func Encoder(buffer []byte) *Coder { return &Coder{data: buffer} }

// Decoder returns a Coder that reads data. Byte slices that it fills share data's memory.
func Decoder(data []byte) *Coder { return &Coder{data: data, decoding: true} }

// Decoding reports whether the Coder fills fields.
func (c *Coder) Decoding() bool { return c.decoding }

// Data returns what an encoder has written.
func (c *Coder) Data() []byte { return c.data }

// Int codes an integer of any type.
func Int[T ~int | ~int64](c *Coder, n *T) {
	if !c.decoding {
		c.data = binary.AppendVarint(c.data, int64(*n))
		return
	}
	if first := c.data[0]; first < 0x80 && first&1 == 0 { // from 0 to 63, as most are
		*n = T(first >> 1)
		c.data = c.data[1:]
		return
	}
	value, size := binary.Varint(c.data)
	*n = T(value)
	c.data = c.data[size:]
}

// Float codes a number.
func (c *Coder) Float(x *float64) {
	if c.decoding {
		*x = math.Float64frombits(binary.LittleEndian.Uint64(c.take(8)))
	} else {
		c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*x))
	}
}

// Bool codes a truth value.
func (c *Coder) Bool(b *bool) {
	switch {
	case c.decoding:
		*b = c.take(1)[0] == 1
	case *b:
		c.data = append(c.data, 1)
	default:
		c.data = append(c.data, 0)
	}
}

// Text codes a string of any type.
func Text[T ~string](c *Coder, text *T) {
	size := len(*text)
	Int(c, &size)
	if c.decoding {
		*text = T(c.take(size))
	} else {
		c.data = append(c.data, *text...)
	}
}

// Bytes codes a slice of bytes. An empty one comes back as nil.
func (c *Coder) Bytes(data *[]byte) {
	size := len(*data)
	Int(c, &size)
	switch {
	case !c.decoding:
		c.data = append(c.data, *data...)
	case size > 0:
		*data = c.take(size)
	}
}

// Hash codes a hash. The zero Hash takes one byte.
func (c *Coder) Hash(hash *digest.Hash) {
	given := !hash.IsZero()
	c.Bool(&given)
	switch {
	case !given:
	case c.decoding:
		*hash = digest.Hash(c.take(len(hash)))
	default:
		c.data = append(c.data, hash[:]...)
	}
}

// List codes a slice, with code for each item. An empty one comes back as nil.
func List[S ~[]T, T any](c *Coder, items *S, code func(*Coder, *T)) {
	count := len(*items)
	Int(c, &count)
	if c.decoding && count > 0 {
		*items = make(S, count)
		// code reads an item before it fills it. A new page that is read first takes two faults, and the second
		// interrupts every thread, so the items are written first.
		clear(*items)
	}
	for i := range *items {
		code(c, &(*items)[i])
	}
}

// Optional codes a pointer that may be nil.
func Optional[T any](c *Coder, pointer **T, code func(*Coder, *T)) {
	given := *pointer != nil
	c.Bool(&given)
	if !given {
		return
	}
	if c.decoding {
		*pointer = new(T)
	}
	code(c, *pointer)
}

func (c *Coder) take(size int) []byte {
	taken := c.data[:size:size]
	c.data = c.data[size:]
	return taken
}
