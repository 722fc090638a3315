package stages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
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

// CompareCells orders cells for sorting: numbers, then the rest as text, then NaN and empty cells. Lists compare item by item.
func CompareCells(a, b any) int {
	if x, ok := a.([]any); ok {
		if y, ok := b.([]any); ok {
			for i := range min(len(x), len(y)) {
				if order := CompareCells(x[i], y[i]); order != 0 {
					return order
				}
			}
			return cmp.Compare(len(x), len(y))
		}
	}
	x, rankA := sortRank(a)
	y, rankB := sortRank(b)
	if rankA != rankB || rankA == 0 {
		return cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(x, y))
	}
	return cmp.Compare(FormatCell(a), FormatCell(b))
}

func sortRank(cell any) (number float64, rank int) {
	number, isNumber := Number(cell)
	switch {
	case cell == nil || math.IsNaN(number):
		return 0, 2
	case isNumber:
		return number, 0
	}
	return 0, 1
}
