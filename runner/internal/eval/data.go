package eval

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// Data, in this package, is nil, an int, a float64, a bool, a string, or a []any or [Map] of data.
// A whole number is an int, unless it was written with a decimal point or made by float().

// The limits of one value. A list that holds another twice over can stand for far more than the memory that it takes.
const (
	MaxItems = 2_000_000
	maxText  = 4 << 20
	maxDepth = 100
	// bytesPerItem is how much text counts as one item, which takes about as much memory.
	bytesPerItem = 32
)

var (
	// ErrTooManyItems is the complaint about a value beyond MaxItems.
	ErrTooManyItems = fmt.Errorf("the value has more than %d items", MaxItems)
	errTooDeep      = fmt.Errorf("the value is nested more than %d levels deep", maxDepth)
	errTextTooLong  = fmt.Errorf("the text is longer than %s", stages.FormatBytes(maxText))
)

// Whole returns x as an int if it is one. From 2⁵³ on a float may have been rounded, so it stays a float.
func Whole(x float64) any {
	if x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return int(x)
	}
	return x
}

// Integer returns a number as an int if it is whole, so that 10.0 serves where 10 is wanted.
func Integer(value any) (n int, whole bool) {
	if x, isFloat := value.(float64); isFloat {
		value = Whole(x)
	}
	n, whole = value.(int)
	return n, whole
}

// Rounded keeps that many significant digits of x, which hides the last bits in which processors differ.
func Rounded(x float64, digits int) any { return Whole(significant(x, digits)) }

func significant(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}

// Single reports whether data is neither a list nor a map.
func Single(value any) bool {
	switch value.(type) {
	case []any, Map, map[string]any:
		return false
	}
	return true
}

// Data copies any value into data, within the limits.
func Data(value any) (any, error) {
	switch value.(type) {
	case nil, int, float64, bool:
		return value, nil
	}
	if _, err := Items(value); err != nil {
		return nil, err
	}
	return toData(value)
}

func toData(value any) (any, error) {
	switch value.(type) {
	case nil, int, float64, bool, string:
		return value, nil
	}
	if items, isList := asList(value); isList {
		list := make([]any, len(items))
		for i, item := range items {
			converted, err := toData(item)
			if err != nil {
				return nil, err
			}
			list[i] = converted
		}
		return list, nil
	}
	if entries, isMap := AsMap(value); isMap {
		var m Map
		for key, item := range entries.All() {
			converted, err := toData(item)
			if err != nil {
				return nil, err
			}
			m.Set(key, converted)
		}
		return m, nil
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return int(v.Int()), nil
	case v.CanUint() && v.Uint() <= math.MaxInt:
		return int(v.Uint()), nil
	case v.CanFloat():
		return v.Float(), nil
	}
	return nil, fmt.Errorf("the expression gives %s, which is not data", Describe(value))
}

// Plain is like [Data], for Go code to which neither a decimal point nor the order of a map matters:
// whole floats become ints, and maps become map[string]any.
func Plain(value any) (any, error) {
	data, err := Data(value)
	return toPlain(data), err
}

// toPlain changes data in place.
func toPlain(data any) any {
	switch v := data.(type) {
	case float64:
		return Whole(v)
	case []any:
		for i, item := range v {
			v[i] = toPlain(item)
		}
	case Map:
		table := make(map[string]any, len(v.keys))
		for key, item := range v.All() {
			table[key] = toPlain(item)
		}
		return table
	}
	return data
}

// asList returns the items of any slice. The result may share its memory.
func asList(value any) (items []any, isList bool) {
	if items, ok := value.([]any); ok {
		return items, true
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		return nil, false
	}
	items = make([]any, list.Len())
	for i := range items {
		items[i] = list.Index(i).Interface()
	}
	return items, true
}

// Items measures a value as if nothing in it were shared, and refuses one that is beyond the limits.
func Items(value any) (count int, err error) {
	var counter itemCounter
	err = counter.add(value, 0)
	return counter.count, err
}

type itemCounter struct{ count int }

func (c *itemCounter) grow(items int) error {
	c.count += items
	if c.count > MaxItems {
		return ErrTooManyItems
	}
	return nil
}

func (c *itemCounter) add(value any, depth int) error {
	if err := c.grow(1); err != nil {
		return err
	}
	if depth > maxDepth {
		return errTooDeep
	}
	switch v := unordered(value).(type) {
	case nil, int, bool, float64:
	case string:
		c.count += len(v) / bytesPerItem
		if len(v) > maxText {
			return errTextTooLong
		}
	case []int:
		return c.grow(len(v))
	case []any:
		for _, item := range v {
			if err := c.add(item, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, item := range v {
			c.count += len(key) / bytesPerItem
			if err := c.add(item, depth+1); err != nil {
				return err
			}
		}
	default:
		return c.addAnyCollection(reflect.ValueOf(v), depth)
	}
	return nil
}

func (c *itemCounter) addAnyCollection(collection reflect.Value, depth int) error {
	if collection.Kind() != reflect.Slice && collection.Kind() != reflect.Map {
		return nil
	}
	for key, item := range collection.Seq2() {
		if key.Kind() == reflect.String {
			c.count += key.Len() / bytesPerItem
		}
		if err := c.add(item.Interface(), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// Unpacked returns the list or the map that a table's cell holds as JSON. Any other value comes back as it is.
func Unpacked(cell any) any {
	text, isText := cell.(string)
	if !isText || !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return cell
	}
	value, err := fromJSON(text)
	if err != nil {
		return cell
	}
	return value
}

// FromJSON reads data from JSON, and keeps the order of its maps.
func FromJSON(text string) (any, error) { return fromJSON(text) }
