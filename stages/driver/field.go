package driver

import (
	"reflect"
	"slices"
)

// Field describes one input or setting of a kind of stage.
type Field struct {
	Name         string
	Doc          string
	Required     bool
	Unkeyed      bool   // it cannot change what the stage stores, so it stays out of the key
	NamesColumns bool   // it names columns of the stage's tables, which are checked before any work if they are known
	Default      string // in YAML; empty for none
	Syntax       *Syntax
}

// Form is a way of writing something in a spec. Beside each is the Go type that Kind.Bind takes for it.
type Form int

const (
	IntForm      Form = iota // int
	FloatForm                // float64
	BoolForm                 // bool
	TextForm                 // string
	DataForm                 // any of the above, or lists and maps of them
	InputForm                // stages.Value, or Pending
	ExprForm                 // Program
	PathForm                 // stages.Path
	ScriptForm               // stages.Script
	ListForm                 // []any
	MapForm                  // stages.Labelled[any], in an order that means nothing
	LabelledForm             // stages.Labelled[any]
)

// Syntax is a form with its constraints.
type Syntax struct {
	Form   Form
	Item   *Syntax // of a list or map
	Single bool    // of a map: an item alone stands for a map of one, with an empty label

	Min, Max, Above *float64 // of a number
	Choices         []string // of text

	Accepts []string // the names of the types that an input takes; empty for all
	Columns []string // those that a table input must have
	Bytes   bool     // the input takes a program's file as it was written, and not a view of it
	First   bool     // it reads a program's file as the first of Accepts, if the file has that view

	Env, Result reflect.Type // of an expression
	Keep        bool         // of a path: copy it into results folders
}

// Leaf returns the syntax of the innermost items.
func (s *Syntax) Leaf() *Syntax {
	for s.Item != nil {
		s = s.Item
	}
	return s
}

// Takes reports whether an input accepts values of the type with that name.
func (s *Syntax) Takes(typeName string) bool {
	return len(s.Accepts) == 0 || slices.Contains(s.Accepts, typeName)
}

// Pending stands for an input that is not computed yet.
type Pending struct{}

// Program is a compiled expression.
type Program interface {
	// Text returns the expression as it was written.
	Text() string
	// Reads reports whether the expression may use a name.
	Reads(name string) bool
	// Evaluator returns a function that runs it, for use by one goroutine.
	Evaluator() func(env any) (any, error)
}
