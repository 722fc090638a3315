package results

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/xp/xp/runner/internal/digest"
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
		text = appendText(text, pair.Label)
		text = append(text, ':')
		text = appendJSON(text, pair.Value)
	}
	return append(text, '}'), nil
}

func (p *Pairs[T]) UnmarshalJSON(text []byte) error {
	return p.UnmarshalJSONFrom(newDecoder(bytes.NewReader(text)))
}

func (p *Pairs[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return eachMember(decoder, func(label string) (err error) {
		var none T
		p.Add(label, none)
		value := &(*p)[len(*p)-1].Value
		if plain, isPlain := any(value).(*any); isPlain {
			*plain, err = decodePlain(decoder)
			return err
		}
		return jsonv2.UnmarshalDecode(decoder, value)
	})
}

// Cell is plain data in JSON. A whole float keeps its point. NaN and the infinities, which JSON lacks, become text.
type Cell struct{ Value any }

func (c Cell) MarshalJSON() ([]byte, error) { return appendJSON(nil, c.Value), nil }

func (c *Cell) UnmarshalJSON(text []byte) error {
	return c.UnmarshalJSONFrom(newDecoder(bytes.NewReader(text)))
}

func (c *Cell) UnmarshalJSONFrom(decoder *jsontext.Decoder) (err error) {
	c.Value, err = decodePlain(decoder)
	return err
}

func appendJSON(text []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(text, "null"...)
	case bool:
		return strconv.AppendBool(text, v)
	case string:
		return appendText(text, v)
	case digest.Hash:
		return appendText(text, v.String())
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
	_ = newEncoder(buffer).Encode(value) // whatever else Pairs may hold
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func appendText(text []byte, value string) []byte {
	text, _ = jsontext.AppendQuote(text, value) // bytes that are not UTF-8 become U+FFFD
	return text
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

func decodePlain(decoder *jsontext.Decoder) (any, error) {
	switch decoder.PeekKind() {
	case '{':
		var entries Pairs[any]
		err := entries.UnmarshalJSONFrom(decoder)
		return mapOf(entries), err
	case '[':
		items := []any{}
		err := eachItem(decoder, '[', func() error {
			item, err := decodePlain(decoder)
			items = append(items, item)
			return err
		})
		return items, err
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case 't', 'f':
		return token.Bool(), nil
	case '0':
		if whole, err := strconv.Atoi(token.String()); err == nil { // a float would lose a long seed's last digits
			return whole, nil
		}
		return token.Float()
	}
	return nil, nil
}

// eachItem calls read until the list or object that begins with open has ended.
func eachItem(decoder *jsontext.Decoder, open jsontext.Kind, read func() error) error {
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != open {
		return errNotAManifest
	}
	for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}

// eachMember calls readValue with the name of each member of an object.
func eachMember(decoder *jsontext.Decoder, readValue func(name string) error) error {
	return eachItem(decoder, '{', func() error {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		return readValue(name.String())
	})
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// newDecoder does not look for names that are repeated, which takes time.
func newDecoder(r io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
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
