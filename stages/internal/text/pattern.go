package text

import "strconv"

// MostDigitLevels is the most levels at which every pixel is one digit.
const MostDigitLevels = 10

// Pattern writes a patch's pixels as digits, such as 011, or else as numbers with spaces between them.
func Pattern[P uint8 | float64](pixels []P, digits bool) string {
	text := make([]byte, 0, 32)
	for i, pixel := range pixels {
		if digits {
			text = append(text, '0'+byte(pixel))
			continue
		}
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendFloat(text, float64(pixel), 'g', -1, 64)
	}
	return string(text)
}
