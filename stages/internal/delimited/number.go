package delimited

import (
	"regexp"
	"strconv"
	"strings"
)

// notation is a way to write numbers.
type notation struct {
	decimalMark, groupMark string
	grouped                *regexp.Regexp
}

var (
	decimalPoint = notation{".", ",", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)}
	decimalComma = notation{",", ".", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)}
)

func (n notation) parse(cell string) (float64, bool) {
	if strings.Contains(cell, n.groupMark) {
		if !n.grouped.MatchString(cell) {
			return 0, false
		}
		cell = strings.ReplaceAll(cell, n.groupMark, "")
	}
	return Number(cell)
}

// Number reads a number with a decimal point or a decimal comma. NaN and Inf are numbers.
func Number(cell string) (float64, bool) {
	if cell == "" || strings.ContainsAny(cell, "xX_") { // Go's own forms, such as 0x1p4 and 1_000
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.Replace(strings.Replace(cell, ",", ".", 1), "−", "-", 1), 64)
	return value, err == nil
}

// IsNumber reports whether [Number] can read the cell.
func IsNumber(cell string) bool {
	_, ok := Number(cell)
	return ok
}

func isWord(cell string) bool { return cell != "" && !IsNumber(cell) }

// isMissing reports whether a cell among numbers stands for no value.
func isMissing(cell string) bool {
	switch cell {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None":
		return true
	}
	return false
}
