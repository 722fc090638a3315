package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// Text writes data as a program receives it: a whole float with its point, and lists and maps as JSON.
func Text(value any) string {
	if !Single(value) {
		return string(appendJSON(nil, value))
	}
	return stages.FormatParameter(value)
}

// IsWholeFloat reports whether a value is a float without a fraction, such as 1.0, which [Text] writes with its point.
func IsWholeFloat(value any) bool {
	x, isFloat := value.(float64)
	return isFloat && x == math.Trunc(x)
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Canonical writes data so that values which a program could tell apart, and only those, give different text.
func Canonical(value any) string {
	if value == nil {
		return "null"
	}
	if text, isText := value.(string); isText {
		return strconv.Quote(text)
	}
	if Single(value) {
		return Text(value)
	}
	var items []string
	if list, isList := value.([]any); isList {
		for _, item := range list {
			items = append(items, Canonical(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	m, _ := AsMap(value)
	for key, item := range m.All() {
		items = append(items, strconv.Quote(key)+": "+Canonical(item))
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// Describe names a value for a message.
func Describe(value any) string {
	const longest = 60
	switch v := reflect.ValueOf(unordered(value)); v.Kind() {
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

// appendJSON writes data as JSON. That has no NaN and no infinity, so those become text, as in the manifest.
func appendJSON(text []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(text, "null"...)
	case string:
		quoted, _ := json.Marshal(v) // text cannot fail
		return append(text, quoted...)
	case float64:
		if !isFinite(v) {
			return appendJSON(text, Text(v))
		}
	case []any:
		text = append(text, '[')
		for i, item := range v {
			if i > 0 {
				text = append(text, ',')
			}
			text = appendJSON(text, item)
		}
		return append(text, ']')
	case Map, map[string]any:
		m, _ := AsMap(v)
		text = append(text, '{')
		for i, key := range m.keys {
			if i > 0 {
				text = append(text, ',')
			}
			text = append(appendJSON(text, key), ':')
			text = appendJSON(text, m.values[key])
		}
		return append(text, '}')
	}
	return append(text, Text(value)...)
}

func toString(value any) (any, error) {
	data, err := Data(value)
	return Text(data), err
}

func toJSON(value any) (any, error) {
	data, err := Data(value)
	if err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, appendJSON(nil, data), "", "  ")
	return indented.String(), err
}

// fromJSON keeps the order of keys and all the digits of an integer, which expr's loses.
func fromJSON(value any) (any, error) {
	text, isText := value.(string)
	if !isText {
		return nil, unexpected("text", value)
	}
	if !json.Valid([]byte(text)) {
		return nil, errors.New("the text is not valid JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decodeJSON(decoder), nil
}

// decodeJSON reads one value of JSON that is known to be valid.
func decodeJSON(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('['):
		list := []any{}
		for decoder.More() {
			list = append(list, decodeJSON(decoder))
		}
		_, _ = decoder.Token() // ]
		return list
	case json.Delim('{'):
		var m Map
		for decoder.More() {
			key := decodeJSON(decoder)
			m.Set(fmt.Sprint(key), decodeJSON(decoder))
		}
		_, _ = decoder.Token() // }
		return m
	}
	if digits, isNumber := token.(json.Number); isNumber {
		if number, ok := ParseNumber(string(digits)); ok {
			return number
		}
		return string(digits)
	}
	return token
}

// ParseNumber reads a decimal number. It is a float if it has a point or is not whole: 1e3 is 1000, and 1.0 is not 1.
// It refuses one that is too large to hold, or an integer whose digits a float would lose.
func ParseNumber(text string) (number any, ok bool) {
	if n, err := strconv.Atoi(text); err == nil {
		return n, true
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.ContainsAny(text, ".eE") {
		return nil, false
	}
	if !strings.Contains(text, ".") {
		if n, err := strconv.Atoi(strconv.FormatFloat(x, 'f', -1, 64)); err == nil {
			return n, true
		}
	}
	return x, true
}
