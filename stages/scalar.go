package stages

import (
	"io"
	"strconv"
)

// The values that are one number, text or truth value. Results folders have them in the manifest.
type (
	Int   int
	Float float64
	Text  string
	Bool  bool
)

// The types of the single values.
var (
	NumberType = &Type{Name: "number", Decode: decodeNumber, Example: 0.0}
	TextType   = &Type{Name: "text", Decode: decodeText, Example: ""}
	BoolType   = &Type{Name: "boolean", Decode: decodeBool, Example: false}
)

// Single reports whether values of this type are one number, text or truth value.
func (t *Type) Single() bool { return t == NumberType || t == TextType || t == BoolType }

func decodeNumber(data []byte) (Value, error) {
	if whole, err := strconv.Atoi(string(data)); err == nil {
		return Int(whole), nil
	}
	number, err := strconv.ParseFloat(string(data), 64)
	return Float(number), err
}

func decodeText(data []byte) (Value, error) { return Text(data), nil }
func decodeBool(data []byte) (Value, error) { return Bool(string(data) == "true"), nil }

func writeCell(w io.Writer, cell any) error {
	_, err := io.WriteString(w, FormatCell(cell))
	return err
}

func (Int) Type() *Type   { return NumberType }
func (Float) Type() *Type { return NumberType }
func (Text) Type() *Type  { return TextType }
func (Bool) Type() *Type  { return BoolType }

func (v Int) Encode(w io.Writer) error   { return writeCell(w, int(v)) }
func (v Float) Encode(w io.Writer) error { return writeCell(w, float64(v)) }
func (v Text) Encode(w io.Writer) error  { return writeCell(w, string(v)) }
func (v Bool) Encode(w io.Writer) error  { return writeCell(w, bool(v)) }

// View is an int for a whole number, as it is once the value has been encoded and decoded.
func (v Float) View() (any, error) {
	if whole, err := strconv.Atoi(FormatCell(float64(v))); err == nil {
		return whole, nil
	}
	return float64(v), nil
}

func (v Int) View() (any, error)  { return int(v), nil }
func (v Text) View() (any, error) { return string(v), nil }
func (v Bool) View() (any, error) { return bool(v), nil }

func (v Int) Export() []Part   { return textPart(v) }
func (v Float) Export() []Part { return textPart(v) }
func (v Text) Export() []Part  { return textPart(v) }
func (v Bool) Export() []Part  { return textPart(v) }

func textPart(v Value) []Part { return []Part{{Suffix: ".txt", Write: v.Encode}} }
