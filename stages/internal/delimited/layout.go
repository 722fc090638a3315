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
	best := reading{}
	for _, separator := range []byte{';', '\t', '|', ','} {
		switch r := f.readingWith(text, separator); {
		case !r.hasColumns():
		case best.head == nil:
			best = r
		case r.isRagged(), f.Headless && best.head[0].HasNumber(): // then the commas mark decimals
		case best.isRagged() || r.head[0].Line < best.head[0].Line: // a header to one reading is no title to another
			best = r
		case r.head[0].Line == best.head[0].Line:
			best.doubt = stages.BadSetting("separator", "every line can be parted in two ways; set `separator` to %s or %s",
				nameOf(separator), nameOf(best.Separator))
		}
	}
	if best.head == nil {
		return f.spacesOrOneColumn(text, declared)
	}
	return best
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

// spacesOrOneColumn decides a file with none of the other separators. Text has spaces too, so they part only numbers
// and quoted cells.
func (f File) spacesOrOneColumn(text Document, oneColumn reading) reading {
	spaced := f.readingWith(text, Blanks)
	if !spaced.hasColumns() {
		return oneColumn
	}
	body := spaced.head[min(1, len(spaced.head)-1):] // data, whether or not there is a header
	numeric, words := 0, 0
	for column := range body[0].Cells {
		switch {
		case !slices.ContainsFunc(Column(body, column), isWord):
			numeric++
		case !body[0].Quoted[column]:
			words++
		}
	}
	switch {
	case numeric > 1 || words == 0 || f.IsName != nil && f.IsName(body[0].Cells[0]):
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
	r.RowNames = f.RowNames || r.hasRowNames()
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
	if full == 0 || f.Skip != nil || f.RowNames {
		return 0
	}
	if StandsAboveNumbers(r.head[full:]) {
		return full
	}
	first := r.head[full]
	lone := !slices.ContainsFunc(r.head[:full], func(row Row) bool { return row.Width() > 1 || row.HasNumber() })
	numbers := slices.DeleteFunc(slices.Clone(first.Cells), func(cell string) bool { return !IsNumber(cell) })
	tooNarrow := first.Width() > 2 && (r.Separator == f.declaredSeparator() || 2*len(numbers) > first.Width())
	if lone && (first.AfterGap || tooNarrow) && (f.Headless || !first.HasNumber()) {
		return full
	}
	return 0
}

// hasRowNames recognises what R's write.table saves by default: a header that is one cell short, and names in quotes.
// Without the quotes, the header may as well lack its last name.
func (r reading) hasRowNames() bool {
	if len(r.head) < 2 {
		return false
	}
	header, first := r.head[0], r.head[1]
	last := len(first.Cells) - 1
	endsInSeparator := first.Cells[last] == "" && !first.Quoted[last]
	return len(header.Cells) == last && header.Quoted[0] && first.Quoted[0] && !endsInSeparator
}
