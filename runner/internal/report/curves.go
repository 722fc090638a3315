package report

import (
	"math"
	"slices"

	"github.com/xp/xp/stages"
)

// curve is one column of a point's table against the column that counts its rows, such as loss against epoch.
// The script lays the curves of the points that are compared over each other.
type curve struct {
	XTitle string `json:"xTitle"`
	YTitle string `json:"yTitle"`
	series
}

const (
	minCurveRows = 3
	maxCurves    = 8   // of one table
	curveBuckets = 100 // a longer curve is thinned
)

// curvesOf returns nothing for a table without a column that rises from each row to the next. That is the first column,
// or else one of integers.
func curvesOf(t *stages.Table) []curve {
	if t.Len() < minCurveRows {
		return nil
	}
	for x, column := range t.Columns {
		if (x == 0 || column.Kind == stages.IntCells) && rises(t, x) {
			return curvesAgainst(t, x)
		}
	}
	return nil
}

func rises(t *stages.Table, column int) bool {
	last := math.Inf(-1)
	for row := range t.Len() {
		x, isNumber := stages.Number(t.Cell(row, column))
		if !isNumber || !isFinite(x) || x <= last {
			return false
		}
		last = x
	}
	return true
}

func curvesAgainst(t *stages.Table, x int) []curve {
	var curves []curve
	for y, column := range t.Columns {
		if y == x || !column.Kind.Numeric() || len(curves) == maxCurves {
			continue
		}
		line := series{Mark: lineMark}
		bucket := (t.Len() + curveBuckets - 1) / curveBuckets
		for from := 0; from < t.Len(); from += bucket {
			for _, row := range thinnedRows(t, y, from, min(t.Len(), from+bucket)) {
				xValue, _ := stages.Number(t.Cell(row, x))
				yValue, _ := stages.Number(t.Cell(row, y))
				line.add(xValue, yValue)
			}
		}
		if len(line.X) > 0 {
			curves = append(curves, curve{XTitle: t.Columns[x].Name, YTitle: column.Name, series: line})
		}
	}
	return curves
}

// thinnedRows thins some rows of a column without losing a spike. It keeps the lowest value, the highest, one that is
// not finite, and the table's last.
func thinnedRows(t *stages.Table, column, from, to int) []int {
	const absent = -1
	lowest, highest, notFinite, last := absent, absent, absent, absent
	low, high := math.Inf(1), math.Inf(-1)
	for row := from; row < to; row++ {
		y, isNumber := stages.Number(t.Cell(row, column))
		if !isNumber {
			continue
		}
		if to == t.Len() {
			last = row
		}
		if !isFinite(y) {
			notFinite = row
			continue
		}
		if y < low {
			low = y
			lowest = row
		}
		if y > high {
			high = y
			highest = row
		}
	}
	rows := slices.DeleteFunc([]int{lowest, highest, notFinite, last}, func(row int) bool { return row == absent })
	slices.Sort(rows)
	return slices.Compact(rows)
}
