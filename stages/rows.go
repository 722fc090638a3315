package stages

import (
	"fmt"
	"reflect"
)

// Rows is a table whose columns are the tagged fields of the struct R: ints, float64s, strings and bools, or pointers
// to them for cells that may be empty. As an output it lets expressions be checked before any work. As an input it
// takes any table with those columns.
type Rows[R any] []R

type typedRows interface{ Table() *Table }

var cellKinds = map[reflect.Kind]CellKind{
	reflect.Int:     IntCells,
	reflect.Float64: FloatCells,
	reflect.String:  TextCells,
	reflect.Bool:    BoolCells,
}

// Table returns the rows as a table.
func (r Rows[R]) Table() *Table {
	fields := taggedFields(reflect.TypeFor[R]())
	names := make([]string, len(fields))
	columns := make([]*Cells, len(fields))
	for c, field := range fields {
		names[c] = tagName(field)
		columns[c] = r.cellsOf(field)
	}
	table := newTable(names, columns, len(r))
	for c, field := range fields {
		table.Columns[c].Kind = cellKindOf(field.Type)
	}
	return table
}

func (r Rows[R]) cellsOf(field reflect.StructField) *Cells {
	cells := new(Cells)
	cells.Grow(len(r))
	for i := range r {
		value := reflect.Indirect(reflect.ValueOf(&r[i]).Elem().FieldByIndex(field.Index))
		switch value.Kind() {
		case reflect.Int:
			cells.AppendInt(int(value.Int()))
		case reflect.Float64:
			cells.AppendFloat(value.Float())
		case reflect.String:
			cells.AppendText(value.String())
		case reflect.Bool:
			cells.AppendBool(value.Bool())
		default:
			cells.AppendEmpty()
		}
	}
	return cells
}

func cellKindOf(field reflect.Type) CellKind {
	cell := field
	if cell.Kind() == reflect.Pointer {
		cell = cell.Elem()
	}
	kind, known := cellKinds[cell.Kind()]
	if !known {
		panic(fmt.Sprintf("stages: a %v cannot be a table's cell", field))
	}
	return kind
}

// RowsOf reads a table that has the columns of R, and perhaps others.
func RowsOf[R any](table *Table) (Rows[R], error) {
	rows := make(Rows[R], table.Len())
	for _, field := range taggedFields(reflect.TypeFor[R]()) {
		if err := rows.fill(field, table); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// fill sets one field of every row from the table's column of its name.
func (r Rows[R]) fill(field reflect.StructField, table *Table) error {
	name := tagName(field)
	kind := cellKindOf(field.Type)
	position, err := table.Column(name)
	if err != nil {
		return err
	}
	column := table.Reader(position)
	for i := range r {
		cell := column.Cell(i)
		switch {
		case cell == nil && field.Type.Kind() == reflect.Pointer:
			continue
		case kind == TextCells:
			cell = column.Text(i)
		case cell == nil || widerKind(kind, cellKindOf(reflect.TypeOf(cell))) != kind:
			return fmt.Errorf("the column %s must hold %ss, but row %d has %q", name, kind, i+1, column.Text(i))
		}
		if err := assign(reflect.ValueOf(&r[i]).Elem().FieldByIndex(field.Index), cell); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rows[R]) assign(argument any) (err error) {
	*r, err = RowsOf[R](argument.(*Table))
	return err
}
