package tuples

import (
	"fmt"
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
func parsePixels(text string, images *stages.Images) (pixels []int, err error) {
	for _, word := range strings.Fields(text) {
		var row, column int
		if _, err := fmt.Sscanf(word, pixelFormat, &row, &column); err != nil ||
			word != fmt.Sprintf(pixelFormat, row, column) {
			return nil, stages.BadSetting("tuples", "%q is not a list of pixels, such as <5,8> <5,9>", text)
		}
		if row < 1 || row > images.Height || column < 1 || column > images.Width {
			return nil, stages.BadSetting("tuples",
				"pixel %s is outside images of %d×%d; give images of the size that was searched", word, images.Height,
				images.Width)
		}
		pixel := (row-1)*images.Width + column - 1
		if !images.Mask().Has(pixel) {
			return nil, stages.BadSetting("tuples",
				"pixel %s is outside the shape of these regions; give regions of the shape that was searched", word)
		}
		pixels = append(pixels, pixel)
	}
	if len(pixels) == 0 {
		return nil, stages.BadSetting("tuples", "a row of tuples has no pixels; list them as <5,8> <5,9>")
	}
	return pixels, nil
}
