package stages

import (
	"io"
	"io/fs"
)

// Value is what passes between stages. Any package can add a type of its own.
type Value interface {
	// Type must also work on the zero value, nil pointers included.
	Type() *Type
	// Encode writes all of the value. Equal values give equal bytes, whose hash is the value's identity.
	Encode(w io.Writer) error
	// View returns what expressions see: numbers, text, booleans, functions, []any and map[string]any.
	View() (any, error)
	// Export returns the files that stand for the value in a results folder, or before a user's program.
	Export() []Part
}

// Type describes one type of [Value].
type Type struct {
	Name string

	// Decode reverses Encode. The value may keep data.
	Decode func(data []byte) (Value, error)

	// Example has the keys and types of a value's View, so that expressions are checked before any work.
	// A list holds one item, and nil means that anything goes.
	Example any
	// Saved is whether results folders hold such values when the spec does not say.
	Saved bool
	// Gather, if set, joins the values that one output has at a sweep's points, for summary stages.
	Gather func(points []AtPoint) (Value, error)
}

// Part is one file of an exported value.
type Part struct {
	Suffix     string // follows the output's name: ".csv", or "/member.png"
	Executable bool
	Write      func(io.Writer) error
}

// Permissions returns those with which to create the part's file, before the umask.
func (p Part) Permissions() fs.FileMode {
	if p.Executable {
		return 0o777
	}
	return 0o666
}

func bytesPart(suffix string, data []byte) Part {
	return Part{Suffix: suffix, Write: func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// AtPoint is an output's value at one point of a sweep.
type AtPoint struct {
	Number string        // from 0, padded so that the points sort
	Label  string        // such as size=8,seed=1; unique, and safe as a file's name
	Params Labelled[any] // the swept parameters, as cells
	Run    int           // the same for points that are one run
	Value  Value
}
