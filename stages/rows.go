package stages

import (
	"fmt"
	"reflect"
)

// Rows is a table whose columns are the tagged fields of the struct R: ints, float64s, strings and bools, or pointers to them
// for cells that may be empty. As an output it lets expressions be checked before any work. As an input it takes any table
// with those columns.
type Rows[R any] []R

type typedRows interface{ Table() *Table }

var cellKinds = map[reflect.Kind]CellKind{reflect.Int: IntCells, reflect.Float64: FloatCells, reflect.String: TextCells, reflect.Bool: BoolCells}

// Table returns the rows as a table.
func (r Rows[R]) Table() *Table {
	fields := taggedFields(reflect.TypeFor[R]())
	table := &Table{Rows: make([][]any, len(r))}
	for _, f := range fields {
		cell := f.Type
		if cell.Kind() == reflect.Pointer {
			cell = cell.Elem()
		}
		kind, ok := cellKinds[cell.Kind()]
		if !ok {
			panic(fmt.Sprintf("stages: a %v cannot be a table's cell", f.Type))
		}
		table.Columns = append(table.Columns, Column{Name: tagName(f), Kind: kind})
	}
	for i := range r {
		row := reflect.ValueOf(&r[i]).Elem()
		table.Rows[i] = make([]any, len(fields))
		for c, f := range fields {
			if cell := reflect.Indirect(row.FieldByIndex(f.Index)); cell.IsValid() {
				table.Rows[i][c] = cell.Interface()
			}
		}
	}
	return table
}

// RowsOf reads a table that has the columns of R, and perhaps others.
func RowsOf[R any](table *Table) (Rows[R], error) {
	rows := make(Rows[R], len(table.Rows))
	wanted := Rows[R]{}.Table().Columns
	for n, f := range taggedFields(reflect.TypeFor[R]()) {
		c, err := table.Column(wanted[n].Name)
		if err != nil {
			return nil, err
		}
		for i, row := range table.Rows {
			cell, kind := row[c], wanted[n].Kind
			switch {
			case cell == nil && f.Type.Kind() == reflect.Pointer:
				continue
			case kind == TextCells:
				cell = FormatCell(cell)
			case cell == nil || widen(kind, cell) != kind:
				return nil, fmt.Errorf("the column %s must hold %ss, but row %d has %q", wanted[n].Name, kind, i+1, FormatCell(cell))
			}
			if err := assign(reflect.ValueOf(&rows[i]).Elem().FieldByIndex(f.Index), cell); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

func (r *Rows[R]) assign(argument any) (err error) {
	*r, err = RowsOf[R](argument.(*Table))
	return err
}
