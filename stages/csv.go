package stages

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// WriteCSV writes the table for a program, with every cell as it was spelled.
func (t *Table) WriteCSV(w io.Writer) error {
	return t.writeCSV(w, func(text string) string { return text })
}

// WriteSpreadsheet writes the table as CSV for people.
// Text that a spreadsheet would run as a formula gets a leading apostrophe.
func (t *Table) WriteSpreadsheet(w io.Writer) error {
	return t.writeCSV(w, func(text string) string {
		start := strings.TrimLeft(text, " ")
		if start == "" || !strings.ContainsAny(start[:1], "=+-@\t\r") {
			return text
		}
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			return text
		}
		return "'" + text
	})
}

func (t *Table) writeCSV(w io.Writer, protect func(string) string) error {
	buffer := bufio.NewWriter(w)
	out := csv.NewWriter(buffer) // which adds no buffer of its own
	record := t.Names()
	for i, name := range record {
		record[i] = protect(name)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	columns := make([]*ColumnReader, len(t.Columns))
	for c := range columns {
		columns[c] = t.Reader(c)
	}
	for row := range t.Len() {
		for c, column := range columns {
			record[c] = protect(column.Text(row))
		}
		if len(record) == 1 && record[0] == "" { // encoding/csv would write a blank line, which readers skip
			buffer.WriteString(`""` + "\n") // an error stays in the buffer
		} else if err := out.Write(record); err != nil {
			return err
		}
	}
	return buffer.Flush()
}
