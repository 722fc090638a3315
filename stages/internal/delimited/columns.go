package delimited

import (
	"slices"

	"github.com/xp/xp/stages"
)

// body is the rows below a header, to be read in one notation.
type body struct {
	Document
	shape    Shape
	notation *notation
	// quotesText means that the writer quoted text and nothing else, so that a quoted 64,32 is no number.
	quotesText bool
}

// plain returns a cell with any number in it rewritten as programs print them.
func (b body) plain(row *Row, column int) string {
	if b.notation == nil || b.quotesText && column < len(row.Cells) && row.Quoted[column] {
		return row.Cell(column)
	}
	return b.notation.plain(row.Cell(column))
}

// column is what one pass over the body learns of a column.
type column struct {
	kind, belowFirst kind // of all its cells, and of all but the first
	word             string
	wordLine         int // of word, the cell that made it text
	numbers, words   int
	filled           bool // some cell is not empty
	bare             bool // some cell other than NA is not in quotes
}

// survey is what one pass learns of a table.
type survey struct {
	columns    []column
	rows       int
	lastFilled int     // the number of rows up to the last that is not empty
	numbered   counter // the first column
}

func (b body) survey() (survey, error) {
	s := survey{columns: slices.Repeat([]column{{kind: anyKind, belowFirst: anyKind}}, b.shape.Most)}
	rows := b.Scan()
	for ; rows.Next(); s.rows++ {
		row := &rows.Row
		if err := b.shape.Check(row); err != nil {
			return s, err
		}
		if row.Width() == 0 {
			continue
		}
		isFirst := s.lastFilled == 0
		s.lastFilled = s.rows + 1
		s.numbered.add(row.Cells[0])
		for c, cell := range row.Cells[:min(len(row.Cells), len(s.columns))] {
			column := &s.columns[c]
			if cell == "" {
				continue
			}
			column.filled = true
			column.bare = column.bare || !row.Quoted[c] && cell != "NA"
			if column.words <= column.numbers+enoughWords {
				column.add(kindOf(b.plain(row, c)), cell, row.Line, isFirst)
			}
		}
	}
	return s, rows.Err
}

// enoughWords is the lead over numbers from which a column needs no further looking at.
const enoughWords = 16

func (c *column) add(kind kind, cell string, line int, isFirst bool) {
	c.kind &= kind
	if !isFirst {
		c.belowFirst &= kind
	}
	if c.kind == textKind && c.wordLine == 0 {
		c.word = cell
		c.wordLine = line
	}
	if kind.numeric() {
		c.numbers++
	} else if kind == textKind {
		c.words++
	}
}

// gain returns a column of this survey that is text, and numeric in the other; or nil.
func (s survey) gain(other survey) *column {
	for c := range s.columns {
		if s.columns[c].kind == textKind && other.columns[c].kind.numeric() {
			return &s.columns[c]
		}
	}
	return nil
}

// chooseNotation surveys the body in the notation that is declared, or else in the only one that the file allows.
func (b body) chooseNotation(settings Settings) (body, survey, error) {
	if decimalNames[settings.Decimal] == ',' {
		b.notation = decimalComma
	} else if settings.Thousands {
		b.notation = groupedByCommas
	}
	points, err := b.survey()
	hasMarks := func(c column) bool {
		return kindOf(decimalComma.plain(c.word)).numeric() || kindOf(groupedByCommas.plain(c.word)).numeric()
	}
	if err != nil || settings.Decimal != "" || settings.Thousands || !slices.ContainsFunc(points.columns, hasMarks) {
		return b, points, err
	}

	b.quotesText = b.Separator != ',' && slices.ContainsFunc(points.columns, func(c column) bool { return c.bare })
	withCommas, withGroups := b, b
	withCommas.notation, withGroups.notation = decimalComma, groupedByCommas
	commas, _ := withCommas.survey() // the rows have been checked
	groups, _ := withGroups.survey()
	asDecimals, asThousands, needsPoints := points.gain(commas), points.gain(groups), commas.gain(points) != nil
	switch {
	case asDecimals != nil && !needsPoints && b.Separator == ';': // semicolons are used because commas mark decimals
		return withCommas, commas, nil
	case asThousands != nil:
		return b, points, asThousands.doubt("`thousands: true` or `decimal: comma`")
	case asDecimals != nil && (!needsPoints || b.Separator == ';'):
		return b, points, asDecimals.doubt("`decimal: comma`")
	}
	return b, points, nil
}

func (c *column) doubt(asNumber string) error {
	return stages.BadSetting("decimal", "%s on line %d may be a number or text; %s makes it a number, "+
		"and `decimal: point` keeps it as text", c.word, c.wordLine, asNumber)
}

// hasSecondHeader reports whether the first row looks like units, or like the second line of a header, as pandas
// writes after grouping. One column that begins with a word is not enough, since a list of settings has that.
func (s survey) hasSecondHeader(names []string, first *Row) bool {
	spoiled := 0
	for _, column := range s.columns {
		if column.kind == textKind && column.belowFirst.numeric() {
			spoiled++
		}
	}
	hasGap := first.Cells[0] == "" || slices.Contains(names[1:max(1, first.Width())], "")
	return !first.HasNumber() && (spoiled > 1 || spoiled == 1 && hasGap)
}
