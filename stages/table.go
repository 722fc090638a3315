package stages

import (
	"fmt"
	"slices"
	"sort"
)

// Table has named, typed columns. A cell is an int, a float64, a string, a bool, or nil where it is empty.
// Its cells never change once it is made, so tables share them freely.
type Table struct {
	// Columns describes the columns. Use [Table.PickColumns] and [Table.WithColumn] to have others.
	Columns []Column

	blocks []block // one, or one for each table that was gathered
	length int
	err    error // why the table cannot be encoded

	hasRuns bool     // its origins show a run at several points
	ownRuns []string // the columns that have runs of their own
}

// block is some consecutive rows of a table. A column with a single cell has that cell in every row.
type block struct {
	start, length int
	columns       []*Cells
	origins       origins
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

// widerKind returns the narrowest kind that covers both. The kind of empty cells is "".
func widerKind(a, b CellKind) CellKind {
	switch {
	case a == "" || a == b:
		return b
	case b == "":
		return a
	case a.Numeric() && b.Numeric():
		return FloatCells
	}
	return TextCells
}

// newColumn describes cells of a kind. A column of empty cells counts as one of numbers.
func newColumn(name string, kind CellKind) Column {
	if kind == "" {
		kind = FloatCells
	}
	return Column{Name: name, Kind: kind}
}

// TableType is the type of *Table.
var TableType = &Type{Name: "table", Decode: decodeTable, Example: []any{nil}, Saved: true, Gather: gatherTables}

// NewTable returns a table whose columns' kinds follow from their cells. For many rows, [TableOf] needs less memory.
func NewTable(names []string, rows [][]any) *Table {
	columns := make([]*Cells, len(names))
	for c := range columns {
		columns[c] = new(Cells)
		columns[c].Grow(len(rows))
	}
	for _, row := range rows {
		if len(row) != len(names) {
			table := NewTable(names, nil)
			table.err = fmt.Errorf("a table of %d columns has a row of %d cells", len(names), len(row))
			return table
		}
		for c, cell := range row {
			columns[c].Append(cell)
		}
	}
	return newTable(names, columns, len(rows))
}

// TableOf returns a table of the given columns, one for each name and all of one length. It keeps them.
func TableOf(names []string, columns []*Cells) *Table {
	if len(columns) == 0 {
		return newTable(names, nil, 0)
	}
	return newTable(names, columns, columns[0].Len())
}

func newTable(names []string, columns []*Cells, length int) *Table {
	table := &Table{Columns: make([]Column, len(names)), length: length}
	table.blocks = []block{{length: length, columns: columns}}
	for c, name := range names {
		table.adopt(columns[c])
		table.Columns[c] = newColumn(name, columns[c].kind)
	}
	return table
}

// adopt readies cells to be a column of the table.
func (t *Table) adopt(cells *Cells) {
	if cells.Len() != t.length {
		panic(fmt.Sprintf("stages: a table of %d rows cannot have a column of %d cells", t.length, cells.Len()))
	}
	cells.finish()
	if t.err == nil {
		t.err = cells.err
	}
}

// WithParameters marks the first count columns of a new table as parameters.
func (t *Table) WithParameters(count int) *Table {
	for c := range count {
		t.Columns[c].Parameter = true
	}
	return t
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.length }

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

// Cell returns one cell. To read many of a column, [Table.Reader] is quicker.
func (t *Table) Cell(row, column int) any {
	b := t.blockAt(row)
	cells := b.columns[column]
	return cells.cell(b.index(cells, row))
}

// rowCells returns the cells of row i, in the columns' order.
func (t *Table) rowCells(i int) []any {
	cells := make([]any, len(t.Columns))
	for c := range cells {
		cells[c] = t.Cell(i, c)
	}
	return cells
}

// AllRows reverses [NewTable]. It takes several times the table's memory, so it suits small tables and tests.
func (t *Table) AllRows() [][]any {
	rows := make([][]any, t.length)
	for i := range rows {
		rows[i] = t.rowCells(i)
	}
	return rows
}

// Row returns row i as expressions see it.
func (t *Table) Row(i int) Row {
	row := make(Row, len(t.Columns))
	for c, column := range t.Columns {
		row[column.Name] = t.Cell(i, c)
	}
	return row
}

func (t *Table) blockAt(row int) *block { return &t.blocks[t.blockIndex(row)] }

func (t *Table) blockIndex(row int) int {
	if row < 0 || row >= t.length {
		panic(fmt.Sprintf("stages: a table of %d rows has no row %d", t.length, row))
	}
	return sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].endsAfter(row) })
}

func (b *block) endsAfter(row int) bool { return row < b.start+b.length }

// index returns where a row of the table is in one of the block's columns.
func (b *block) index(cells *Cells, row int) int { return min(row-b.start, cells.Len()-1) }

// MemorySize returns about how many bytes the table holds, counting what it shares with other tables.
func (t *Table) MemorySize() int64 {
	var size int64
	for _, b := range t.blocks {
		for _, cells := range b.columns {
			size += cells.memorySize()
		}
		size += b.origins.memorySize()
	}
	return size
}

func (*Table) Type() *Type { return TableType }

// mostViewBytes bounds the list that an expression sees, which takes many times the table's own memory.
const mostViewBytes = 2 << 30

// viewSize returns about how many bytes [Table.View] allocates: a map for each row.
func (t *Table) viewSize() int64 {
	const mapBytes, cellBytes = 320, 56
	return int64(t.length) * int64(mapBytes+cellBytes*len(t.Columns))
}

func (t *Table) View() (any, error) {
	if t.viewSize() > mostViewBytes {
		return nil, fmt.Errorf("a table of %d rows would need %s of memory in an expression, and the limit is %s; "+
			"cut it down first with a rows or a summarize stage",
			t.length, FormatBytes(float64(t.viewSize())), FormatBytes(mostViewBytes))
	}
	rows := make([]any, t.length)
	for i := range rows {
		rows[i] = t.Row(i)
	}
	return rows, nil
}

func (t *Table) Export() []Part { return []Part{{Suffix: ".csv", Write: t.WriteSpreadsheet}} }
