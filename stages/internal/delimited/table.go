package delimited

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/stages"
)

// ReadTable reads a table whose first row names its columns. A column holds integers, numbers or booleans if all its cells
// do, and otherwise text. A first column that only numbers the rows, without a name, is left out. Errors call the file "it".
func ReadTable(r io.Reader) (*stages.Table, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	document, err := Parse(data)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(document.Text) {
		return nil, errors.New("it holds letters that are not UTF-8; save it as UTF-8")
	}
	columns, lines, err := readColumns(document)
	if err != nil {
		return nil, err
	}
	if columns, err = named(columns); err != nil {
		return nil, err
	}
	if err := convert(columns, lines, document.Separator); err != nil {
		return nil, err
	}
	names, rows, cells := make([]string, len(columns)), make([][]any, len(lines)), make([]any, len(lines)*len(columns))
	for i := range rows {
		rows[i] = cells[i*len(columns) : (i+1)*len(columns) : (i+1)*len(columns)]
	}
	for c, column := range columns {
		names[c] = column.name
		for i, cell := range column.cells {
			rows[i][c] = cell
		}
	}
	return stages.NewTable(names, rows), nil
}

type column struct {
	name  string
	texts []string
	cells []any
}

// readColumns returns the text of each column, and the line of each row.
func readColumns(document Document) (columns []column, lines []int, err error) {
	var header Record
	for record, err := range document.Records() {
		if err != nil {
			return nil, nil, err
		}
		if columns == nil {
			header = record
			if columns, err = headerColumns(record); err != nil {
				return nil, nil, err
			}
			continue
		}
		if record.Width() > len(columns) || len(record.Cells) < min(len(columns), header.Width()) {
			return nil, nil, fmt.Errorf("line %d ends at column %d, and the header on line %d at column %d", record.Line, len(record.Cells), header.Line, len(columns))
		}
		for c := range columns {
			var text string
			if c < len(record.Cells) {
				text = record.Cells[c]
			}
			columns[c].texts = append(columns[c].texts, text)
		}
		lines = append(lines, record.Line)
	}
	if columns == nil {
		return nil, nil, errors.New("it is empty; a table needs at least a header with the columns' names")
	}
	return columns, lines, nil
}

func headerColumns(header Record) ([]column, error) {
	names := header.Headings()
	if names[0] != "" && !slices.ContainsFunc(names, isWord) {
		return nil, fmt.Errorf("line %d holds only numbers; a table begins with a header that names its columns", header.Line)
	}
	columns := make([]column, len(names))
	for c, name := range names {
		columns[c].name = name
	}
	return columns, nil
}

// named leaves out the columns that have neither a name nor anything to say, and names the rest.
func named(columns []column) ([]column, error) {
	var kept []column
	seen := map[string]bool{}
	for c, column := range columns {
		if c == 0 && IsIndexName(column.name) && (CountsUp(column.texts, 0) || CountsUp(column.texts, 1)) {
			continue
		}
		if column.name == "" {
			if strings.Join(column.texts, "") == "" {
				continue
			}
			column.name = "column_" + strconv.Itoa(c+1)
		}
		if seen[column.name] {
			return nil, fmt.Errorf("its header names two columns %q; give each a name of its own", column.name)
		}
		seen[column.name], kept = true, append(kept, column)
	}
	return kept, nil
}

// CountsUp reports whether the cells are first, first + 1, and so on.
func CountsUp(cells []string, first int) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// convert fills in the columns' cells. Numbers such as 1,234 can be read in two ways; the other columns, or else
// the separator, settle which.
func convert(columns []column, lines []int, separator byte) error {
	type doubt struct {
		*column
		withComma []any
	}
	var doubts []doubt
	var sawPoint, sawComma bool
	for c := range columns {
		column := &columns[c]
		if column.cells = cellsOf(column.texts, parseInt); column.cells != nil {
			continue
		}
		withPoint, withComma := decimalPoint.cells(column.texts), decimalComma.cells(column.texts)
		switch {
		case withPoint != nil && withComma != nil:
			column.cells, doubts = withPoint, append(doubts, doubt{column, withComma})
		case withPoint != nil:
			column.cells, sawPoint = withPoint, true
		case withComma != nil:
			column.cells, sawComma = withComma, true
		default:
			if column.cells = cellsOf(column.texts, parseBool); column.cells == nil {
				column.cells = textCells(column.texts)
			}
		}
	}
	for _, doubt := range doubts {
		row := slices.IndexFunc(doubt.texts, func(text string) bool { return strings.Contains(text, ",") })
		switch {
		case sawComma && !sawPoint, !sawPoint && row >= 0 && separator == ';':
			doubt.cells = doubt.withComma
		case row >= 0 && sawPoint == sawComma:
			return fmt.Errorf("the comma in %s on line %d may mark decimals or thousands; write numbers with a decimal point and no other marks", doubt.texts[row], lines[row])
		}
	}
	return nil
}

// cellsOf returns nil unless parse reads every cell that is not missing, and there is one.
func cellsOf[T any](texts []string, parse func(string) (T, bool)) []any {
	var cells []any
	for i, text := range texts {
		if isMissing(text) {
			continue
		}
		value, ok := parse(text)
		if !ok {
			return nil
		}
		if cells == nil {
			cells = make([]any, len(texts))
		}
		cells[i] = value
	}
	return cells
}

func textCells(texts []string) []any {
	cells := make([]any, len(texts))
	for i, text := range texts {
		if text != "" {
			cells[i] = text
		}
	}
	return cells
}

func parseInt(text string) (int, bool) {
	value, err := strconv.Atoi(text)
	return value, err == nil
}

func parseBool(text string) (value, ok bool) {
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}
