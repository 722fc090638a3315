package stages

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
)

// Table has named, typed columns. A cell is an int, a float64, a string, a bool, or nil where it is empty.
type Table struct {
	Columns []Column
	Rows    [][]any
}

// Column names a table's column and says what it holds.
type Column struct {
	Name string
	Kind CellKind
	// Parameter marks a column that says where in a sweep a row comes from, as against what was measured there.
	Parameter bool `json:",omitempty"`
}

// CellKind is what a column holds, besides empty cells.
type CellKind string

const (
	IntCells   CellKind = "integer"
	FloatCells CellKind = "number" // ints and floats
	BoolCells  CellKind = "boolean"
	TextCells  CellKind = "text" // also a mixture of kinds
)

// Numeric reports whether the cells are numbers.
func (k CellKind) Numeric() bool { return k == IntCells || k == FloatCells }

// TableType is the type of *Table.
var TableType = &Type{Name: "table", Decode: decodeTable, Example: []any{nil}, Saved: true, Gather: gatherTables}

// NewTable returns a table whose columns' kinds follow from their cells.
func NewTable(names []string, rows [][]any) *Table {
	table := &Table{Columns: make([]Column, len(names)), Rows: rows}
	for c, name := range names {
		var kind CellKind
		for _, row := range rows {
			kind = widen(kind, row[c])
		}
		if kind == "" {
			kind = FloatCells
		}
		table.Columns[c] = Column{Name: name, Kind: kind}
	}
	return table
}

// WithParameters marks the first count columns of a new table as parameters.
func (t *Table) WithParameters(count int) *Table {
	for c := range count {
		t.Columns[c].Parameter = true
	}
	return t
}

// widen returns the narrowest kind that covers both kind and cell.
func widen(kind CellKind, cell any) CellKind {
	other := TextCells
	switch cell.(type) {
	case nil:
		return kind
	case int:
		other = IntCells
	case float64:
		other = FloatCells
	case bool:
		other = BoolCells
	}
	switch {
	case kind == "" || kind == other:
		return other
	case kind.Numeric() && other.Numeric():
		return FloatCells
	}
	return TextCells
}

// Names returns the columns' names.
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Column returns the position of the named column, or an error that suggests another.
func (t *Table) Column(name string) (int, error) {
	if i := slices.Index(t.Names(), name); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("the table has no column %q; %s", name, Suggest(name, t.Names()))
}

// Row returns row i as expressions see it.
func (t *Table) Row(i int) Row {
	row := make(Row, len(t.Columns))
	for c, column := range t.Columns {
		row[column.Name] = t.Rows[i][c]
	}
	return row
}

func (*Table) Type() *Type { return TableType }

func (t *Table) View() (any, error) {
	rows := make([]any, len(t.Rows))
	for i := range rows {
		rows[i] = t.Row(i)
	}
	return rows, nil
}

func (t *Table) Export() []Part { return []Part{{Suffix: ".csv", Write: t.WriteSpreadsheet}} }

type tableHeader struct {
	Columns []Column
	Rows    int
}

// Each encoded cell is one of these tags, and then its value.
const (
	emptyTag byte = iota
	intTag
	floatTag
	textTag
	falseTag
	trueTag
)

func (t *Table) Encode(w io.Writer) error {
	var cells []byte
	for _, row := range t.Rows {
		if len(row) != len(t.Columns) {
			return fmt.Errorf("a table of %d columns has a row of %d cells", len(t.Columns), len(row))
		}
		for _, cell := range row {
			switch v := cell.(type) {
			case nil:
				cells = append(cells, emptyTag)
			case int:
				cells = binary.AppendVarint(append(cells, intTag), int64(v))
			case float64:
				cells = binary.LittleEndian.AppendUint64(append(cells, floatTag), math.Float64bits(v))
			case string:
				cells = append(binary.AppendVarint(append(cells, textTag), int64(len(v))), v...)
			case bool:
				if cells = append(cells, falseTag); v {
					cells[len(cells)-1] = trueTag
				}
			default:
				return fmt.Errorf("a table's cell cannot hold a %T", cell)
			}
		}
	}
	return Pack(w, tableHeader{append([]Column{}, t.Columns...), len(t.Rows)}, cells)
}

func decodeTable(data []byte) (Value, error) {
	var header tableHeader
	blocks, err := Unpack(data, &header, 1)
	if err != nil {
		return nil, err
	}
	width, rest := len(header.Columns), blocks[0]
	varint := func() int {
		value, size := binary.Varint(rest)
		rest = rest[size:]
		return int(value)
	}
	cells := make([]any, header.Rows*width)
	for i := range cells {
		tag := rest[0]
		switch rest = rest[1:]; tag {
		case intTag:
			cells[i] = varint()
		case floatTag:
			cells[i], rest = math.Float64frombits(binary.LittleEndian.Uint64(rest)), rest[8:]
		case textTag:
			size := varint()
			cells[i], rest = string(rest[:size]), rest[size:]
		case falseTag, trueTag:
			cells[i] = tag == trueTag
		}
	}
	table := &Table{Columns: header.Columns, Rows: make([][]any, header.Rows)}
	for i := range table.Rows {
		table.Rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
	}
	return table, nil
}

// gatherTables stacks the points' tables, with the swept parameters as the first columns.
// Where a table has a column of a parameter's name, the parameter's is called param_NAME.
func gatherTables(points []AtPoint) (Value, error) {
	var own []string
	for _, point := range points {
		for _, name := range point.Value.(*Table).Names() {
			if !slices.Contains(own, name) {
				own = append(own, name)
			}
		}
	}
	names := points[0].Params.Labels()
	for i := range names {
		for slices.Contains(own, names[i]) {
			names[i] = "param_" + names[i]
		}
	}
	names = append(names, own...)
	var rows [][]any
	for _, point := range points {
		table := point.Value.(*Table)
		places := make([]int, len(table.Columns))
		for c, column := range table.Columns {
			places[c] = slices.Index(names, column.Name)
		}
		for _, cells := range table.Rows {
			row := make([]any, len(names))
			for p, param := range point.Params {
				row[p] = param.Value
			}
			for c, cell := range cells {
				row[places[c]] = cell
			}
			rows = append(rows, row)
		}
	}
	return NewTable(names, rows).WithParameters(len(points[0].Params)), nil
}
