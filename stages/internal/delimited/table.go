package delimited

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xp/xp/stages"
)

// ErrEncoding is the error for text in an old encoding, which nothing in a file declares.
var ErrEncoding = errors.New(`it holds letters that are not UTF-8; save it as UTF-8, which Excel calls "CSV UTF-8"`)

// savetxtNumber matches a first row of numbers as numpy.savetxt writes them. Nobody names a column so.
var savetxtNumber = regexp.MustCompile(`^(?:(?:nan|-?inf)[ \t\r\n,;|]+)*-?\d\.\d{18}e[-+]\d`)

// Table reads the file as a table. A column holds integers, numbers or booleans if all its cells do, and otherwise
// text. A first column that only numbers the rows, without a name, is left out.
func (f File) Table() (*stages.Table, error) {
	hasHeader := f.Header == nil || *f.Header
	f.Headless = !hasHeader
	document, err := f.Open()
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(document.Text) {
		return nil, ErrEncoding
	}
	if f.Header == nil && !document.Marked && savetxtNumber.MatchString(document.Text) {
		hasHeader = false
	}
	names, rows, shape, err := document.Split(hasHeader)
	if err != nil {
		return nil, err
	}
	rows.keepsEmpty = true
	body, survey, err := body{Document: rows, shape: shape}.chooseNotation(f.Settings)
	if err != nil {
		return nil, err
	}
	if f.Header == nil && hasHeader {
		if err := checkHeader(document, names, survey); err != nil {
			return nil, err
		}
	}
	names, kept, err := survey.keptColumns(names, hasHeader)
	if err != nil {
		return nil, err
	}
	for i, c := range kept {
		column := survey.columns[c]
		if f.Note != nil && column.kind == textKind && column.numbers > column.words && !IsNumber(column.word) {
			f.Note("in %s the column %s is text, since %.40q on line %d is not a number",
				f.Name, names[i], column.word, column.wordLine)
		}
	}
	if empty := survey.rows - survey.lastFilled; empty > 0 && f.Note != nil {
		f.Note("%s ends in %s of empty cells, as pandas saves NaN; if a spreadsheet has left them there, delete them",
			f.Name, stages.Counted(empty, "row"))
	}
	return stages.TableOf(names, body.cells(survey, kept)), nil
}

// checkHeader refuses a first row that may not be the table's one header.
func checkHeader(document Document, names []string, survey survey) error {
	head := document.Head()
	wordAboveNumbers := false
	for c, name := range names {
		column := survey.columns[c]
		wordAboveNumbers = wordAboveNumbers || isWord(name) && column.kind.numeric()
	}
	switch {
	case !document.Marked && names[0] != "" && slices.ContainsFunc(names, IsNumber) && !wordAboveNumbers:
		return stages.BadSetting("header", "line %d has numbers, as data does; "+
			"set `header` to true if it names the columns, and to false if there are no names", head[0].Line)
	case len(head) > 1 && survey.hasSecondHeader(names, &head[1]):
		return stages.BadSetting("header", "line %d may be a second line of the header; give each column one name, "+
			"or set `skip` to %d to take the names from it, or `header` to true if it is data", head[1].Line, head[1].Line-1)
	}
	return nil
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
func (b body) cells(s survey, positions []int) []*stages.Cells {
	columns := make([]*stages.Cells, len(positions))
	for i := range columns {
		columns[i] = new(stages.Cells)
		columns[i].Grow(s.rows)
	}
	for rows := b.Scan(); rows.Next(); {
		for i, c := range positions {
			b.appendCell(columns[i], &s.columns[c], &rows.Row, c)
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
	return countDigits(fraction) == len(fraction) && !strings.HasSuffix(fraction, "0") && !strings.HasPrefix(fraction, "000")
}

// holdsText also holds where there is nothing but words such as None, with no number that they could be missing from.
func (c *column) holdsText() bool { return c.kind == textKind || c.kind == anyKind }
