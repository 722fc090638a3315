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

func tagOptions(tag reflect.StructTag) []string {
	return strings.Split(tag.Get("xp"), ",")[1:]
}

func hasOption(tag reflect.StructTag, option string) bool {
	return slices.Contains(tagOptions(tag), option)
}

// runnerSettings may stand on any stage, so no kind can have them.
var runnerSettings = []string{"use", "if", "caption", "save", "resources"}

// fieldsOf describes the inputs and settings of an In struct, and says where each is in it.
func fieldsOf(in reflect.Type) (fields []driver.Field, indexes [][]int) {
	checkTagNames(in, inputTags, inputOptions)
	for _, f := range taggedFields(in) {
		field, err := fieldOf(f)
		if err != nil {
			refuseField(in, f, err)
		}
		fields = append(fields, field)
		indexes = append(indexes, f.Index)
	}
	return fields, indexes
}

func fieldOf(f reflect.StructField) (driver.Field, error) {
	field := driver.Field{
		Name:         tagName(f),
		Doc:          f.Tag.Get("doc"),
		Default:      f.Tag.Get("default"),
		Syntax:       syntaxOf(f.Type, f.Tag),
		Unkeyed:      hasOption(f.Tag, "unkeyed"),
		NamesColumns: hasOption(f.Tag, "column"),
	}
	if slices.Contains(runnerSettings, field.Name) {
		return field, fmt.Errorf("every stage has a setting called %q already", field.Name)
	}
	nilWhenAbsent := f.Type.Kind() == reflect.Pointer && field.Syntax.Form != driver.InputForm
	field.Required = field.Default == "" && !nilWhenAbsent && !hasOption(f.Tag, "optional")
	return field, errors.Join(checkTagsApply(f.Tag, field.Syntax), checkDefault(field.Default, field.Syntax))
}

func syntaxOf(t reflect.Type, tag reflect.StructTag) *driver.Syntax {
	if t == reflect.TypeFor[Value]() {
		accepts := words(tag.Get("accepts"))
		return &driver.Syntax{
			Form: driver.InputForm, Accepts: accepts, Bytes: hasOption(tag, "bytes"), First: hasOption(tag, "first"),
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
		return &driver.Syntax{Form: driver.PathForm, Keep: hasOption(tag, "keep")}
	case Script:
		return &driver.Syntax{Form: driver.ScriptForm}
	case labelled:
		item := syntaxOf(t.Elem().Field(1).Type, tag)
		return &driver.Syntax{Form: driver.LabelledForm, Item: item, Single: hasOption(tag, "single")}
	}
	switch t.Kind() {
	case reflect.Int:
		return numberSyntax(driver.IntForm, tag)
	case reflect.Float64:
		return numberSyntax(driver.FloatForm, tag)
	case reflect.Bool:
		return &driver.Syntax{Form: driver.BoolForm}
	case reflect.String:
		return &driver.Syntax{Form: driver.TextForm, Choices: words(tag.Get("oneof"))}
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

func numberSyntax(form driver.Form, tag reflect.StructTag) *driver.Syntax {
	return &driver.Syntax{Form: form, Min: bound(tag, "min"), Max: bound(tag, "max"), Above: bound(tag, "above")}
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
