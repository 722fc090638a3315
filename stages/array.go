package stages

import (
	"io"
	"slices"

	"github.com/xp/xp/stages/internal/npy"
	"github.com/xp/xp/stages/internal/pack"
)

// Array is a matrix of floats, row by row. Exactly one of Doubles and Singles holds them; [Array.Row] reads either.
type Array struct {
	Rows, Columns int
	Doubles       []float64 `json:"-"`
	Singles       []float32 `json:"-"`
	Labels        Labels    `json:"-"` // of the rows, if any
	Tile          Tile
	// Categorical marks entries that name categories, such as states, and are no amounts.
	Categorical bool `json:",omitempty"`
}

// Tile says how to draw an array as pictures. The zero Tile means that it has no such shape.
type Tile struct {
	Height, Width int
	ByColumn      bool // each column is a picture, not each row
	// Mask, if set, is the picture's shape: the entries stand for its pixels alone.
	Mask Mask `json:",omitempty"`
}

// ArrayType is the type of *Array.
var ArrayType = &Type{Name: "array", Decode: decodeArray, Example: new(Array).view()}

// Row returns row i, read-only: the array's own memory where possible, and otherwise *buffer, which grows as needed.
func (a *Array) Row(buffer *[]float64, i int) []float64 {
	if len(a.Singles) == 0 {
		return a.Doubles[i*a.Columns : (i+1)*a.Columns]
	}
	row := slices.Grow((*buffer)[:0], a.Columns)[:a.Columns]
	for c, value := range a.Singles[i*a.Columns:][:len(row)] {
		row[c] = float64(value)
	}
	*buffer = row
	return row
}

// At returns one entry. Rows and columns count from 0.
func (a *Array) At(row, column int) float64 {
	if len(a.Singles) == 0 {
		return a.Doubles[row*a.Columns+column]
	}
	return float64(a.Singles[row*a.Columns+column])
}

func (*Array) Type() *Type { return ArrayType }

func (a *Array) View() (any, error) { return a.view(), nil }

func (a *Array) view() map[string]any { return map[string]any{"rows": a.Rows, "columns": a.Columns} }

type arrayHeader struct {
	Array
	Words []string `json:",omitempty"`
}

func (a *Array) Encode(w io.Writer) error {
	return pack.Write(w, arrayHeader{*a, a.Labels.Words}, pack.Raw(a.Doubles), pack.Raw(a.Singles),
		pack.Raw(a.Labels.Codes))
}

func decodeArray(data []byte) (Value, error) {
	var header arrayHeader
	blocks, err := pack.Read(data, &header, 3)
	if err != nil {
		return nil, err
	}
	array := &header.Array
	array.Doubles = pack.FromRaw[float64](blocks[0])
	array.Singles = pack.FromRaw[float32](blocks[1])
	array.Labels = Labels{pack.FromRaw[int32](blocks[2]), header.Words}
	return array, nil
}

func (a *Array) Export() []Part {
	numbers := Part{Suffix: ".npy", Write: func(w io.Writer) error {
		element := npy.Float64
		body := pack.Raw(a.Doubles)
		if len(a.Singles) > 0 {
			element = npy.Float32
			body = pack.Raw(a.Singles)
		}
		if err := npy.WriteHeader(w, element, a.Rows, a.Columns); err != nil {
			return err
		}
		_, err := w.Write(body)
		return err
	}}
	return append([]Part{numbers}, labelsPart(a.Labels, nil)...)
}
