package delimited

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/stages"
)

// ErrEncoding is the error for text in an old encoding, which nothing in a file declares.
var ErrEncoding = errors.New(`it holds letters that are not UTF-8; save it as UTF-8, which Excel calls "CSV UTF-8"`)

// Table reads the file as a table. A column holds integers, numbers or booleans if all its cells do, and otherwise
// text. A first column that only numbers the rows, without a name, is left out.
func (f File) Table() (*stages.Table, error) {
	f.Headless = f.Header != nil && !*f.Header
	document, err := f.Open()
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(document.Text) {
		return nil, ErrEncoding
	}
	hasHeader, err := f.hasHeader(document)
	if err != nil {
		return nil, err
	}
	header, rows, shape, err := document.Split(hasHeader)
	if err != nil {
		return nil, err
	}
	rows.keepsEmpty = true
	survey, err := body{Document: rows, shape: shape}.surveyAs(f.Settings)
	if err != nil {
		return nil, err
	}
	names, kept, err := survey.keptColumns(header, hasHeader)
	if err != nil {
		return nil, err
	}
	if f.Note != nil {
		f.noteSurprises(survey, names, kept)
	}
	return stages.TableOf(names, survey.cells(kept)), nil
}

// noteSurprises tells of what was read as it is written, but may not have been meant.
func (f File) noteSurprises(s survey, names []string, positions []int) {
	for i, c := range positions {
		column := s.columns[c]
		if column.kind == textKind && column.numbers > column.words && !IsNumber(column.word) {
			f.Note("in %s the column %s is text, since %.40q on line %d is not a number",
				f.Name, names[i], column.word, column.wordLine)
		}
	}
	if empty := s.rows - s.lastFilled; empty > 0 {
		f.Note("%s ends in %s of empty cells, as pandas saves NaN; if a spreadsheet has left them there, delete them",
			f.Name, stages.Counted(empty, "row"))
	}
}

// keptColumns leaves out the columns that have neither a name nor anything to say, and names the rest.
func (s survey) keptColumns(header []string, hasHeader bool) (names []string, positions []int, err error) {
	seen := map[string]bool{}
	for c, name := range header {
		numbersRows := c == 0 && hasHeader && IsIndexName(name) && !s.numbered.broken
		if numbersRows || name == "" && !s.columns[c].filled {
			continue
		}
		if name == "" {
			name = "column_" + strconv.Itoa(c+1)
		}
		if seen[name] {
			return nil, nil, fmt.Errorf("its header names two columns %q; give each a name of its own", name)
		}
		seen[name] = true
		names = append(names, strings.Clone(name)) // so that the table does not keep the whole file in memory
		positions = append(positions, c)
	}
	return names, positions, nil
}

// cells reads the columns at those positions.
func (s survey) cells(positions []int) []*stages.Cells {
	columns := make([]*stages.Cells, len(positions))
	for i := range columns {
		columns[i] = new(stages.Cells)
		columns[i].Grow(s.rows)
	}
	for rows := s.Scan(); rows.Next(); {
		for i, c := range positions {
			s.appendCell(columns[i], &s.columns[c], &rows.Row, c)
		}
	}
	return columns
}

func (b body) appendCell(cells *stages.Cells, column *column, row *Row, c int) {
	written := row.Cell(c)
	if written == "" {
		cells.AppendEmpty()
		return
	}
	if column.holdsText() {
		// R quotes its texts, and leaves a missing one bare.
		if written == "NA" && !row.Quoted[c] && !column.bare {
			cells.AppendEmpty()
			cells.Spell(written)
		} else {
			cells.AppendText(written)
		}
		return
	}
	plain := b.plain(row, c)
	switch {
	case isMissing(plain):
		cells.AppendEmpty()
	case column.kind&integerKind != 0:
		value, _ := strconv.Atoi(withHyphen(plain))
		cells.AppendInt(value)
		if plain[0] >= '1' && plain[0] <= '9' { // spelled as usual
			return
		}
	case column.kind == booleanKind:
		cells.AppendBool(strings.EqualFold(plain, "true"))
	default:
		cells.AppendFloat(floatOf(plain))
		if isShortest(plain) {
			return
		}
	}
	cells.Spell(plain)
}

// isShortest recognises most fractions that xp would write as they are, without the cost of writing them:
// up to 15 digits always come back from a float.
func isShortest(number string) bool {
	const longest = len("0.") + 14
	digits := strings.TrimPrefix(number, "-")
	whole := countDigits(digits)
	if len(digits) > longest || whole == 0 || whole+1 >= len(digits) || digits[whole] != '.' {
		return false
	}
	fraction := digits[whole+1:]
	isPadded := strings.HasSuffix(fraction, "0") || strings.HasPrefix(fraction, "000")
	return countDigits(fraction) == len(fraction) && !isPadded
}

// holdsText also holds where there is nothing but words such as None, with no number that they could be missing from.
func (c *column) holdsText() bool { return c.kind == textKind || c.kind == anyKind }
