package delimited

import (
	"fmt"
	"slices"
	"strings"
)

// Row is a line of cells, or several lines where quotes hold line ends. Cells outside quotes have no spaces round them.
type Row struct {
	Cells  []string
	Quoted []bool
	Line   int
	// AfterGap means that an empty row stands above this one.
	AfterGap bool
}

// Clone returns a row that outlives the scanner's next step.
func (r *Row) Clone() Row {
	return Row{slices.Clone(r.Cells), slices.Clone(r.Quoted), r.Line, r.AfterGap}
}

// Width returns the number of cells up to the last that is not empty.
func (r *Row) Width() int {
	width := len(r.Cells)
	for width > 0 && r.Cells[width-1] == "" {
		width--
	}
	return width
}

// Cell returns a cell, which is empty beyond the end of the row.
func (r *Row) Cell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

// HasNumber reports whether any cell is a number.
func (r Row) HasNumber() bool { return slices.ContainsFunc(r.Cells, IsNumber) }

func countCells(row Row, counts func(string) bool) (count int) {
	for _, cell := range row.Cells {
		if counts(cell) {
			count++
		}
	}
	return count
}

// Column returns one cell of each row.
func Column(rows []Row, column int) []string {
	cells := make([]string, len(rows))
	for i := range rows {
		cells[i] = rows[i].Cell(column)
	}
	return cells
}

// Scanner goes through the rows, and leaves out blank lines.
type Scanner struct {
	Row  Row
	Rest Document // what follows Row
	Err  error
}

// Scan starts at the document's first row.
func (d Document) Scan() *Scanner {
	return &Scanner{Rest: Document{Text: d.Text, Line: d.Line, Separator: d.Separator, keepsEmpty: d.keepsEmpty}}
}

// Next reads the next row, and reports false at the end or after an error.
func (s *Scanner) Next() bool {
	for afterGap := false; s.Rest.Text != "" && s.Err == nil; afterGap = true {
		s.Row = Row{s.Row.Cells[:0], s.Row.Quoted[:0], s.Rest.Line, afterGap}
		s.readRow()
		if s.Err == nil && s.isRow() {
			return true
		}
	}
	return false
}

func (s *Scanner) isRow() bool {
	switch {
	case s.Row.Width() > 0:
		return true
	case len(s.Row.Cells) == 1:
		return s.Row.Quoted[0] // a lone "" is how pandas writes the empty cell of a table with one column
	}
	return s.Rest.keepsEmpty
}

func (s *Scanner) readRow() {
	text, separator := s.Rest.Text, s.Rest.Separator
	for at := 0; ; {
		at = skipPadding(text, at, separator)
		var cell string
		quoted := at < len(text) && text[at] == '"'
		if quoted {
			cell, at = s.readQuoted(at)
		} else {
			cell, at = readBare(text, at, separator)
		}
		s.Row.Cells = append(s.Row.Cells, cell)
		s.Row.Quoted = append(s.Row.Quoted, quoted)
		if separator == Blanks {
			at = skipPadding(text, at, separator)
		}
		if at == len(text) || isLineEnd(text[at]) {
			s.Rest.Text = strings.TrimPrefix(strings.TrimLeft(text[at:], "\r"), "\n")
			s.Rest.Line++
			return
		}
		if separator != Blanks {
			at++
		}
	}
}

func isLineEnd(letter byte) bool { return letter == '\n' || letter == '\r' }

func isPadding(letter, separator byte) bool {
	return letter == ' ' || letter == '\t' && separator != '\t'
}

func endsCell(letter, separator byte) bool {
	// Most letters lie above all those that are compared afterwards.
	return letter == separator || letter < ' ' && (isLineEnd(letter) || letter == '\t' && separator == Blanks)
}

func skipPadding(text string, at int, separator byte) int {
	for at < len(text) && isPadding(text[at], separator) {
		at++
	}
	return at
}

// readBare returns a cell that does not begin with a quote, and where it ends.
// A quote within it, as in 5" disk, is text.
func readBare(text string, start int, separator byte) (cell string, end int) {
	end = start
	for end < len(text) && !endsCell(text[end], separator) {
		end++
	}
	last := end
	for last > start && isPadding(text[last-1], separator) {
		last--
	}
	return text[start:last], end
}

// readQuoted returns the cell that opens with a quote, and where it ends. Within it, quotes are doubled, or else
// they follow a backslash, as R's write.table has them.
func (s *Scanner) readQuoted(opening int) (cell string, end int) {
	text, separator := s.Rest.Text, s.Rest.Separator
	for _, escaped := range []string{`""`, `\"`} {
		closing := closingQuote(text, opening+1, escaped)
		if closing < 0 {
			continue
		}
		end = closing + 1
		if separator != Blanks {
			end = skipPadding(text, end, separator)
		}
		if end == len(text) || endsCell(text[end], separator) {
			cell = text[opening+1 : closing]
			s.Rest.Line += strings.Count(cell, "\n")
			return strings.ReplaceAll(cell, escaped, `"`), end
		}
	}
	s.Err = fmt.Errorf("line %d opens a quote that is not closed at the end of its cell", s.Rest.Line)
	return "", len(text)
}

// closingQuote returns the place of the first quote that is no part of an escaped one, or -1.
func closingQuote(text string, at int, escaped string) int {
	for ; at < len(text); at++ {
		if text[at] == escaped[0] && strings.HasPrefix(text[at:], escaped) {
			at++
		} else if text[at] == '"' {
			return at
		}
	}
	return -1
}
