package tuples

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// readLevels numbers the different values of a column, in their order. An empty cell is a value like any other.
func readLevels(table *stages.Table, name string) (stages.Labels, error) {
	position, err := table.Column(name)
	if err != nil {
		return stages.Labels{}, err
	}
	reader := table.Reader(position)
	seen := values{numbers: map[string]int32{}}
	var ofSmallInt [mostLevels]int32 // a number plus 1, so that the usual cells need not be spelled
	codes := make([]int32, table.Len())
	for row := range codes {
		if n, isInt := reader.Int(row); isInt && 0 <= n && n < len(ofSmallInt) {
			if ofSmallInt[n] == 0 {
				ofSmallInt[n] = seen.number(n) + 1
			}
			codes[row] = ofSmallInt[n] - 1
			seen.cells[codes[row]] = n
			continue
		}
		cell := reader.Cell(row)
		if number, isFloat := cell.(float64); isFloat && number != math.Trunc(number) && !math.IsNaN(number) {
			return stages.Labels{}, fmt.Errorf("the column %s holds %v, and a variable needs words or whole numbers; "+
				"list the others under `columns`, or round it with a rows stage", name, number)
		}
		codes[row] = seen.number(cell)
	}
	return seen.inOrder(codes), nil
}

// values numbers cells as they first appear. Those that are written alike are one value.
type values struct {
	numbers map[string]int32
	words   []string
	cells   []any // the last of each value
}

func (v *values) number(cell any) int32 {
	word := stages.FormatCell(cell)
	number, known := v.numbers[word]
	if !known {
		number = int32(len(v.words))
		v.numbers[word] = number
		v.words = append(v.words, word)
		v.cells = append(v.cells, nil)
	}
	v.cells[number] = cell
	return number
}

// inOrder changes the numbers in codes to the values' places in their order.
func (v *values) inOrder(codes []int32) stages.Labels {
	order := slice.UpTo(len(v.words))
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(stages.CompareCells(v.cells[a], v.cells[b]), cmp.Compare(v.words[a], v.words[b]))
	})
	places := make([]int32, len(order))
	for place, number := range order {
		places[number] = int32(place)
	}
	for row, number := range codes {
		codes[row] = places[number]
	}
	return stages.Labels{Codes: codes, Words: slice.Pick(v.words, order)}
}
