package stages

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Output describes one thing that a stage gives.
type Output struct {
	Name    string
	Doc     string
	Type    *Type
	Columns []Column // of a table, where they are known beforehand

	// Path, if set, means that the output is the file or folder that a program writes there, and that the stage gives
	// a *File. Type is then how expressions and reports see it: FileType, or the type of one of Views.
	Path string
	// Optional means that the program need not write it.
	Optional bool
	// Views lists the ways to read the file as a value of another type. The runner makes one only when it is needed.
	Views []View

	// CountOf names the images that this output counts, where it is the count that comes with them.
	CountOf string
}

// View is one way to read a program's file.
type View struct {
	Type *Type
	// Settings is all that Read depends on besides the file and xp's own code.
	// It enters the keys of the stages that use the view.
	Settings string
	Read     func(ctx context.Context, w *Work, file *File) (Value, error)
}

// Stored returns the type of what the stage itself gives for this output.
func (o Output) Stored() *Type {
	if o.Path != "" {
		return FileType
	}
	return o.Type
}

// View returns the way to read the output as that type, or nil.
func (o Output) View(t *Type) *View {
	for i := range o.Views {
		if o.Views[i].Type == t {
			return &o.Views[i]
		}
	}
	return nil
}

func outputsOf(out reflect.Type) []Output {
	var outputs []Output
	for _, f := range checkedFields(out, outputTags, nil) {
		if f.Type == reflect.TypeFor[map[string]Value]() {
			continue
		}
		output := Output{Name: f.tag.name, Doc: f.tag.get("doc")}
		zero := reflect.Zero(f.Type)
		if f.Type.Kind() == reflect.Pointer {
			zero = reflect.New(f.Type.Elem())
		}
		value := valueOf(zero)
		if value == nil {
			panic(fmt.Sprintf("stages: %v.%s needs a concrete type", out, f.Name))
		}
		output.Type = value.Type()
		if table, ok := value.(*Table); ok {
			output.Columns = table.Columns
		}
		outputs = append(outputs, output)
	}
	return withCount(outputs)
}

// withCount adds the output count to a stage that gives images, unless it has one.
func withCount(outputs []Output) []Output {
	images := slices.IndexFunc(outputs, func(o Output) bool { return o.Type == ImagesType })
	if images < 0 || slices.ContainsFunc(outputs, func(o Output) bool { return o.Name == "count" }) {
		return outputs
	}
	name := outputs[images].Name
	count := Output{Name: "count", Doc: "how many images `" + name + "` holds", Type: NumberType, CountOf: name}
	return append(outputs, count)
}

func valuesOf(out reflect.Value) map[string]Value {
	values := map[string]Value{}
	for _, f := range taggedFields(out.Type()) {
		field := out.FieldByIndex(f.Index)
		if declared, ok := field.Interface().(map[string]Value); ok {
			maps.Copy(values, declared)
		} else if value := valueOf(field); value != nil {
			values[tagName(f)] = value
		}
	}
	return values
}

// valueOf returns a field of an Out struct as a Value, or nil if it is absent.
func valueOf(field reflect.Value) Value {
	if (field.Kind() == reflect.Pointer || field.Kind() == reflect.Interface) && field.IsNil() {
		return nil
	}
	switch v := field.Interface().(type) {
	case Value:
		return v
	case typedRows:
		return v.Table()
	case int:
		return Int(v)
	case float64:
		return Float(v)
	case string:
		return Text(v)
	case bool:
		return Bool(v)
	}
	if field.Kind() != reflect.Pointer {
		panic(fmt.Sprintf("stages: a %v cannot be an output", field.Type()))
	}
	return valueOf(field.Elem())
}

// complete adds the count of images to values, and holds them to what was declared.
func complete(values map[string]Value, outputs []Output) error {
	for name, value := range values {
		i := slices.IndexFunc(outputs, func(o Output) bool { return o.Name == name })
		if i < 0 || value == nil || outputs[i].Stored() != value.Type() {
			return fmt.Errorf("the output %s is not what the stage declared", name)
		}
	}
	for _, output := range outputs {
		if images, ok := values[output.CountOf].(*Images); ok {
			values[output.Name] = Int(images.Count)
		}
	}
	return nil
}
