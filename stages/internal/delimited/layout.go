package delimited

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// This file finds a table's layout from its first rows. It follows the rules under "Tables" in docs/data.md.

// findTable returns the text from its header on, or from its first row if it has none.
func (f File) findTable(text Document) (table Document, err error) {
	comment, text := cutComments(text)
	if text.Separator == 0 {
		text.Separator, err = f.findSeparator(text)
		if err != nil {
			return text, err
		}
	}
	comment.Separator = text.Separator
	if isHeader, err := f.isHeaderComment(comment.Head(), text.Head()); isHeader || err != nil {
		return comment, err
	}
	table = f.withoutTitle(text)
	head := table.Head()
	table.RowNames = f.hasRowNames(head)
	table.Marked = table.RowNames
	// Labels and pixels cannot be empty, so among those the separator is a spare one.
	if f.RowNames == nil && !f.Headless && isOneCellShort(head) && endsInSeparator(head[1]) {
		const doubt = "line %d has one cell more than the line above, and it is empty; set `row_names` to true if " +
			"the header has no cell for the first column, and to false if the rows only end in a separator"
		return table, stages.BadSetting("row_names", doubt, head[1].Line)
	}
	return table, nil
}

// cutComments returns the text from the last of the comments at its top, without the #, and the text below them.
func cutComments(text Document) (last, below Document) {
	for {
		line, rest := text.cutLine()
		line = strings.TrimRight(line, " ")
		switch {
		case strings.HasPrefix(line, "# "):
			last = Document{Text: text.Text[len("# "):], Line: text.Line, Marked: true}
		case line != "" && line != "#" || text.Text == "":
			return last, text
		}
		text = rest
	}
}

// isHeaderComment reports whether a comment is the header of the rows below it, as numpy.savetxt writes one.
func (f File) isHeaderComment(comment, rows []Row) (bool, error) {
	switch {
	case len(comment) == 0 || f.Header != nil && !*f.Header:
		return false, nil
	case len(rows) == 0 || f.Skip != nil:
		return true, nil
	case len(comment[0].Cells) != len(rows[0].Cells):
		return false, nil
	case rows[0].HasNumber() || f.Headless || f.Headings(rows) > 0:
		return rows[0].HasNumber(), nil
	}
	const doubt = "line %d may be a comment or the header; set `skip` to %[1]d or to %d"
	return false, stages.BadSetting("skip", doubt, comment[0].Line, comment[0].Line-1)
}

// findSeparator returns the one that parts both the header and the row below it.
// What is a header to one separator is no title to another.
func (f File) findSeparator(text Document) (byte, error) {
	var found []byte
	top := math.MaxInt // the header's line
	for _, text.Separator = range []byte("\t;|,") {
		head := f.withoutTitle(text).Head()
		switch {
		case !f.hasColumns(head) || head[0].Line > top:
		case text.Separator == '\t' && f.usualSeparator() == '\t':
			return '\t', nil
		case f.Headless && head[0].HasNumber(): // any commas beside another separator mark decimals
			return text.Separator, nil
		case head[0].Line < top:
			found = []byte{text.Separator}
			top = head[0].Line
		default:
			found = append(found, text.Separator)
		}
	}
	if len(found) == 0 {
		return f.spacesOrOneColumn(text)
	}
	if len(found) > 1 {
		return 0, askSeparator(found[1], found[0])
	}
	return found[0], nil
}

// usualSeparator is the one that the file's extension stands for.
func (f File) usualSeparator() byte {
	if path.Ext(strings.TrimSuffix(strings.ToLower(f.Name), ".gz")) == ".tsv" {
		return '\t'
	}
	return ','
}

// hasColumns allows a first row of one cell where that may be a header above row names.
func (f File) hasColumns(head []Row) bool {
	return len(head) > 0 && len(head[min(1, len(head)-1)].Cells) > 1 &&
		(len(head[0].Cells) > 1 || f.Headless || f.hasRowNames(head))
}

// spacesOrOneColumn decides a file with none of the other separators. Text has spaces too, so they part only numbers,
// quoted cells and the names of images.
func (f File) spacesOrOneColumn(text Document) (byte, error) {
	text.Separator = Blanks
	head := f.withoutTitle(text).Head()
	if !f.hasColumns(head) {
		return f.usualSeparator(), nil
	}
	row := head[len(head)/2] // which is neither a header nor a footer
	switch numbers := len(row.Cells) - countCells(row, isWord); {
	case numbers > 1 || head[0].Quoted[0] || f.isName(row.Cells[0]):
		return Blanks, nil
	case numbers == 1 && len(row.Cells) == len(head[0].Cells):
		return 0, askSeparator(f.usualSeparator(), Blanks)
	}
	return f.usualSeparator(), nil
}

func askSeparator(one, other byte) error {
	const doubt = "its lines can be parted in two ways; set `separator` to %s or %s"
	return stages.BadSetting("separator", doubt, nameOf(one), nameOf(other))
}

// withoutTitle leaves out the lines of words above the first row of full width, if a table clearly begins there.
func (f File) withoutTitle(text Document) Document {
	head := text.Head()
	full := 0
	for i := range head {
		if head[i].Width() > head[full].Width() {
			full = i
		}
	}
	if full == 0 || f.Skip != nil || f.hasRowNames(head) || slices.ContainsFunc(head[:full], Row.HasNumber) {
		return text
	}
	numbers := countCells(head[full], IsNumber)
	isHeader := numbers == 0 && (head[full].AfterGap || f.Headings(head[full:]) > 0)
	if isHeader || f.Headless && (numbers > 2 || head[full].AfterGap) {
		return text.from(head[full].Line)
	}
	return text
}

// Headings counts the words in the first row that stand above a number or an image's name.
func (f File) Headings(rows []Row) (count int) {
	for column, cell := range rows[0].Cells {
		if isWord(cell) && !f.isName(cell) && slices.ContainsFunc(Column(rows, column), f.IsData) {
			count++
		}
	}
	return count
}

// IsData reports whether a cell is a number or an image's name.
func (f File) IsData(cell string) bool { return IsNumber(cell) || f.isName(cell) }

func (f File) isName(cell string) bool { return f.IsName != nil && f.IsName(cell) }

// hasRowNames recognises what R's write.table saves by default: a header that is one cell short, and names in quotes.
// Without the quotes, the header may as well lack its last name.
func (f File) hasRowNames(head []Row) bool {
	if f.RowNames != nil {
		return *f.RowNames
	}
	return isOneCellShort(head) && head[0].Quoted[0] && head[1].Quoted[0] && !endsInSeparator(head[1])
}

func isOneCellShort(head []Row) bool {
	return len(head) > 1 && len(head[1].Cells) == len(head[0].Cells)+1
}

func endsInSeparator(row Row) bool {
	last := len(row.Cells) - 1
	return row.Cells[last] == "" && !row.Quoted[last]
}

// savetxtNumber matches a first row of numbers as numpy.savetxt writes them. Nobody names a column so.
var savetxtNumber = driver.LazyRegexp(`^(?:(?:nan|-?inf)[ \t\r\n,;|]+)*-?\d\.\d{18}e[-+]\d`)

// hasHeader takes the first row for the header, and refuses it if it may be data, or the first of two headers.
func (f File) hasHeader(table Document) (bool, error) {
	head := table.Head()
	switch {
	case f.Header != nil:
		return *f.Header, nil
	case table.Marked || len(head) == 0:
	case savetxtNumber().MatchString(table.Text):
		return false, nil
	case head[0].Cells[0] != "" && head[0].HasNumber() && f.Headings(head) == 0:
		return false, stages.BadSetting("header", "line %d has numbers, as data does; "+
			"set `header` to true if it names the columns, and to false if there are no names", head[0].Line)
	case len(head) > 1 && f.isSecondHeader(head):
		return false, stages.BadSetting("header", "line %d may be a second line of the header; give each column one "+
			"name, or set `skip` to %d to take the names from it, or `header` to true if it is data",
			head[1].Line, head[1].Line-1)
	}
	return true, nil
}

// isSecondHeader reports whether the second row looks like units, or like what pandas writes after grouping.
// One word above numbers is not enough without an empty cell, since a list of settings has that.
func (f File) isSecondHeader(head []Row) bool {
	headings := f.Headings(head[1:])
	hasGap := head[1].Cells[0] == "" || slices.Contains(head[0].Cells[1:max(1, head[0].Width())], "")
	return !head[1].HasNumber() && (headings > 1 || headings == 1 && hasGap)
}
