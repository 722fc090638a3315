// Package delimited reads CSV and its relatives as people and spreadsheets save them: with any of the usual separators,
// encodings and line ends, with decimal commas, empty rows, or a title above the header.
package delimited

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/xp/xp/stages/internal/text"
)

// Blanks as a separator stands for any run of spaces and tabs.
const Blanks = ' '

// Document is delimited text, or a run of its lines.
type Document struct {
	Text      []byte // UTF-8
	Line      int    // the number of Text's first line in the file
	Separator byte
}

// Record is a row that is not empty. Its cells have no spaces round them.
type Record struct {
	Cells []string
	Line  int
	Rest  Document // what follows it
}

// Parse finds the separator of a file's text, and leaves out any title above its first row.
func Parse(data []byte) (Document, error) {
	data, err := text.Decode(data)
	if err != nil {
		return Document{}, err
	}
	if bytes.IndexByte(data[:min(len(data), 1<<16)], 0) >= 0 {
		return Document{}, errors.New("it is not text, or it is UTF-16 without a byte order mark; save it as CSV in UTF-8")
	}
	if bytes.IndexByte(data, '\n') < 0 { // Excel's "CSV (Macintosh)"
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	document := Document{Text: data, Line: 1}
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	if hint, ok := bytes.CutPrefix(bytes.Trim(first, "\"\r"), []byte("sep=")); ok && len(hint) == 1 && bytes.Contains(separators, hint) {
		document = Document{rest, 2, hint[0]}
	} else {
		document.Separator = document.findSeparator()
	}
	return document.withoutTitle(), nil
}

// Records goes through the rows that are not empty, and ends after an error.
func (d Document) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		next := d.splitter()
		for rest := d; len(rest.Text) > 0; {
			cells, end, err := next()
			if err == io.EOF {
				return
			}
			consumed := rest.Text[:end-(len(d.Text)-len(rest.Text))]
			blank := len(consumed) - len(bytes.TrimLeft(consumed, "\r\n"))
			line := rest.Line + bytes.Count(consumed[:blank], []byte("\n"))
			if err != nil {
				yield(Record{}, fmt.Errorf("line %d opens a quote that is not closed at the end of its cell", line))
				return
			}
			rest.Text, rest.Line = d.Text[end:], rest.Line+bytes.Count(consumed, []byte("\n"))
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
			if record := (Record{cells, line, rest}); record.Width() > 0 && !yield(record, nil) {
				return
			}
		}
	}
}

// splitter returns a function that gives the next row's cells, and where it ends in the text.
func (d Document) splitter() func() (cells []string, end int, err error) {
	end := 0
	var reader *csv.Reader
	var readerStart int
	return func() ([]string, int, error) {
		line, _, _ := bytes.Cut(d.Text[end:], []byte("\n"))
		// Only quotes need a parser. It is strict about them where a cell begins with one, since an unclosed quote would
		// swallow the rest of the file; elsewhere, as in 5" disk, they are plain text.
		if d.Separator == Blanks || !opensQuote(line, d.Separator) {
			end, reader = min(end+len(line)+1, len(d.Text)), nil
			if d.Separator == Blanks {
				return strings.Fields(string(line)), end, nil
			}
			return strings.Split(string(line), string(d.Separator)), end, nil
		}
		if reader == nil {
			reader, readerStart = csv.NewReader(bytes.NewReader(d.Text[end:])), end
			reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = rune(d.Separator), -1, d.Separator != '\t'
		}
		cells, err := reader.Read()
		end = readerStart + int(reader.InputOffset())
		return cells, end, err
	}
}

// opensQuote reports whether a cell of the line begins with a quote.
func opensQuote(line []byte, separator byte) bool {
	for {
		before, after, found := bytes.Cut(line, []byte(`"`))
		if !found {
			return false
		}
		if before = bytes.TrimRight(before, " "); len(before) == 0 || before[len(before)-1] == separator {
			return true
		}
		line = after
	}
}

// Head returns up to count records, and stops early at a faulty one.
func (d Document) Head(count int) []Record {
	var head []Record
	for record, err := range d.Records() {
		if err != nil {
			break
		}
		if head = append(head, record); len(head) == count {
			break
		}
	}
	return head
}

// Width returns the number of cells up to the last that is not empty.
func (r Record) Width() int {
	width := len(r.Cells)
	for width > 0 && r.Cells[width-1] == "" {
		width--
	}
	return width
}

// Headings returns a header's cells, without the mark of a comment that numpy.savetxt puts before them.
func (r Record) Headings() []string {
	if r.Cells[0] == "#" && r.Rest.Separator == Blanks && len(r.Cells) > 1 {
		return r.Cells[1:]
	}
	return append([]string{strings.TrimPrefix(r.Cells[0], "# ")}, r.Cells[1:]...)
}

// HasNumber reports whether any cell is a number.
func (r Record) HasNumber() bool { return slices.ContainsFunc(r.Cells, IsNumber) }

// IsIndexName reports whether a header's first cell is what pandas and R write above the numbers of the rows.
func IsIndexName(cell string) bool { return cell == "" || cell == "Unnamed: 0" }
