package delimited

import (
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

// reading is a file as one separator makes it.
type reading struct {
	Document
	head  []Row
	doubt error // what the user must settle if this reading is the one
}

// declaredSeparator is the one that the file's extension stands for.
func (f File) declaredSeparator() byte {
	if path.Ext(strings.TrimSuffix(strings.ToLower(f.Name), ".gz")) == ".tsv" {
		return '\t'
	}
	return ','
}

// onlyReading returns the reading whose separator parts the header and the rows alike.
func (f File) onlyReading(text Document) reading {
	declared := f.readingWith(text, f.declaredSeparator())
	if declared.Separator == '\t' && declared.hasColumns() {
		return declared
	}
	var candidates []reading
	for _, separator := range []byte{';', '\t', '|', ','} {
		if r := f.readingWith(text, separator); r.hasColumns() {
			candidates = append(candidates, r)
		}
	}
	if len(candidates) == 0 {
		return f.spacesOrOneColumn(text, declared)
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	whole := slices.DeleteFunc(slices.Clone(candidates), reading.isRagged)
	if len(whole) == 0 {
		return candidates[0] // reading it will say which line is at fault
	}
	// What is a header to one reading is no title to another.
	top := slices.MinFunc(whole, func(a, b reading) int { return a.head[0].Line - b.head[0].Line }).head[0].Line
	whole = slices.DeleteFunc(whole, func(r reading) bool { return r.head[0].Line > top })
	if len(whole) > 1 && (whole[1].Separator != ',' || !whole[0].hasCommasOnlyInNumbers()) {
		whole[0].doubt = stages.BadSetting("separator", "every line can be parted in two ways; set `separator` to %s or %s",
			nameOf(whole[1].Separator), nameOf(whole[0].Separator))
	}
	return whole[0]
}

func (r reading) hasColumns() bool {
	return len(r.head) > 0 && (len(r.head[0].Cells) > 1 || r.RowNames) && (len(r.head) == 1 || len(r.head[1].Cells) > 1)
}

func (r reading) isRagged() bool {
	_, body, shape, err := r.Split(true)
	rows := body.Scan()
	for err == nil && rows.Next() {
		err = shape.Check(&rows.Row)
	}
	return err != nil || rows.Err != nil
}

// body returns the rows that are data whether or not there is a header.
func (r reading) body() []Row { return r.head[min(1, len(r.head)-1):] }

func (r reading) hasCommasOnlyInNumbers() bool {
	for _, row := range r.body() {
		if slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.Contains(cell, ",") && !IsNumber(cell) }) {
			return false
		}
	}
	return true
}

// spacesOrOneColumn decides a file with none of the other separators. Text has spaces too, so they part only numbers
// and quoted cells.
func (f File) spacesOrOneColumn(text Document, oneColumn reading) reading {
	spaced := f.readingWith(text, Blanks)
	if !spaced.hasColumns() {
		// Where commas mark decimals, a spreadsheet leaves them bare in a table of one column.
		commas := f.readingWith(text, ';')
		if commas.head != nil && commas.hasCommasOnlyInNumbers() && oneColumn.isRagged() {
			return commas
		}
		return oneColumn
	}
	numeric, words := 0, 0
	for column := range spaced.body()[0].Cells {
		switch {
		case !slices.ContainsFunc(Column(spaced.body(), column), isWord):
			numeric++
		case !spaced.body()[0].Quoted[column]:
			words++
		}
	}
	switch {
	case numeric > 1 || words == 0:
		return spaced
	case numeric == 1 && !spaced.isRagged():
		oneColumn.doubt = stages.BadSetting("separator",
			"it may have one column, or several with spaces between them; set `separator` to comma or space")
	}
	return oneColumn
}

// readingWith leaves out the comments and the title above the table, unless `skip` has said where the table begins.
func (f File) readingWith(text Document, separator byte) reading {
	text.Separator = separator
	below, comment := text, Document{}
	for below.Text != "" && (f.Skip == nil || comment.Text == "") {
		line, rest := below.cutLine()
		if strings.HasPrefix(line, "# ") {
			comment = Document{Text: below.Text[len("# "):], Line: below.Line, Separator: separator, Marked: true}
		} else if line != "" && line != "#" {
			break
		}
		below = rest
	}
	r := reading{Document: below, head: below.Head()}
	if headed, isHeader := f.headedBy(comment, r.head); isHeader {
		return headed
	}
	if title := f.titleRows(r); title > 0 {
		for r.Line < r.head[title].Line && r.Text != "" {
			_, r.Document = r.cutLine()
		}
		r.head = r.head[title:]
	}
	r.RowNames = r.hasRowNames()
	r.Marked = r.RowNames
	return r
}

// headedBy reports whether the last comment is the header of the rows below it, as numpy.savetxt writes one.
func (f File) headedBy(comment Document, below []Row) (reading, bool) {
	r := reading{Document: comment, head: comment.Head()}
	switch {
	case len(r.head) == 0 || f.Header != nil && !*f.Header:
		return r, false
	case len(below) == 0 || f.Skip != nil:
		return r, true
	case len(r.head[0].Cells) != len(below[0].Cells) || StandsAboveNumbers(below):
		return r, false
	case !below[0].HasNumber():
		r.doubt = stages.BadSetting("skip", "line %d may be a comment or the header; set `skip` to %[1]d or to %d",
			comment.Line, comment.Line-1)
	}
	return r, true
}

// StandsAboveNumbers reports whether the first row has no number, and a word above one. Such a row is a header.
func StandsAboveNumbers(rows []Row) bool {
	if rows[0].HasNumber() {
		return false
	}
	for column, cell := range rows[0].Cells {
		if isWord(cell) && slices.ContainsFunc(Column(rows, column), IsNumber) {
			return true
		}
	}
	return false
}

// titleRows counts the rows above the first of full width, if they cannot be the table's header.
func (f File) titleRows(r reading) int {
	full := 0
	for i := range r.head {
		if r.head[i].Width() > r.head[full].Width() {
			full = i
		}
	}
	if full == 0 || f.Skip != nil {
		return 0
	}
	if StandsAboveNumbers(r.head[full:]) {
		return full
	}
	first := r.head[full]
	lone := !slices.ContainsFunc(r.head[:full], func(row Row) bool { return row.Width() > 1 || row.HasNumber() })
	numbers := slices.DeleteFunc(slices.Clone(first.Cells), isWord)
	tooNarrow := first.Width() > 2 && (r.Separator == f.declaredSeparator() || 2*len(numbers) > first.Width())
	if lone && (first.AfterGap || tooNarrow) && (f.Headless || !first.HasNumber()) {
		return full
	}
	return 0
}

// hasRowNames recognises R's tables, whose header is one cell short. R quotes names unless it is told not to.
func (r reading) hasRowNames() bool {
	if len(r.head) < 2 || len(r.head[0].Cells)+1 != len(r.head[1].Cells) {
		return false
	}
	header, first := r.head[0], r.head[1]
	if header.Quoted[0] || header.HasNumber() {
		return header.Quoted[0] && first.Quoted[0]
	}
	numbered := len(header.Cells) > 1 && len(r.head) > 2 && CountsUp(Column(r.head[1:], 0))
	return numbered || r.Separator == '\t' && first.HasNumber()
}
