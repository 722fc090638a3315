package stages

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Field describes one input or setting of a [Kind].
type Field struct {
	Name         string
	Doc          string
	Required     bool
	Unkeyed      bool   // it cannot change what the stage stores, so it stays out of the key
	NamesColumns bool   // it names columns of the stage's tables, which are checked before any work where they are known
	Default      string // in YAML; empty for none
	Syntax       *Syntax

	index []int
}

// Form is a way of writing something in a spec. Beside each is the Go type that [Kind.Bind] takes for it.
type Form int

const (
	IntForm      Form = iota // int
	FloatForm                // float64
	BoolForm                 // bool
	TextForm                 // string
	DataForm                 // any of the above, []any or map[string]any
	InputForm                // Value, or Pending
	ExprForm                 // Program
	PathForm                 // Path
	ScriptForm               // Script
	ListForm                 // []any
	MapForm                  // Labelled[any]
	LabelledForm             // Labelled[any]
)

// Syntax is a form with its constraints.
type Syntax struct {
	Form   Form
	Item   *Syntax // of a list or map
	Single bool    // of a map: an item alone stands for a map of one, with an empty label

	Min, Max, Above *float64 // of a number
	Choices         []string // of text

	Accepts []string // the types that an input takes; empty for all
	Columns []Column // what a table input must have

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

// Takes reports whether an input accepts values of type t.
func (s *Syntax) Takes(t *Type) bool {
	return len(s.Accepts) == 0 || slices.Contains(s.Accepts, t.Name)
}

// taggedFields returns the fields of a struct that have an xp tag, with those of embedded structs.
func taggedFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		_, tagged := f.Tag.Lookup("xp")
		return !tagged
	})
}

func tagName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("xp"), ",")
	return name
}

func hasOption(tag reflect.StructTag, option string) bool {
	return slices.Contains(strings.Split(tag.Get("xp"), ",")[1:], option)
}

// runnerSettings may stand on any stage, so no kind can have them.
var runnerSettings = []string{"", "use", "if", "caption", "save", "resources"}

func fieldsOf(in reflect.Type) []Field {
	var fields []Field
	for _, f := range taggedFields(in) {
		field := Field{Name: tagName(f), Doc: f.Tag.Get("doc"), Default: f.Tag.Get("default"), Syntax: syntaxOf(f.Type, f.Tag), index: f.Index}
		if slices.Contains(runnerSettings, field.Name) || !f.IsExported() {
			panic(fmt.Sprintf("stages: %v.%s must be exported, and cannot be called %q", in, f.Name, field.Name))
		}
		nilWhenAbsent := f.Type.Kind() == reflect.Pointer && field.Syntax.Form != InputForm
		field.Required = field.Default == "" && !nilWhenAbsent && !hasOption(f.Tag, "optional")
		field.Unkeyed, field.NamesColumns = hasOption(f.Tag, "unkeyed"), hasOption(f.Tag, "column")
		fields = append(fields, field)
	}
	return fields
}

func syntaxOf(t reflect.Type, tag reflect.StructTag) *Syntax {
	if t == reflect.TypeFor[Value]() {
		return &Syntax{Form: InputForm, Accepts: words(tag.Get("accepts"))}
	}
	switch zero := reflect.Zero(t).Interface().(type) {
	case Value:
		return &Syntax{Form: InputForm, Accepts: []string{zero.Type().Name}}
	case typedRows:
		return &Syntax{Form: InputForm, Accepts: []string{TableType.Name}, Columns: zero.Table().Columns}
	case expression:
		env, result := zero.signature()
		return &Syntax{Form: ExprForm, Env: env, Result: result}
	case Path:
		return &Syntax{Form: PathForm, Keep: hasOption(tag, "keep")}
	case Script:
		return &Syntax{Form: ScriptForm}
	case labelled:
		return &Syntax{Form: LabelledForm, Item: syntaxOf(t.Elem().Field(1).Type, tag), Single: hasOption(tag, "single")}
	}
	bounded := func(form Form) *Syntax {
		return &Syntax{Form: form, Min: bound(tag, "min"), Max: bound(tag, "max"), Above: bound(tag, "above")}
	}
	switch t.Kind() {
	case reflect.Int:
		return bounded(IntForm)
	case reflect.Float64:
		return bounded(FloatForm)
	case reflect.Bool:
		return &Syntax{Form: BoolForm}
	case reflect.String:
		return &Syntax{Form: TextForm, Choices: words(tag.Get("oneof"))}
	case reflect.Interface:
		return &Syntax{Form: DataForm}
	case reflect.Pointer:
		return syntaxOf(t.Elem(), tag)
	case reflect.Slice:
		return &Syntax{Form: ListForm, Item: syntaxOf(t.Elem(), tag)}
	case reflect.Map:
		return &Syntax{Form: MapForm, Item: syntaxOf(t.Elem(), tag)}
	}
	panic(fmt.Sprintf("stages: a %v cannot be an input or a setting", t))
}

func words(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func bound(tag reflect.StructTag, name string) *float64 {
	text, given := tag.Lookup(name)
	if !given {
		return nil
	}
	limit, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Sprintf("stages: the tag %s:%q is not a number", name, text))
	}
	return &limit
}
