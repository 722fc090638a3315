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
	kind           kind
	word           string // the cell that made it text
	wordLine       int
	numbers, words int
	filled         bool // some cell is not empty
	bare           bool // some cell other than NA is not in quotes
}

// survey is what one pass learns of a table.
type survey struct {
	body
	columns    []column
	rows       int
	lastFilled int     // the number of rows up to the last that is not empty
	numbered   counter // the first column
}

func (b body) survey() (survey, error) {
	s := survey{body: b, columns: slices.Repeat([]column{{kind: anyKind}}, b.shape.Most)}
	rows := b.Scan()
	for ; rows.Next(); s.rows++ {
		row := &rows.Row
		if err := b.shape.Check(row); err != nil {
			return s, err
		}
		if row.Width() == 0 {
			continue
		}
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
				column.add(kindOf(b.plain(row, c)), cell, row.Line)
			}
		}
	}
	return s, rows.Err
}

// enoughWords is the lead over numbers from which a column needs no further looking at.
const enoughWords = 16

func (c *column) add(kind kind, cell string, line int) {
	c.kind &= kind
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

// surveyAs surveys the body in the notation that is declared, or else in the only one that the file allows.
func (b body) surveyAs(settings Settings) (survey, error) {
	if decimalNames[settings.Decimal] == ',' {
		b.notation = decimalComma
	} else if settings.Thousands {
		b.notation = groupedByCommas
	}
	s, err := b.survey()
	if err != nil || settings.Decimal != "" || settings.Thousands {
		return s, err
	}
	return s.settleCommas()
}

// settleCommas takes commas for decimal marks where semicolons part the cells, which is why they do.
// Elsewhere it asks about a column that they would make numeric, unless other columns have decimal points.
func (s survey) settleCommas() (survey, error) {
	commas := s.in(decimalComma)
	decimals := s.gain(commas)
	thousands := s.gain(s.in(groupedByCommas))
	hasPoints := commas.gain(s) != nil
	switch {
	case decimals != nil && s.Separator == ';' && !hasPoints:
		return commas, nil
	case thousands != nil:
		return s, thousands.doubt("`thousands: true` or `decimal: comma`")
	case decimals != nil && (s.Separator == ';' || !hasPoints):
		return s, decimals.doubt("`decimal: comma`")
	}
	return s, nil
}

// in surveys the body again in another notation, if that could make a column numeric.
func (s survey) in(other *notation) survey {
	if !slices.ContainsFunc(s.columns, func(c column) bool { return kindOf(other.plain(c.word)).numeric() }) {
		return s
	}
	s.notation = other
	s.quotesText = s.Separator != ',' && slices.ContainsFunc(s.columns, func(c column) bool { return c.bare })
	again, _ := s.body.survey() // the rows have been checked
	return again
}

func (c *column) doubt(asNumber string) error {
	return stages.BadSetting("decimal", "%s on line %d may be a number or text; %s makes it a number, "+
		"and `decimal: point` keeps it as text", c.word, c.wordLine, asNumber)
}
