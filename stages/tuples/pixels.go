package tuples

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

const pixelFormat = "<%d,%d>"

// formatPixels writes positions in an image of that width as users count them.
func formatPixels(pixels []int, width int) string {
	words := make([]string, len(pixels))
	for i, pixel := range pixels {
		words[i] = fmt.Sprintf(pixelFormat, pixel/width+1, pixel%width+1)
	}
	return strings.Join(words, " ")
}

// parsePixels undoes formatPixels.
func parsePixels(text string, shape stages.Shape) (pixels []int, err error) {
	for _, word := range strings.Fields(text) {
		var row, column int
		if _, err := fmt.Sscanf(word, pixelFormat, &row, &column); err != nil || word != fmt.Sprintf(pixelFormat, row, column) {
			return nil, stages.BadSetting("tuples", "%q is not a list of pixels, such as <5,8> <5,9>", text)
		}
		if row < 1 || row > shape.Height || column < 1 || column > shape.Width {
			return nil, stages.BadSetting("tuples", "pixel %s is outside images of %d×%d; give images of the size that was searched", word, shape.Height, shape.Width)
		}
		pixels = append(pixels, (row-1)*shape.Width+column-1)
	}
	if len(pixels) == 0 {
		return nil, stages.BadSetting("tuples", "a row of tuples has no pixels; list them as <5,8> <5,9>")
	}
	return pixels, nil
}

// listedTuple is what later stages need of a table of tuples.
type listedTuple struct {
	Round  int    `xp:"round"`
	Rank   int    `xp:"rank"`
	Pixels string `xp:"pixels"`
}

// winner is the best tuple of a round.
type winner struct {
	round  int
	pixels []int
	states []*state // the commonest first, once they are counted
}

// winners returns the tuple with the lowest rank in each round of the table, by round.
func winners(table []listedTuple, shape stages.Shape) ([]winner, error) {
	table = slices.SortedStableFunc(slices.Values(table), func(a, b listedTuple) int { return cmp.Or(cmp.Compare(a.Round, b.Round), cmp.Compare(a.Rank, b.Rank)) })
	var best []winner
	for _, row := range slices.CompactFunc(table, func(a, b listedTuple) bool { return a.Round == b.Round }) {
		pixels, err := parsePixels(row.Pixels, shape)
		if err != nil {
			return nil, err
		}
		best = append(best, winner{round: row.Round, pixels: pixels})
	}
	return best, nil
}
