package delimited

import (
	"regexp"
	"strconv"
	"strings"
)

// notation is a way to write numbers.
type notation struct {
	groupMarks string
	grouped    *regexp.Regexp
}

var (
	decimalPoint = notation{",", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)}
	decimalComma = notation{".\u00a0\u202f", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.\x{a0}\x{202f}]\d{3})+(,\d*)?$`)}
)

// cells reads a column as integers, or else as floats, or returns nil.
func (n notation) cells(texts []string) []any {
	if whole := cellsOf(texts, func(text string) (int, bool) { return parseInt(n.ungrouped(text)) }); whole != nil {
		return whole
	}
	return cellsOf(texts, func(text string) (float64, bool) { return Number(n.ungrouped(text)) })
}

// ungrouped removes the marks between thousands, and returns "" if they stand anywhere else.
func (n notation) ungrouped(text string) string {
	if !strings.ContainsAny(text, n.groupMarks) {
		return text
	}
	if !n.grouped.MatchString(text) {
		return ""
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(n.groupMarks, r) }), "")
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
