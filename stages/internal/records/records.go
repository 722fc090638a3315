// Package records reads JSON as a table: a list of objects, or an object on each line. Its errors call the file "it".
package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/text"
)

// ReadList reads a list of records.
func ReadList(data []byte) (*stages.Table, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	if err := text.CheckJSON(data); err != nil {
		return nil, fmt.Errorf("it is %w; a file with a record on each line needs the extension .jsonl", err)
	}
	list := strings.TrimSpace(string(data))
	if list[0] != '[' {
		return nil, errors.New(`it is not a list of records, such as [{"loss": 0.5}]; ` +
			`pandas writes one with orient="records"`)
	}
	var table builder
	for i, record := range parts(list) {
		if record[0] != '{' {
			return nil, fmt.Errorf(`item %d of its list is not a record, such as {"loss": 0.5}`, i+1)
		}
		table.add(record)
	}
	return stages.TableOf(table.names, table.columns), nil
}

// ReadLines reads JSON Lines.
func ReadLines(data []byte) (*stages.Table, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	var table builder
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		record := strings.TrimSpace(line)
		if record == "" {
			continue
		}
		if err := text.CheckJSON([]byte(record)); err != nil {
			return nil, fmt.Errorf("line %d is %w", number, err)
		}
		if record[0] != '{' {
			return nil, fmt.Errorf(`line %d is not a record, such as {"loss": 0.5}`, number)
		}
		table.add(record)
	}
	return stages.TableOf(table.names, table.columns), nil
}

// builder has a column for each key, in the order in which they first appear.
type builder struct {
	names     []string
	columns   []*stages.Cells
	positions map[string]int
	rows      int
	values    []string // of the current record, by column
}

// add takes an object that is valid. Of a repeated key the last value counts, as it does in Python.
func (b *builder) add(record string) {
	clear(b.values)
	members := parts(record)
	for i := 0; i < len(members); i += 2 {
		position := b.position(unquote(members[i]))
		b.values[position] = members[i+1]
	}
	for position, value := range b.values {
		appendValue(b.columns[position], value)
	}
	b.rows++
}

func (b *builder) position(name string) int {
	if position, known := b.positions[name]; known {
		return position
	}
	if b.positions == nil {
		b.positions = map[string]int{}
	}
	column := new(stages.Cells)
	for range b.rows {
		column.AppendEmpty()
	}
	b.positions[name] = len(b.names)
	b.names = append(b.names, strings.Clone(name))
	b.columns = append(b.columns, column)
	b.values = append(b.values, "")
	return len(b.names) - 1
}

// appendValue keeps as text what no cell can hold: lists, objects and integers that are too long.
func appendValue(column *stages.Cells, value string) {
	switch {
	case value == "" || value == "null":
		column.AppendEmpty()
	case value == "true" || value == "false":
		column.AppendBool(value == "true")
	case value[0] == '"':
		column.AppendText(unquote(value))
	case value[0] == '[' || value[0] == '{':
		column.AppendText(value)
	case strings.ContainsAny(value, ".eENI"): // the last two are of NaN and Infinity
		number, _ := strconv.ParseFloat(value, 64) // out of range gives ±Inf
		column.AppendFloat(number)
		column.Spell(value)
	default:
		if whole, err := strconv.Atoi(value); err == nil {
			column.AppendInt(whole)
		} else {
			column.AppendText(value)
		}
	}
}

func unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return strings.ToValidUTF8(quoted[1:len(quoted)-1], "\uFFFD")
	}
	var unquoted string
	_ = json.Unmarshal([]byte(quoted), &unquoted) // it has been checked
	return unquoted
}

// parts cuts a valid list into its items, or an object into its keys and values in turn. Package encoding/json would
// lose the order of the keys and the spelling of the numbers.
func parts(container string) []string {
	var found []string
	depth := 0
	start := 1 // of the current part
	inString := false
	for at := 0; at < len(container); at++ {
		letter := container[at]
		switch {
		case inString && letter == '\\':
			at++
		case letter == '"':
			inString = !inString
		case inString:
		case letter == '[' || letter == '{':
			depth++
		case depth > 1 && (letter == ']' || letter == '}'):
			depth--
		case depth == 1 && (letter == ',' || letter == ':' || at == len(container)-1):
			if part := strings.TrimSpace(container[start:at]); part != "" {
				found = append(found, part)
			}
			start = at + 1
		}
	}
	return found
}
