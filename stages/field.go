package stages

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// runnerSettings may stand on any stage, so no kind can have them.
var runnerSettings = []string{"use", "if", "caption", "save", "resources"}

// fieldsOf describes the inputs and settings of an In struct, and returns the struct's field for each.
func fieldsOf(in reflect.Type) ([]driver.Field, []declaredField) {
	declared := checkedFields(in, inputTags, inputOptions)
	fields := make([]driver.Field, len(declared))
	for i, f := range declared {
		field, err := fieldOf(f)
		if err != nil {
			refuseField(in, f.StructField, err)
		}
		fields[i] = field
	}
	return fields, declared
}

func fieldOf(f declaredField) (driver.Field, error) {
	field := driver.Field{
		Name:         f.tag.name,
		Doc:          f.tag.get("doc"),
		Default:      f.tag.get("default"),
		Syntax:       syntaxOf(f.Type, f.tag),
		Unkeyed:      f.tag.hasOption("unkeyed"),
		NamesColumns: f.tag.hasOption("column"),
	}
	if slices.Contains(runnerSettings, field.Name) {
		return field, fmt.Errorf("every stage has a setting called %q already", field.Name)
	}
	nilWhenAbsent := f.Type.Kind() == reflect.Pointer && field.Syntax.Form != driver.InputForm
	field.Required = field.Default == "" && !nilWhenAbsent && !f.tag.hasOption("optional")
	return field, errors.Join(checkTagsApply(f.tag, field.Syntax), checkDefault(field.Default, field.Syntax))
}

func syntaxOf(t reflect.Type, tag fieldTag) *driver.Syntax {
	if t == reflect.TypeFor[Value]() {
		accepts := words(tag.get("accepts"))
		return &driver.Syntax{
			Form: driver.InputForm, Accepts: accepts, Bytes: tag.hasOption("bytes"), First: tag.hasOption("first"),
		}
	}
	switch zero := reflect.Zero(t).Interface().(type) {
	case Value:
		return &driver.Syntax{Form: driver.InputForm, Accepts: []string{zero.Type().Name}}
	case typedRows:
		return &driver.Syntax{Form: driver.InputForm, Accepts: []string{TableType.Name}, Columns: zero.Table().Names()}
	case expression:
		env, result := zero.signature()
		return &driver.Syntax{Form: driver.ExprForm, Env: env, Result: result}
	case Path:
		return &driver.Syntax{Form: driver.PathForm, Keep: tag.hasOption("keep")}
	case Script:
		return &driver.Syntax{Form: driver.ScriptForm}
	case labelled:
		item := syntaxOf(t.Elem().Field(1).Type, tag)
		return &driver.Syntax{Form: driver.LabelledForm, Item: item, Single: tag.hasOption("single")}
	}
	switch t.Kind() {
	case reflect.Int:
		return numberSyntax(driver.IntForm, tag)
	case reflect.Float64:
		return numberSyntax(driver.FloatForm, tag)
	case reflect.Bool:
		return &driver.Syntax{Form: driver.BoolForm}
	case reflect.String:
		return &driver.Syntax{Form: driver.TextForm, Choices: words(tag.get("oneof"))}
	case reflect.Interface:
		return &driver.Syntax{Form: driver.DataForm}
	case reflect.Pointer:
		return syntaxOf(t.Elem(), tag)
	case reflect.Slice:
		return &driver.Syntax{Form: driver.ListForm, Item: syntaxOf(t.Elem(), tag)}
	case reflect.Map:
		return &driver.Syntax{Form: driver.MapForm, Item: syntaxOf(t.Elem(), tag)}
	}
	panic(fmt.Sprintf("stages: a %v cannot be an input or a setting", t))
}

func numberSyntax(form driver.Form, tag fieldTag) *driver.Syntax {
	return &driver.Syntax{Form: form, Min: bound(tag, "min"), Max: bound(tag, "max"), Above: bound(tag, "above")}
}

func words(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func bound(tag fieldTag, name string) *float64 {
	text, given := tag.entries.Get(name)
	if !given {
		return nil
	}
	limit, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Sprintf("stages: the tag %s:%q is not a number", name, text))
	}
	return &limit
}
