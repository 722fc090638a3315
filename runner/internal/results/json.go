package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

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

func (p Pairs[T]) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, pair := range p {
		label, _ := Cell{pair.Label}.MarshalJSON() // text cannot fail
		value, err := Cell{pair.Value}.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, label...), ':'), value...)
	}
	return append(text, '}'), nil
}

func (p *Pairs[T]) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("expected an object")
	}
	for decoder.More() {
		label, err := decoder.Token()
		if err != nil {
			return err
		}
		var value T
		if data, ok := any(&value).(*any); ok {
			var cell Cell
			err = decoder.Decode(&cell)
			*data = cell.Value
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

// Cell is plain data in JSON. NaN and the infinities, which JSON lacks, become text.
type Cell struct{ Value any }

func (c Cell) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	err := newEncoder(&text).Encode(finite(c.Value))
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

func (c *Cell) UnmarshalJSON(text []byte) error {
	var whole int
	if json.Unmarshal(text, &whole) == nil && string(text) != "null" { // a float would lose a long seed's last digits
		c.Value = whole
		return nil
	}
	err := json.Unmarshal(text, &c.Value)
	if err == nil {
		c.Value, err = eval.Plain(c.Value)
	}
	return err
}

func finite(value any) any {
	switch v := value.(type) {
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return stages.FormatCell(v)
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = finite(item)
		}
		return list
	case map[string]any:
		table := make(map[string]any, len(v))
		for key, item := range v {
			table[key] = finite(item)
		}
		return table
	}
	return value
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// The manifest's layout: the header, indented; then the files, points and runs, one to a line;
// and last the checksum of all that comes before it. So a reader can stop early.
const (
	filesStart    = ",\n  \"files\": {"
	pointsStart   = ",\n  \"points\": ["
	checksumStart = ",\n  \"checksum\": \""
	checksumEnd   = "\"\n}\n"
)

func (m *Manifest) write(w io.Writer) error {
	var hash digest.Hasher
	var item bytes.Buffer
	var err error
	out := bufio.NewWriterSize(io.MultiWriter(w, &hash), 64<<10)
	encoder := newEncoder(&item)
	put := func(before string, value any, trim string) {
		item.Reset()
		err = errors.Join(err, encoder.Encode(value))
		out.WriteString(before)
		out.Write(bytes.TrimSuffix(item.Bytes(), []byte(trim)))
	}
	line := func(i int) string { return ",\n    "[1-min(i, 1):] }

	encoder.SetIndent("", "  ")
	put("", m.Header, "\n}\n")
	encoder.SetIndent("", "")
	out.WriteString(filesStart)
	for i, file := range m.Files {
		put(line(i), file.Label, "\n")
		put(": ", file.Value, "\n")
	}
	out.WriteString("\n  }" + pointsStart)
	for i, point := range m.Points {
		put(line(i), point, "\n")
	}
	if out.WriteString("\n  ]"); m.Summary != nil {
		put(",\n  \"summary\": ", m.Summary, "\n")
	}
	out.WriteString(",\n  \"runs\": [")
	for i, run := range m.Runs {
		put(line(i), run, "\n")
	}
	out.WriteString("\n  ]")
	if err = errors.Join(err, out.Flush()); err == nil {
		_, err = io.WriteString(w, checksumStart+hash.Sum().String()+checksumEnd)
	}
	return err
}

// unaltered reports whether a manifest's text matches its checksum.
func unaltered(text []byte) bool {
	end := bytes.LastIndex(text, []byte(checksumStart))
	return end >= 0 && string(text[end:]) == checksumStart+digest.Sum(text[:end]).String()+checksumEnd
}

// parse reads a manifest up to the given marker, or all of it if it has none.
func parse(text []byte, until string) (*Manifest, error) {
	if end := bytes.Index(text, []byte(until)); end > 0 {
		text = append(text[:end:end], '}')
	}
	m := new(Manifest)
	err := json.Unmarshal(text, m)
	switch {
	case m.Format > Format:
		return nil, fmt.Errorf("it has results format %d, and this xp reads up to %d; upgrade xp", m.Format, Format)
	case err == nil && (m.Format < 1 || until == "" && !m.wellFormed()):
		return nil, errors.New("it is not a manifest as xp writes them")
	}
	return m, err
}

// wellFormed reports whether a manifest has the shape that its readers rely on.
func (m *Manifest) wellFormed() bool {
	short := func(p *Point) bool { return p == nil || len(p.Params) < len(m.Swept) }
	return len(m.Points) > 0 && !slices.ContainsFunc(m.Points, short) && !slices.Contains(m.Runs, nil)
}
