package stages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// FormatCell writes a table's cell, or any plain data, as text: floats in full and shortest form, nil as nothing,
// lists and maps as JSON.
func FormatCell(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case bool:
		return strconv.FormatBool(v)
	case float64:
		var buffer [32]byte
		return string(appendFloat(buffer[:0], v))
	}
	if text, err := json.Marshal(cell); err == nil {
		return string(text)
	}
	return fmt.Sprint(cell)
}

// FormatParameter is [FormatCell], but writes a whole float with its point, as 1.0.
func FormatParameter(cell any) string {
	text := FormatCell(cell)
	looksLikeInteger := strings.Trim(text, "-0123456789") == ""
	if _, isFloat := cell.(float64); isFloat && looksLikeInteger {
		return text + ".0"
	}
	return text
}

func appendFloat(dst []byte, value float64) []byte {
	if size := math.Abs(value); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(dst, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, 64)
}

// Number returns a cell's value if it is an int or a float64.
func Number(cell any) (float64, bool) {
	switch v := cell.(type) {
	case int:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

// CompareCells orders cells for sorting: numbers, then the rest as text, then NaN, then empty cells.
// Integers compare exactly, and lists item by item.
func CompareCells(a, b any) int {
	listA, isListA := a.([]any)
	listB, isListB := b.([]any)
	if isListA && isListB {
		return slices.CompareFunc(listA, listB, CompareCells)
	}
	x, rankA := sortRank(a)
	y, rankB := sortRank(b)
	switch {
	case rankA != rankB:
		return cmp.Compare(rankA, rankB)
	case rankA == textRank:
		return cmp.Compare(FormatCell(a), FormatCell(b))
	case x == y && math.Abs(x) >= 1<<53:
		return exactly(a).Cmp(exactly(b))
	}
	return cmp.Compare(x, y)
}

const (
	numberRank = iota
	textRank
	nanRank
	emptyRank
)

func sortRank(cell any) (number float64, rank int) {
	number, isNumber := Number(cell)
	switch {
	case cell == nil:
		return 0, emptyRank
	case math.IsNaN(number):
		return 0, nanRank
	case isNumber:
		return number, numberRank
	}
	return 0, textRank
}

// exactly returns an int or a float64 without rounding it.
func exactly(number any) *big.Float {
	if whole, isInt := number.(int); isInt {
		return new(big.Float).SetInt64(int64(whole))
	}
	return big.NewFloat(number.(float64))
}
