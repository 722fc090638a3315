package stats

import (
	"math"
	"slices"

	"github.com/xp/xp/stages"
)

// Values reads the numbers that a group's statistics come from. It skips empty cells. Each goroutine needs its own.
type Values struct {
	// NaNs counts the NaNs that it has met, skipped or not.
	NaNs int

	table    *stages.Table
	position int
	column   *stages.ColumnReader
	skipNaN  bool
	buffer   []float64
}

// NewValues returns a reader of a column's numbers.
func NewValues(table *stages.Table, column int, skipNaN bool) *Values {
	return &Values{table: table, position: column, column: table.Reader(column), skipNaN: skipNaN}
}

// OncePerRun returns a group's rows without those whose numbers repeat a run.
func (v *Values) OncePerRun(rows Rows) Rows { return OncePerRun(v.table, v.position, rows) }

// CountEmpty returns how many of the rows have no number. Give it all of a group's rows: points that failed before
// a metric look like one run of it.
func (v *Values) CountEmpty(rows Rows) (count int) {
	for _, row := range rows {
		if _, isNumber := v.column.Number(int(row)); !isNumber {
			count++
		}
	}
	return count
}

// At returns a row's number less offset, and whether it counts.
func (v *Values) At(row, offset int) (value float64, counts bool) {
	if offset != 0 {
		whole, isInt := v.column.Int(row)
		if isInt && (whole < 0) == (offset < 0) { // so that the difference cannot overflow
			return float64(whole - offset), true
		}
	}
	value, isNumber := v.column.Number(row)
	if math.IsNaN(value) {
		v.NaNs++
		return value, !v.skipNaN
	}
	return value - float64(offset), isNumber
}

// Of returns the numbers that count among rows, each less offset. They last until the next call.
func (v *Values) Of(rows Rows, offset int) []float64 {
	v.buffer = slices.Grow(v.buffer[:0], len(rows))
	for _, row := range rows {
		if value, counts := v.At(int(row), offset); counts {
			v.buffer = append(v.buffer, value)
		}
	}
	return v.buffer
}

// Offset returns what to take from the numbers of rows so that floats hold their differences exactly. That is 0,
// unless they are integers beyond 2^53, such as times in nanoseconds.
func (v *Values) Offset(rows Rows) int {
	for _, row := range rows {
		if _, isNumber := v.column.Number(int(row)); !isNumber {
			continue
		}
		if whole, _ := v.column.Int(int(row)); !FitsFloat(whole) {
			return whole
		}
		break
	}
	return 0
}

// Describe sums up the numbers that count among rows.
func (v *Values) Describe(rows Rows) Sample {
	offset := v.Offset(rows)
	return Describe(v.Of(rows, offset)).Plus(float64(offset))
}

// FitsFloat reports whether a float holds an integer and all nearer to 0 exactly.
func FitsFloat(whole int) bool { return -1<<53 <= whole && whole <= 1<<53 }
