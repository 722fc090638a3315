package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xp/xp/stages/driver"
)

// stringOrNonFinite matches a JSON string, or a word that Python's json module writes for a float that JSON lacks.
var stringOrNonFinite = driver.LazyRegexp(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)

// nonFiniteMark begins the strings that carry those words through encoding/json.
const nonFiniteMark = "\x00\x00"

// CheckJSON returns an error unless [ParseJSON] can read the data.
func CheckJSON(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	_, err := ParseJSON(data)
	return err
}

// ParseJSON returns JSON as plain data, with whole numbers as ints. It also reads NaN and Infinity, which a Python
// program writes when its training diverges.
func ParseJSON(data []byte) (any, error) {
	if !json.Valid(data) {
		data = stringOrNonFinite().ReplaceAllFunc(data, func(match []byte) []byte {
			if match[0] == '"' {
				return match
			}
			quoted, _ := json.Marshal(nonFiniteMark + string(match))
			return quoted
		})
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	if _, err := decoder.Token(); err != io.EOF {
		return nil, errors.New("not valid JSON: something follows the first value")
	}
	return withNumbers(value), nil
}

func withNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if whole, err := strconv.Atoi(string(v)); err == nil {
			return whole
		}
		number, _ := v.Float64() // out of range gives ±Inf
		return number
	case string:
		if word, marked := strings.CutPrefix(v, nonFiniteMark); marked {
			if number, err := strconv.ParseFloat(word, 64); err == nil {
				return number
			}
		}
	case []any:
		for i, item := range v {
			v[i] = withNumbers(item)
		}
	case map[string]any:
		for key, item := range v {
			v[key] = withNumbers(item)
		}
	}
	return value
}
