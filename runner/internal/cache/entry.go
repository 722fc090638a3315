package cache

import (
	"encoding/binary"
	"math"
	"slices"
)

// Entry is what one run of a stage gave.
type Entry struct {
	Outputs []Stored
	Log     *Stored  `json:",omitempty"`
	Notes   []string `json:",omitempty"`
	Seconds float64
}

// Output returns the output of that name, or nil.
func (e *Entry) Output(name string) *Stored {
	for i := range e.Outputs {
		if e.Outputs[i].Name == name {
			return &e.Outputs[i]
		}
	}
	return nil
}

// entryFormat is in every checksum, so an entry in another layout is never decoded.
const entryFormat = "xp entry 1"

// checksum covers the key too, so that an entry under another's name is refused.
func checksum(key Hash, body []byte) Hash {
	return Sum(slices.Concat([]byte(entryFormat), key[:], body))
}

// encode returns the entry's fields in order, and then their checksum. JSON would be a tenth of a run that finds everything cached.
func (e *Entry) encode(key Hash) (data []byte) {
	number := func(n int) { data = binary.AppendUvarint(data, uint64(n)) }
	text := func(s string) { data = append(binary.AppendUvarint(data, uint64(len(s))), s...) }
	stored := e.Outputs
	if e.Log != nil {
		stored = append(slices.Clip(stored), *e.Log)
	}
	data = binary.AppendUvarint(data, math.Float64bits(e.Seconds))
	number(len(e.Notes))
	for _, note := range e.Notes {
		text(note)
	}
	number(len(e.Outputs))
	for _, value := range stored {
		text(value.Name)
		text(string(value.Hash[:]))
		number(int(value.Size))
		text(string(value.Inline))
	}
	sum := checksum(key, data)
	return append(data, sum[:]...)
}

// decodeEntry returns nil unless data is exactly what encode wrote for key.
func decodeEntry(key Hash, data []byte) *Entry {
	end := len(data) - len(key)
	if end < 0 || Hash(data[end:]) != checksum(key, data[:end]) {
		return nil
	}
	data = data[:end]
	number := func() uint64 {
		n, size := binary.Uvarint(data)
		data = data[size:]
		return n
	}
	text := func() (piece []byte) {
		size := number()
		piece, data = data[:size:size], data[size:]
		return piece
	}
	e := &Entry{Seconds: math.Float64frombits(number())}
	for range number() {
		e.Notes = append(e.Notes, string(text()))
	}
	for outputs := number(); len(data) > 0; {
		if value := (Stored{string(text()), Hash(text()), int64(number()), text()}); uint64(len(e.Outputs)) < outputs {
			e.Outputs = append(e.Outputs, value)
		} else {
			e.Log = &value
		}
	}
	return e
}
