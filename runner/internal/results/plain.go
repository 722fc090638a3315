package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// Pairs is a JSON object that keeps its order.
type Pairs[T any] stages.Labelled[T]

// Add appends a pair.
func (p *Pairs[T]) Add(label string, value T) {
	*p = append(*p, stages.Entry[T]{Label: label, Value: value})
}

// Get returns the value with that label.
func (p Pairs[T]) Get(label string) (T, bool) { return stages.Labelled[T](p).Get(label) }

// AsText returns the values as a program gets them, so that 1.0 is not 1.
func (p Pairs[T]) AsText() map[string]string {
	texts := make(map[string]string, len(p))
	for _, pair := range p {
		texts[pair.Label] = eval.Text(pair.Value)
	}
	return texts
}

func (p Pairs[T]) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, pair := range p {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendJSON(text, pair.Label)
		text = append(text, ':')
		text = appendJSON(text, pair.Value)
	}
	return append(text, '}'), nil
}

func (p *Pairs[T]) UnmarshalJSON(text []byte) error {
	decoder := newDecoder(bytes.NewReader(text))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("expected an object")
	}
	for decoder.More() {
		label, err := decoder.Token()
		if err != nil {
			return err
		}
		var value T
		if plain, ok := any(&value).(*any); ok {
			*plain, err = decodePlain(decoder)
		} else {
			err = decoder.Decode(&value)
		}
		if err != nil {
			return err
		}
		p.Add(label.(string), value)
	}
	return nil
}

// Cell is plain data in JSON. A whole float keeps its point. NaN and the infinities, which JSON lacks, become text.
type Cell struct{ Value any }

func (c Cell) MarshalJSON() ([]byte, error) { return appendJSON(nil, c.Value), nil }

func (c *Cell) UnmarshalJSON(text []byte) (err error) {
	c.Value, err = decodePlain(newDecoder(bytes.NewReader(text)))
	return err
}

func appendJSON(text []byte, value any) []byte {
	switch v := value.(type) {
	case int:
		return strconv.AppendInt(text, int64(v), 10)
	case float64:
		return appendFloat(text, v)
	case []any:
		text = append(text, '[')
		for i, item := range v {
			if i > 0 {
				text = append(text, ',')
			}
			text = appendJSON(text, item)
		}
		return append(text, ']')
	}
	if entries, isMap := entriesOf(value); isMap {
		object, _ := entries.MarshalJSON() // it has no errors
		return append(text, object...)
	}
	buffer := bytes.NewBuffer(text)
	_ = newEncoder(buffer).Encode(value) // text, a truth value, a hash or nil
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func appendFloat(text []byte, x float64) []byte {
	spelling := stages.FormatCell(x)
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		spelling = `"` + spelling + `"`
	case !strings.ContainsAny(spelling, ".e"):
		spelling += ".0"
	}
	return append(text, spelling...)
}

func decodePlain(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	if number, ok := token.(json.Number); ok {
		if whole, err := strconv.Atoi(string(number)); err == nil {
			return whole, nil
		}
		return number.Float64()
	}
	open, nested := token.(json.Delim)
	if !nested {
		return token, nil
	}
	items := []any{}
	for decoder.More() {
		item, err := decodePlain(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil || open == '[' {
		return items, err
	}
	var entries Pairs[any]
	for pair := range slices.Chunk(items, 2) {
		entries.Add(pair[0].(string), pair[1])
	}
	return mapOf(entries), nil
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

func newDecoder(r io.Reader) *json.Decoder {
	decoder := json.NewDecoder(r)
	decoder.UseNumber() // a float would lose a long seed's last digits
	return decoder
}

// entriesOf returns the entries of plain data that is a map, in order.
func entriesOf(value any) (entries Pairs[any], isMap bool) {
	m, isMap := eval.AsMap(value)
	for key, item := range m.All() {
		entries.Add(key, item)
	}
	return entries, isMap
}

func mapOf(entries Pairs[any]) (m eval.Map) {
	for _, entry := range entries {
		m.Set(entry.Label, entry.Value)
	}
	return m
}
