package eval

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// The limits of one value. A list that holds another twice over can stand for far more than the memory that it takes.
const (
	MaxItems = 2_000_000
	maxText  = 4 << 20
	maxDepth = 100
)

// Whole returns x as an int if it is exactly one, so that 10 and 10.0 are the same everywhere.
func Whole(x float64) any {
	if x == math.Trunc(x) && math.Abs(x) <= 1<<53 {
		return int(x)
	}
	return x
}

// Rounded keeps that many significant digits of x, which hides the last bits in which processors differ.
func Rounded(x float64, digits int) any {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return Whole(x)
}

// Plain copies a value into the types that specs deal in: nil, int, float64, bool, string, []any and map[string]any.
func Plain(value any) (any, error) {
	if _, err := Items(value); err != nil {
		return nil, err
	}
	return plain(value)
}

// ErrTooManyItems is the complaint about a value beyond MaxItems.
var ErrTooManyItems = fmt.Errorf("the value has more than %d items", MaxItems)

// Items measures a value as if nothing in it were shared, and refuses one that is beyond the limits.
// Text counts for about the items that would fit in its memory.
func Items(value any) (count int, err error) {
	err = countItems(value, &count, 0)
	return count, err
}

func countItems(value any, count *int, depth int) (err error) {
	if *count++; *count > MaxItems {
		return ErrTooManyItems
	}
	if depth > maxDepth {
		return fmt.Errorf("the value is nested more than %d levels deep", maxDepth)
	}
	switch v := value.(type) {
	case nil, int, bool, float64:
	case string:
		if *count += len(v) / 32; len(v) > maxText {
			return fmt.Errorf("the text is longer than %s", stages.FormatBytes(maxText))
		}
	case []int:
		if *count += len(v); *count > MaxItems {
			return ErrTooManyItems
		}
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			err = countItems(v[i], count, depth+1)
		}
	default:
		if other := reflect.ValueOf(v); other.Kind() == reflect.Slice || other.Kind() == reflect.Map {
			for key, item := range other.Seq2() {
				if key.Kind() == reflect.String {
					*count += key.Len() / 32
				}
				if err := countItems(item.Interface(), count, depth+1); err != nil {
					return err
				}
			}
		}
	}
	return err
}

func plain(value any) (result any, err error) {
	switch v := value.(type) {
	case nil, int, bool, string:
		return value, nil
	case float64:
		return Whole(v), nil
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return int(v.Int()), nil
	case v.CanUint():
		return Whole(float64(v.Uint())), nil
	case v.CanFloat():
		return Whole(v.Float()), nil
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		list := make([]any, v.Len())
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = plain(v.Index(i).Interface())
		}
		return list, err
	case v.Kind() == reflect.Map:
		table := make(map[string]any, v.Len())
		for entries := v.MapRange(); err == nil && entries.Next(); {
			table[stages.FormatCell(entries.Key().Interface())], err = plain(entries.Value().Interface())
		}
		return table, err
	}
	return nil, fmt.Errorf("the expression gives %s, which is not data", Describe(value))
}

// Single reports whether plain data is neither a list nor a map.
func Single(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

// Canonical writes plain data so that equal values, and only those, give equal text.
func Canonical(value any) string {
	var items []string
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(v)
	case []any:
		for _, item := range v {
			items = append(items, Canonical(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, strconv.Quote(key)+": "+Canonical(v[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	return stages.FormatCell(value)
}

// Describe names a value for a message.
func Describe(value any) string {
	const longest = 60
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return "an empty value"
	case reflect.Slice:
		return "a list"
	case reflect.Map:
		return "a map"
	case reflect.Func:
		return "a function"
	case reflect.String:
		if text := []rune(v.String()); len(text) > longest {
			value = string(text[:longest]) + "…"
		}
		return "the text " + Canonical(value)
	}
	return Canonical(value)
}
