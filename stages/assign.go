package stages

import (
	"reflect"

	"github.com/xp/xp/stages/driver"
)

// assign stores an argument, in the Go type of its form, in a field of an In struct.
func assign(field reflect.Value, argument any) error {
	if _, pending := argument.(driver.Pending); pending {
		field.Set(placeholder(field.Type()))
		return nil
	}
	if argument == nil {
		return nil
	}
	if value := reflect.ValueOf(argument); value.Type().AssignableTo(field.Type()) {
		field.Set(value)
		return nil
	}
	if target, ok := field.Addr().Interface().(interface{ assign(any) error }); ok {
		return target.assign(argument)
	}
	switch field.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return assign(field.Elem(), argument)
	case reflect.Slice:
		items := argument.([]any)
		field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
		for i, item := range items {
			if err := assign(field.Index(i), item); err != nil {
				return err
			}
		}
	case reflect.Map:
		field.Set(reflect.MakeMap(field.Type()))
		for _, entry := range argument.(Labelled[any]) {
			item := reflect.New(field.Type().Elem()).Elem()
			if err := assign(item, entry.Value); err != nil {
				return err
			}
			field.SetMapIndex(reflect.ValueOf(entry.Label), item)
		}
	default:
		field.Set(reflect.ValueOf(argument).Convert(field.Type()))
	}
	return nil
}

// placeholder returns an empty input of type t that is not nil.
func placeholder(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Pointer:
		return reflect.New(t.Elem())
	case reflect.Slice:
		return reflect.MakeSlice(t, 0, 0)
	case reflect.Interface:
		return reflect.ValueOf(Text(""))
	}
	return reflect.Zero(t)
}
