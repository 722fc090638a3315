// Package delimited reads CSV and its relatives. The file's extension and header declare its format. Anything else is
// accepted only where the file allows one reading; otherwise the error names the setting that settles it.
// Errors call the file "it".
//
// scanner.go cuts text into cells, layout.go finds the separator and the header, number.go says what a number is,
// columns.go gives columns their types, and table.go puts these together.
package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/text"
)

// File is text to be read, and what is declared about it.
type File struct {
	Name    string
	Content []byte // which must not change afterwards
	Settings
	// Headless means that the file may do without a header, as a list of labels or rows of pixels may.
	Headless bool
	// IsName, if set, knows the names of the images that the rows are about. Like a number, such a name is no heading.
	IsName func(string) bool
	// Note, if set, is told of columns that a few words have made text.
	Note func(format string, args ...any)
}

// Document is delimited text, or a run of its lines.
type Document struct {
	Text      string
	Line      int // the number of Text's first line in the file
	Separator byte

	// Marked means that the first row is a header for certain: it was a comment, or RowNames holds.
	Marked bool
	// RowNames means that the header has no cell for the first column, as R writes it.
	RowNames bool
	// keepsEmpty means that a line of separators is a row. It is how pandas saves one that is all NaN.
	keepsEmpty bool
}

// Open returns the file from its header on, or from its first row if it has none.
func (f File) Open() (Document, error) {
	document, err := f.lines()
	if err != nil {
		return Document{}, err
	}
	first, rest := document.cutLine()
	hint, hinted := strings.CutPrefix(strings.Trim(first, `"`), "sep=") // Excel's way to declare it
	if hinted && separatorNames[hint] != 0 {
		document = rest
		document.Separator = separatorNames[hint]
	}
	document.Separator = cmp.Or(separatorNames[f.Separator], document.Separator)
	return f.findTable(document)
}

// lines returns the text below the lines that are to be skipped.
func (f File) lines() (Document, error) {
	data, err := text.Decode(f.Content)
	if err != nil {
		return Document{}, err
	}
	if bytes.IndexByte(data[:min(len(data), 1<<16)], 0) >= 0 {
		const problem = "it is not text, or it is UTF-16 without a byte order mark; save it as CSV in UTF-8"
		return Document{}, errors.New(problem)
	}
	document := Document{Text: unsafe.String(unsafe.SliceData(data), len(data)), Line: 1}
	if !strings.Contains(document.Text, "\n") { // Excel's "CSV (Macintosh)"
		document.Text = strings.ReplaceAll(document.Text, "\r", "\n")
	}
	if f.Skip != nil {
		document = document.from(*f.Skip + 1)
	}
	return document, nil
}

// from returns the text from the line with that number on.
func (d Document) from(line int) Document {
	for d.Line < line && d.Text != "" {
		_, d = d.cutLine()
	}
	return d
}

func (d Document) cutLine() (line string, rest Document) {
	rest = d
	line, rest.Text, _ = strings.Cut(d.Text, "\n")
	rest.Line++
	return strings.TrimRight(line, "\r"), rest
}

// Head returns the first rows, and stops early at a faulty one. It returns fewer where rows are very long.
func (d Document) Head() []Row {
	const fewest, most, enoughText = 4, 32, 1 << 18
	var head []Row
	for scanner := d.Scan(); len(head) < most && scanner.Next(); {
		head = append(head, scanner.Row.Clone())
		if len(head) >= fewest && len(d.Text)-len(scanner.Rest.Text) > enoughText {
			break
		}
	}
	return head
}

// Shape is the number of cells that each row must have.
type Shape struct {
	Least, Most int // empty cells at the end of a row do not count towards Most
	line        int // that sets them
}

// Check refuses a row of another shape.
func (s Shape) Check(row *Row) error {
	if len(row.Cells) >= s.Least && (len(row.Cells) <= s.Most || row.Width() <= s.Most) {
		return nil
	}
	fix := "mend the file, or else `separator` says what parts the cells, and `skip` leaves out lines above the table"
	setting := "separator"
	if len(row.Cells) == s.Most+1 && s.Most > 1 {
		setting = "row_names"
		fix += "; `row_names: true` says that the header has no cell for the first column"
	}
	return stages.BadSetting(setting, "line %d has %s, and line %d has %d; %s",
		row.Line, stages.Counted(len(row.Cells), "cell"), s.line, s.Most, fix)
}

// Split returns the columns' names, and the rows below them. Without a header, each name is empty.
func (d Document) Split(hasHeader bool) (names []string, body Document, shape Shape, err error) {
	scanner := d.Scan()
	if !scanner.Next() {
		if scanner.Err != nil {
			return nil, d, shape, scanner.Err
		}
		return nil, d, shape, errors.New("it is empty")
	}
	first := scanner.Row
	shape = Shape{Least: first.Width(), Most: len(first.Cells), line: first.Line}
	if !hasHeader {
		return make([]string, shape.Most), d, shape, nil
	}
	names = first.Cells
	if d.RowNames {
		names = slices.Insert(names, 0, "")
		shape.Least++
		shape.Most++
	}
	return names, scanner.Rest, shape, nil
}

// SplitFilled is like Split, for files without empty cells. It leaves out the empty columns that a spreadsheet adds.
func (d Document) SplitFilled(hasHeader bool) (names []string, body Document, shape Shape, err error) {
	names, body, shape, err = d.Split(hasHeader)
	shape.Most = min(max(1, shape.Least), shape.Most)
	return names[:shape.Most], body, shape, err
}

// Rows returns all the rows, which must have that shape. It does not keep which cells were in quotes.
func (d Document) Rows(shape Shape) ([]Row, error) {
	rows := make([]Row, 0, strings.Count(d.Text, "\n")+1)
	scanner := d.Scan()
	for scanner.Next() {
		if err := shape.Check(&scanner.Row); err != nil {
			return nil, err
		}
		rows = append(rows, Row{Cells: slices.Clone(scanner.Row.Cells), Line: scanner.Row.Line})
	}
	return rows, scanner.Err
}

// IsIndexName reports whether a header's first cell is what pandas and R write above the numbers of the rows.
func IsIndexName(cell string) bool { return cell == "" || cell == "Unnamed: 0" }

// CountsUp reports whether the cells are 0, 1, 2, … or 1, 2, 3, ….
func CountsUp(cells []string) bool {
	var counter counter
	for _, cell := range cells {
		counter.add(cell)
	}
	return !counter.broken
}

// counter follows a column that may only number the rows.
type counter struct {
	next   int
	broken bool
}

func (c *counter) add(cell string) {
	if c.next == 0 && cell == "1" {
		c.next = 1
	}
	var digits [20]byte
	c.broken = c.broken || cell != string(strconv.AppendInt(digits[:0], int64(c.next), 10))
	c.next++
}
