package delimited

import (
	"bytes"
	"slices"
	"strings"
)

// separators are in order of preference: commas and spaces also occur within cells.
var separators = []byte{'\t', ';', ',', '|', Blanks}

// sampleRecords is how many rows decide the separator and where a title ends.
const sampleRecords = 32

// sample returns the first records, and fewer where lines are very long.
func (d Document) sample() []Record {
	const enough = 1 << 20
	if len(d.Text) > enough {
		if end := bytes.IndexByte(d.Text[enough:], '\n'); end >= 0 && bytes.Count(d.Text[:enough], []byte("\n")) < sampleRecords {
			return d.Head(sampleRecords / 4)
		}
	}
	return d.Head(sampleRecords)
}

// findSeparator returns the separator that cuts all rows, or else the most, into the same number of cells.
func (d Document) findSeparator() byte {
	best, bestRows := byte(','), 0
	for _, d.Separator = range separators {
		sample := d.sample()
		cells, rows := commonLength(sample)
		if rows > 1 && rows == len(sample) { // quoted line ends make the rows fewer for the right separator alone
			rows = sampleRecords + 1
		}
		if rows <= bestRows {
			continue
		}
		last := sample[len(sample)-1]
		// Text in a single column may hold any of the others by chance, but not a comma outside quotes.
		numbers := len(last.Cells) == cells && !slices.ContainsFunc(last.Cells, isWord)
		byChance := d.Separator != ',' && !numbers && len(sample[0].Cells) != cells && (rows < 2 || len(last.Cells) == 1 && 2*rows <= len(sample))
		prose := d.Separator == Blanks && (bestRows > 1 || slices.ContainsFunc(last.Cells[1:], isWord) || len(last.Cells) == 1)
		if !byChance && !prose {
			best, bestRows = d.Separator, rows
		}
	}
	if d.Separator = best; best == ',' && isColumnOfDecimals(d.sample()) {
		return ';'
	}
	return best
}

// isColumnOfDecimals recognises one name above numbers such as 0,25.
func isColumnOfDecimals(sample []Record) bool {
	return len(sample) > 1 && len(sample[0].Cells) == 1 && isWord(sample[0].Cells[0]) && !slices.ContainsFunc(sample[1:], func(r Record) bool {
		return !IsNumber(strings.Join(r.Cells, ","))
	})
}

// commonLength returns the commonest number of cells above one, and how many records have it. Ties go to the later record.
func commonLength(records []Record) (cells, rows int) {
	counts := map[int]int{}
	for _, record := range records {
		if n := len(record.Cells); n > 1 {
			if counts[n]++; counts[n] >= rows {
				cells, rows = n, counts[n]
			}
		}
	}
	return cells, rows
}

// withoutTitle leaves out lines of words above the first full row, where they cannot be a header that has lost some names.
func (d Document) withoutTitle() Document {
	sample := d.sample()
	cells, _ := commonLength(sample)
	width := 0
	for _, record := range sample {
		if len(record.Cells) == cells {
			width = max(width, record.Width())
		}
	}
	widestTitle := 0
	for i, record := range sample {
		full := record.Width() == width && !slices.Contains(record.Cells[1:max(1, width)], "")
		if !full && isWord(record.Cells[0]) && (record.Width() < width || d.Separator == Blanks) {
			widestTitle = max(widestTitle, record.Width())
			continue
		}
		if i > 0 && full && (!record.HasNumber() || widestTitle == 1 || 2*widestTitle < width) {
			return sample[i-1].Rest
		}
		break
	}
	return d
}
